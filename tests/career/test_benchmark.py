import json
import shutil

import pytest

from evals.benchmarks import tasks
from evals.benchmarks.career import CANDIDATES, CASES, Posting, align, judge, main, read_labels, summarise

FOLDERS = sorted(path.parent for path in CASES.glob("*/labels.json"))
QUOTES = ["Current BLS", "ACLS certification", "Two years of nursing", "Degree in nursing", "Inglês avançado"]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_case_is_full_length_fictitious_and_quotes_its_posting(folder):
    texts = {name: (folder / f"{name}.md").read_text(encoding="utf-8") for name in ("job", *CANDIDATES)}
    for text in texts.values():
        assert 1500 <= len(text) <= 5000
        assert "fictitious" in text or "fictício" in text
    quotes = [one.quote for one in read_labels(folder).requirements]
    for quote in quotes:
        assert quote in " ".join(texts["job"].split())
        assert align(quote, quotes) == [quote]


@pytest.mark.parametrize(
    ("row", "quotes"),
    [
        ("ACLS", ["ACLS certification"]),
        ("You must have two years of nursing", ["Two years of nursing"]),
        ("Current BLS and ACLS certification", ["Current BLS", "ACLS certification"]),
        ("INGLES", ["Inglês avançado"]),
        ("Free parking for nursing staff", []),
        ("of the", []),
    ],
)
def test_a_row_is_aligned_with_the_requirements_that_it_names(row, quotes):
    assert align(row, QUOTES) == quotes


def test_the_measures_are_as_worked_out_by_hand():
    def rows(*texts):
        return [{"requirement": text} for text in texts]

    truths = dict(zip(QUOTES, ["met", "missing", "unclear", "met", "met"], strict=True))
    first = {
        "score": 50,
        "matched": rows("BLS", "Current BLS and ACLS certification", "Two years", "Free parking"),
        "missing": [*rows("ACLS", "Two years"), {"requirement": "Degree", "status": "partial"}],
    }
    second = {"score": 50, "matched": [], "missing": rows("BLS"), "to_check": rows("ACLS")}
    posting = Posting(
        "p", "unseen", {"qualified": judge(first, truths), "unqualified": judge(second, truths)}
    )
    assert list(summarise([posting]).values()) == [(1, 4), (1, 3), (2, 9), (1, 9), (4, 10), (0, 1)]


def test_the_command_scores_one_split_and_refuses_an_empty_folder(capsys, tmp_path):
    for folder, split in zip(FOLDERS, ["development", "unseen"], strict=False):
        labels = shutil.copytree(folder, tmp_path / "cases" / folder.name) / "labels.json"
        labels.write_text(json.dumps(json.loads(labels.read_bytes()) | {"split": split}))
    main([str(tmp_path / "cases"), "--split", "development", "--wrong"])
    shown = capsys.readouterr().out
    assert shown.count("| development |") == 2
    assert "unseen" not in shown
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "has no labelled case" in capsys.readouterr().err


def test_the_task_table_has_a_column_for_each_split_and_the_confidence(capsys, tmp_path):
    def summary(cases, found, right, passed):
        return {"cases": cases, "field_accuracy": found, "value_precision": right, "pass_rate": passed}

    seen, unseen = summary(2, 1.0, 1.0, 0.5), summary(1, 0.4, None, 0.0)
    splits = {"development": seen, "unseen": unseen}
    report = {
        "by_task": {"t": summary(3, 0.8, 1.0, 0.3333)},
        "by_split": {name: {"overall": one, "by_task": {"t": one}} for name, one in splits.items()},
    }
    (tmp_path / "report.json").write_text(json.dumps(report))
    tasks.main([str(tmp_path / "report.json")])
    assert "| `t` | 1.00 / 1.00 / 1 of 2 | 0.40 / – / 0 of 1 | 0.13 |" in capsys.readouterr().out
