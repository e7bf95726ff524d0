import json

import pytest

from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.init import init_workspace
from sotu_tui.ui.screens.evaluation.chart import Plot, Point, draw
from tests.support.fixing import make_workspace
from tests.support.workbench import workbench

REPORT = "evals/tool-discovery/latest.json"


@pytest.fixture
def demo(tmp_path):
    init_workspace(tmp_path)
    return tmp_path


def report_in(folder):
    return json.loads((folder / REPORT).read_text())


async def test_evaluating_shows_the_figures_that_it_saved(demo):
    async with workbench(demo, screen="evaluation") as user:
        await user.press("r")
        at_15 = report_in(demo)["by_k"]["15"]
        assert f"Recall@15 {at_15['recall']:.3f}" in user.screen
        row = next(text for text in user.lines if "▸   15" in text)
        assert f"{at_15['ndcg']:.3f}" in row
        assert f"{at_15['avg_schema_tokens']:,.0f}" in row
        await user.press("|")
        assert "Recall against K" in user.screen
        await user.press("up", "enter")
        assert report_in(demo)["focus_k"] == 12


async def test_core_first_is_compared_with_the_report_that_it_replaced(demo):
    async with workbench(demo, screen="evaluation", size=(80, 24)) as user:
        await user.press("2")
        assert "no earlier report" in user.screen
        before = {case["id"] for case in report_in(demo)["failures_at_15"]}
        await user.press("R")
        await user.type("core")
        await user.press("enter")
        broken = [case for case in report_in(demo)["failures_at_15"] if case["id"] not in before]
        assert "A is better" in user.screen
        assert f"{len(broken)} broken" in user.screen
        await user.press("enter")
        assert user.pane.scope == "discover"
        assert user.pane.box.value == broken[0]["query"]


async def test_a_slice_opens_its_failures(demo):
    async with workbench(demo, screen="evaluation") as user:
        await user.press("tab", "enter")
        recalls = report_in(demo)["by_k"]["15"]["per_category_recall"]
        assert user.pane.scope == "failures"
        assert min(recalls, key=recalls.get) in user.screen


async def test_a_threshold_is_saved_only_after_a_yes(demo):
    saved = demo / ".sotu" / "calibration.tools.json"
    async with workbench(demo, screen="evaluation") as user:
        await user.press("3", "down", "enter")
        assert "of real ones" in user.screen
        await user.press("escape")
        assert not saved.exists()
        await user.press("%")
        await user.type("0,25")
        await user.press("enter", "y")
        assert json.loads(saved.read_text())["threshold"] == 0.25
        await user.notice_files()
        assert "in use: 0.25" in user.screen


async def test_both_experiments_stay_on_show(demo):
    async with workbench(demo, screen="evaluation") as user:
        await user.press("4", "5", "7")
        assert "typo cases" in user.screen
        assert "of top score" in user.screen
        assert "✓ gained" in user.screen


async def test_a_changed_input_marks_the_report_stale(demo):
    async with workbench(demo, screen="evaluation") as user:
        with (demo / "catalog.json").open("a") as catalog:
            catalog.write("\n")
        await user.notice_files()
        assert "catalog.json (catalog) has changed" in user.screen


async def test_another_systems_report_shows_what_it_has(tmp_path):
    report = {
        "by_k": {"15": {"recall": 0.5, "per_category_recall": {"[/b]": 0.25}}},
        "recommended": ["not", "a", "table"],
        "adaptive": {"avg_k": 7.5, "retrieval_success": 0.4},
        "failures_at_15": [],
    }
    (tmp_path / "latest.json").write_text(json.dumps(report))
    async with workbench(report=tmp_path / "latest.json") as user:
        await user.press("f4")
        assert "Recall@15 0.500" in user.screen
        assert "[/b]" in user.screen
        assert "evaluate" not in user.footer
        await user.press("3", "4")
        assert "7.5" in user.screen and "Run it with" not in user.screen


async def test_with_no_report_file_both_screens_show_one_unsaved_report(tmp_path):
    make_workspace(tmp_path, evaluated=False)
    (tmp_path / "sotu.toml").unlink()
    named = {"catalogs": (tmp_path / "tools.json",), "gold": tmp_path / "gold.json"}
    async with workbench(screen="evaluation", size=(80, 24), **named) as user:
        evaluation, first = user.pane, user.pane.report
        assert "not saved" in user.screen and f"Failures {first.failure_count}" in user.screen
        await user.press("f3")
        failures = user.pane
        assert failures.model.book.report is first
        await user.press("enter", "y", "r", "f4", "2")
        assert evaluation.report is failures.model.book.report is not first
        assert f"{first.failure_count - failures.model.book.report.failure_count} fixed" in user.screen
        await user.press("1", "up", "enter", "f3")
        assert "Failures at K=12" in user.screen
    assert not list(tmp_path.rglob("*latest*"))


async def test_a_report_written_elsewhere_takes_the_place_of_the_unsaved_one(tmp_path):
    workspace = make_workspace(tmp_path, evaluated=False)
    async with workbench(tmp_path, screen="evaluation") as user:
        assert "not saved" in user.screen
        run_evaluation(workspace)
        await user.notice_files()
        assert "latest.json" in user.screen and "not saved" not in user.screen


async def test_a_focus_set_in_the_settings_is_followed(tmp_path):
    make_workspace(tmp_path)
    async with workbench(tmp_path, screen="evaluation") as user:
        with (tmp_path / "sotu.toml").open("a") as settings:
            settings.write("focus_k = 2\n")
        await user.notice_files()
        await user.press("r")
        assert "Recall@2" in user.lines[2]


async def test_a_damaged_report_says_so_on_the_screen(tmp_path):
    make_workspace(tmp_path, evaluated=False)
    (tmp_path / "latest.json").write_text("{")
    async with workbench(tmp_path, screen="evaluation") as user:
        assert "latest.json" in "".join(user.screen.replace("│", "").split())  # a long path wraps
        assert "Reading" not in user.screen


def test_the_chart_puts_points_where_their_values_are():
    points = [Point(0, 0), Point(0.5, 0.5), Point(1, 1, is_marked=True)]
    rows = [text.plain for text in draw(Plot(points, "{:.1f}".format, is_unit_square=True), 47, 12)]
    assert (rows[10].index("●"), rows[5].index("●"), rows[0].index("◆")) == (6, 26, 46)
    assert (rows[10][:4], rows[0][:4]) == ("0.00", "1.00")
    assert {len(row) for row in rows} == {47}
