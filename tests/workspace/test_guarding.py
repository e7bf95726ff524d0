"""No command or action replaces a file with another kind of content, or writes outside unnoticed."""

import ast
import json
import os
import re
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_type_hints

import pytest
import typer

import sotu_tui
from sotu_tui import InputError
from sotu_tui.cli.main import build_app, main
from sotu_tui.cli.options import open_sources
from sotu_tui.operations.logs.importing import log_workspace
from sotu_tui.ui.approval import Approval
from sotu_tui.ui.dialogs import Confirm, Prompt
from sotu_tui.ui.preferences import preferences_path, save_preference
from sotu_tui.ui.registry import SCREENS
from sotu_tui.workspace.workspace import Sources
from tests.support.evaluation import QUERIES, TOOLS
from tests.support.logs import conversation
from tests.support.workbench import workbench

SETTINGS = """[files]
catalog = "tools.json"
gold = "gold.csv"
examples = "examples.json"
memory = "memory.jsonl"
memory_gold = "memory-gold.json"
"""
# Each parameter through which a command writes to a path of the user's choosing.
WRITERS = {
    "eval out": "eval --out {}",
    "eval export_qrels": "eval --export-qrels {}",
    "eval export_run": "eval --export-run {}",
    "eval junit": "eval --junit {}",
    "eval markdown": "eval --markdown {}",
    "eval save_baseline": "eval --save-baseline {}",
    "memory eval junit": "memory eval --junit {}",
    "memory eval markdown": "memory eval --markdown {}",
    "memory eval save_baseline": "memory eval --save-baseline {}",
    "memory eval out": "memory eval --out {}",
    "failures export": "failures --export {}",
    "catalog import out": "catalog import more.json --out {}",
    "catalog export out": "catalog export --out {}",
    "logs export gold": "logs export --unreviewed --gold {}",
    "logs export run": "logs export --run {}",
    "logs export catalog": "logs export --catalog {}",
    "memory export out": "memory export --out {}",
    "feedback export file": "feedback export {}",
    "feedback export out": "feedback export --out {}",
}
READ_ONLY = {"workspace", "catalog", "catalogs", "gold", "examples", "memory", "report", "run", "baseline"}
READ_ONLY |= {
    "catalog diff before",
    "catalog diff after",
    "resume",
    "job",
    "open paths",
    "trust path",
    "compare report_a",
    "compare report_b",
    "compare others",
}
READ_ONLY |= {"memory import file", "feedback import file", "tasks run input_file", "tasks bench places"}
READ_ONLY |= {"queries", "logs import files"}
REPLACES_NOTHING = {"init folder"}
# These write by other means than `files/writing.py`, each to a path that no user or file can name.
WRITES_BY_ITSELF = {
    "retrievers/catalog_file.py": "a temporary folder",
    "ui/editor.py": "a temporary folder",
    "files/writing.py": "the guarded writes themselves",
    "cli/output.py": "/dev/null",
    "retrievers/supervisor.py": "its own standard output",
    "retrievers/python_host.py": "its own standard output",
    "files/exports.py": "the cache folder",
    "evaluation/checkpoint.py": "the cache folder",
    "search/semantic/vectors.py": "the cache folder",
    "logs/traces.py": "a temporary database with no name",
    "runs/database.py": "SQLite, which calls the guard before it connects",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    files = {
        "sotu.toml": SETTINGS,
        "tools.json": json.dumps({"tools": TOOLS}),
        "log.json": json.dumps(conversation("write to Ana", calls=["send_email"], tools=["send_email"])),
        "more.json": json.dumps([{"name": "feed_cat", "description": "Feed the cat."}]),
        "gold.csv": "query,expected\nwrite to Ana,send_email\nzebra crossing,list_stock\n",
        "examples.json": json.dumps(QUERIES[:1]),
        "memory.jsonl": '{"id": "m1", "kind": "project", "title": "Bakery", "content": "Baked bread"}\n',
        "memory-gold.json": '[{"query": "bread", "expected_memory_ids": ["m1"]}]',
        "labels.jsonl": '{"run_id": "r1", "rating": "useful", "comment": "ring \\u001b]52;c;QQ==\\u0007"}\n',
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def command(monkeypatch, capsys):
    """The real command in this process, since the walk runs it hundreds of times."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["sotu", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().err

    return run


def path_parameters(command, words=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from path_parameters(inner, (*words, name))
    for name, hint in get_type_hints(command.callback).items() if command.callback else ():
        if "Path" in str(hint):
            yield name, " ".join((*words, name))


def test_every_path_that_a_command_takes_is_known_to_be_read_or_written():
    found = list(path_parameters(typer.main.get_command(build_app())))
    written = {full for name, full in found if full in WRITERS or not READ_ONLY & {name, full}}
    assert written == {*WRITERS, *REPLACES_NOTHING}


def test_no_source_file_writes_by_other_means():
    writes = re.compile(
        r"\.(write_text|write_bytes|touch|rename|symlink_to|hardlink_to|tofile|save_screenshot)\(.*"
        r"|^(shutil\.(copy|move)\w*|os\.replace|sqlite3\.connect|(np|numpy)\.save\w*)\("
        r"|^os\.open\(.*O_(WRONLY|RDWR)|open\((.*, )?(mode=)?'([wax]|r\+)[bt+]*'"
    )
    package = Path(sotu_tui.__file__).parent
    found = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and writes.search(ast.unparse(node))
    }
    assert found == set(WRITES_BY_ITSELF)


@pytest.mark.parametrize("line", WRITERS.values())
def test_no_command_replaces_a_workspace_file_or_an_input_from_elsewhere(project, command, line):
    for setup in ("eval --k 1", "feedback import labels.jsonl", "memory profile", "logs import log.json"):
        assert command(setup)[0] == 0
    (project / "sotu.overlay.toml").write_text("format_version = 1\n")
    os.link("gold.csv", "hard.csv")
    Path("soft.csv").symlink_to("gold.csv")
    Path("database.csv").symlink_to("data/runs.sqlite3")
    Path("sheet.csv").write_bytes("Utterance;Tool name\r\nwrite to Ana;send_email\r\n".encode("utf-16"))
    shutil.copy("examples.json", "loose.json")
    targets = ["gold.csv", "hard.csv", "soft.csv", "data/../gold.csv", "examples.json", "memory.jsonl"]
    targets += ["memory-gold.json", "career-profile.json", "sotu.toml", "sotu.overlay.toml", "database.csv"]
    targets += ["sheet.csv", "loose.json", ".sotu/triage.json"]
    targets += ["tools.json"] * ("catalog import" not in line)
    targets += ["more.json"] * ("catalog" not in line) + ["latest.json"] * ("eval --out" not in line)
    for target in map(Path, targets):
        before = target.exists() and target.read_bytes()
        status, said = command(line.format(target))
        assert (status, target.exists() and target.read_bytes()) == (2, before), (target, said)


@pytest.mark.parametrize("line", WRITERS.values())
@pytest.mark.parametrize("ending", [".json", ".csv"])
def test_an_export_can_be_made_again_and_is_named_in_full_when_outside(project, command, line, ending):
    for setup in ("eval --k 1", "feedback import labels.jsonl", "logs import log.json"):
        command(setup)
    for _ in range(2):
        status, said = command(line.format(f"../out{ending}"))
        assert status == 0, said
    assert "outside the workspace" not in command(line.format(f"out{ending}"))[1]
    assert str(project.parent / f"new{ending}") in command(line.format(f"../new{ending}"))[1]


@pytest.mark.parametrize("screen", SCREENS)
async def test_no_workbench_action_that_asks_for_a_path_replaces_an_input(project, command, screen):
    for setup in ("eval --k 1", "feedback import labels.jsonl", "logs import log.json"):
        command(setup)
    before, refused = Path("gold.csv").read_bytes(), set()
    async with workbench(project, screen=screen) as user:
        if user.pane.typing:
            await user.type("bread email")
        for action in user.app.reach().commands:
            if not (action.action.title.endswith("…") and action.available) or action.action.name == "open":
                continue
            await user.app.perform(action.run)
            await user.settle()
            if (
                user.app.dialogs
                and isinstance(prompt := user.app.dialogs[-1], Prompt)
                and prompt.can_complete()
            ):
                told = len(user.messages)
                prompt.input.set_value("gold.csv")
                await user.press("enter")
                if user.app.dialogs and isinstance(user.app.dialogs[-1], Confirm):
                    await user.press("y")
                hint = prompt.hint.plain_text().split() if prompt in user.app.dialogs else []
                if "not overwritten" in " ".join([*user.messages[told:], *hint]):
                    refused.add(action.action.name)
            while user.app.dialogs:
                await user.press("escape")
            assert Path("gold.csv").read_bytes() == before, action.action.name
    assert refused == {"save", *{"failures": ["export"], "feedback": ["export_labels"]}.get(screen, [])}


def test_files_are_guarded_with_no_workspace_and_when_a_flag_stands_in_for_them(project, command):
    Path("gold.csv").write_text("not yet filled in")
    assert "in use for gold" in command("eval --gold examples.json --export-run gold.csv")[1]
    Path("sotu.toml").unlink()
    assert "in use for memory" in command("memory export --memory memory.jsonl --out ./memory.jsonl")[1]
    assert "holds a tool catalog" in command("memory export --memory memory.jsonl --out more.json")[1]


@pytest.mark.parametrize("content", ["", "{}", "note: call Ana", '{"old": "scratch"}', "Top 15 tools\n"])
def test_a_file_that_is_none_of_ours_is_replaced_as_asked(project, command, content):
    Path("out.json").write_text(content)
    assert command("memory export --out out.json")[0] == 0
    assert "Bakery" in Path("out.json").read_text()


@pytest.mark.parametrize(
    "line", [line for line in WRITERS.values() if not re.search("eval --(out|save)", line)]
)
def test_a_file_of_the_users_own_is_kept_however_often_it_is_written_to(project, command, line):
    for setup in ("eval --k 1", "feedback import labels.jsonl", "logs import log.json"):
        command(setup)
    notes, backups = Path("notes.json"), [Path("notes.json.bak"), Path("notes.json.2.bak")]
    for backup in backups:
        notes.write_text(f"What I wrote before {backup}\n")
        notes.chmod(0o640)
        status, said = command(line.format(notes))
        assert status == 0 and f"{backup}." in said
        assert command(line.format(notes))[0] == 0
    assert sorted(Path().glob("*.bak")) == sorted(backups)
    for backup in backups:
        assert backup.read_text() == f"What I wrote before {backup}\n" and not backup.stat().st_mode & 0o007


@pytest.mark.parametrize("has_new_home", [False, True])
def test_a_ci_job_replaces_its_own_files_and_leaves_no_copies(project, command, private_home, has_new_home):
    for k in (1, 2):
        assert command(f"eval --k {k} --markdown out.md --junit out.xml")[0] == 0
        assert all(f"K={k}" in Path(name).read_text() for name in ("out.md", "out.xml"))
        if has_new_home:
            shutil.rmtree(private_home / "cache")
    assert not list(Path().glob("*.bak"))


def test_an_export_that_was_edited_and_a_file_of_the_same_kind_are_kept(project, command):
    command("eval --markdown out.md")
    Path("out.md").write_text(edited := Path("out.md").read_text() + "Ask Ana about these.")
    command("eval --markdown out.md")
    assert Path("out.md.bak").read_text() == edited

    Path("other.jsonl").write_text(theirs := '{"id": "x", "content": "Keeps bees"}\n')
    for title in ("First", "Second"):
        command(f"memory add --kind project --title {title}")
        assert command("memory export --out other.jsonl")[0] == 0
    assert [path.read_text() for path in Path().glob("other*.bak")] == [theirs]


SAMPLES = Path(__file__).parents[1] / "feedback/samples"
SERVER = '{"pets": {"command": "pets-server"}}'
OTHERS_FILES = {
    **{path.name: path.read_bytes() for path in sorted(SAMPLES.iterdir())},
    "chat.jsonl": json.dumps({"id": "c1", **conversation("hello", tools=["send_email"])}).encode(),
    "votes.csv": b"Run;Thumbs;Annotator\r\nr1;up;ana\r\n",
    "ratings.csv": b"run_id,rating\nr1,useful\n",
    "commented.json": f'{{ // mine\n"servers": {SERVER},}}'.encode(),
    "with-tools.json": f'{{"tools": {{"sandbox": true}}, "mcpServers": {SERVER}}}'.encode(),
    "projects.json": f'{{"projects": {{"/shop": {{"mcpServers": {SERVER}}}}}}}'.encode(),
    "editor.json": f'{{"context_servers": {SERVER}}}'.encode(),
}


@pytest.mark.parametrize("writer", ["catalog import out", "memory export out", "feedback export out"])
def test_no_command_replaces_another_programs_log_feedback_or_servers(project, command, writer):
    assert command("feedback import labels.jsonl")[0] == 0
    for name, content in OTHERS_FILES.items():
        (target := project.parent / name).write_bytes(content)
        status, said = command(WRITERS[writer].format(target))
        assert (status, target.read_bytes()) == (2, content), (name, said)


def test_a_resume_and_the_files_of_a_folder_in_use_are_not_replaced(project, command):
    Path("notes").mkdir()
    Path("sotu.toml").write_text(SETTINGS.replace("memory.jsonl", "notes"))
    for path in (Path("notes/bread.md"), Path("resume.md")):
        path.write_text("Bakes bread.")
        assert "in use for" in command(f"eval --markdown {path}")[1]
        assert path.read_text() == "Bakes bread."


async def test_trust_lists_and_approves_the_writes_that_the_workbench_would_ask_about(project, sotu):
    target = Path.home() / "x.json"
    Path("sotu.toml").write_text(SETTINGS + 'report = "~/x.json"')
    sotu = partial(sotu, cwd=project)
    assert f"Not approved: write a report to {target}, outside the workspace" in sotu("trust").out
    assert "Approved: write a report" in sotu("trust", "--yes").out
    async with workbench(project, screen="evaluation") as user:
        await user.press("r")
        assert not user.app.dialogs and target.exists()
    assert "Not approved" in sotu("trust", "--revoke").out


def test_preferences_are_not_rewritten_from_a_guessed_encoding():
    content = '# pieniądze\ntheme = "paper"\n'.encode("cp1250")
    preferences_path().parent.mkdir(parents=True, exist_ok=True)
    preferences_path().write_bytes(content)
    with pytest.raises(InputError, match="not UTF-8"):
        save_preference("bidi", "app")
    assert preferences_path().read_bytes() == content


def test_the_python_api_does_not_save_a_report_over_an_input(project):
    report = sotu_tui.evaluate(lambda query, k: ["send_email"], "gold.csv")
    for name in ("gold.csv", "tools.json", "memory.jsonl"):
        with pytest.raises(InputError, match="not overwritten"):
            report.save(name)
    for name, content in (OTHERS_FILES | {"README.md": b"# My project"}).items():
        Path(name).write_bytes(content)
        with suppress(InputError):
            report.save(name)
        assert content in [path.read_bytes() for path in Path().glob(f"{name}*")]
    assert "by_k" in json.loads(Path("README.md").read_text())
    Path("empty.json").touch()
    for _ in range(2):
        report.save("empty.json")
    assert "by_k" in json.loads(Path("empty.json").read_text())
    assert not Path("empty.json.bak").exists()


def test_refreshing_the_catalog_keeps_the_previous_copy(project, command):
    old = Path("tools.json").read_bytes()
    for _ in range(2):
        assert command("catalog import more.json --out tools.json")[0] == 0
    assert "feed_cat" in Path("tools.json").read_text()
    assert Path("tools.previous.json").read_bytes() == old


@pytest.mark.parametrize("through_link", [False, True])
def test_another_projects_report_is_named_and_stays_with_that_project(project, command, through_link):
    other = shutil.copytree(project, project.parent / "other")
    command(f"eval --workspace {other} --k 2")
    theirs = (other / "latest.json").read_bytes()
    if through_link:
        Path("latest.json").symlink_to(other / "latest.json")
    else:
        Path("sotu.toml").write_text(SETTINGS + 'report = "../other/latest.json"')
    assert f"outside the workspace: {other / 'latest.json'}" in command("eval --k 1")[1]
    assert not Path(".sotu/reports").exists()
    assert (other / "latest.previous.json").read_bytes() == theirs


@pytest.mark.parametrize("through_link", [False, True])
async def test_the_workbench_asks_before_a_file_leads_it_outside(project, through_link):
    target = Path.home() / "x.json"
    if through_link:
        Path("latest.json").symlink_to(target)
    else:
        Path("sotu.toml").write_text(SETTINGS + 'report = "~/x.json"')
    async with workbench(project, screen="evaluation") as user:
        await user.press("r")
        assert str(target) in user.app.dialogs[-1].request.action.summary
        await user.press("escape")
        assert not target.exists()
        await user.press("r")
        await user.type("yes")
        await user.press("enter")
        assert "by_k" in json.loads(target.read_text())
        await user.press("r")
        assert not user.app.dialogs


async def test_a_report_cannot_make_another_project_its_workspace_unasked(project, command, monkeypatch):
    inbox = project.parent / "inbox"
    command(f"eval --k 1 --out {inbox / 'theirs.json'}")
    monkeypatch.chdir(inbox)
    async with workbench(report=Path("theirs.json"), screen="failures") as user:
        await user.press("f")
        assert isinstance(user.app.dialogs[-1], Approval)
        assert not (project / ".sotu/triage.json").exists()


@pytest.mark.parametrize(("name", "is_kept"), [("before.json", True), ("latest.json", False)])
async def test_evaluating_again_keeps_a_report_with_a_name_of_its_own(project, command, name, is_kept):
    Path("sotu.toml").unlink()
    command(f"eval --catalog tools.json --gold gold.csv --k 1 --out {name}")
    before = Path(name).read_bytes()
    Path("gold.csv").write_text("query,expected\nzebra,send_email\n")
    async with workbench(report=Path(name), screen="failures") as user:
        await user.press("r")
        assert "zebra crossing" not in user.screen
    assert (Path(name).read_bytes() == before) is is_kept


def test_the_workspace_that_a_first_log_makes_is_not_called_outside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (log := tmp_path / "log.json").write_text(json.dumps(conversation("write to Ana")))
    notices = []

    log_workspace(open_sources(Sources(imports=(log,)), notices.append).sources, notices.append)

    assert notices == [f"There was no workspace, so this made one: {tmp_path / 'sotu.toml'}."]
