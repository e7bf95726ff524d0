import gzip
import json
import stat

import pytest

from sotu_tui.evaluation.report import load_report
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.subjects import Subject
from sotu_tui.workspace import reports
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources


def evaluate(workspace, subject, k):
    return run_evaluation(workspace, subject, EvaluationOptions(k=[k])).path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("states_subject", [True, False])
@pytest.mark.parametrize("subject", Subject)
def test_a_kept_report_is_private_by_its_subject_however_it_was_saved(subject, states_subject, encoding):
    workspace = open_workspace(Sources())
    path = evaluate(workspace, subject, 1)
    data = json.loads(path.read_bytes())
    if not states_subject:
        del data["subject"]
    path.write_text(json.dumps(data, sort_keys=True), encoding=encoding)
    path.chmod(0o644)
    evaluate(workspace, subject, 2)
    kept = reports.earlier_reports(workspace, subject)[0]
    assert load_report(kept).ks == [1]
    assert (stat.S_IMODE(kept.stat().st_mode) == 0o600) is (subject is Subject.MEMORY or not states_subject)


def test_history_is_compressed_and_capped_and_uncompressed_history_still_opens(monkeypatch, sotu):
    workspace = open_workspace(Sources())
    latest = evaluate(workspace, Subject.TOOLS, 1)
    old = workspace.state_dir / "reports/tools-20200102T030405.000000Z.json"
    old.write_bytes(latest.read_bytes())
    evaluate(workspace, Subject.TOOLS, 2)
    newest, *_ = history = reports.earlier_reports(workspace, Subject.TOOLS)
    assert old in history
    assert 4 * newest.stat().st_size < len(gzip.decompress(newest.read_bytes()))
    assert all(reports.describe_baseline(path)[:4].isdigit() for path in history)
    assert sotu("compare", old, newest, "--json").json
    assert sotu("failures", newest, "--json").json["focus_k"] == 1

    monkeypatch.setattr(reports, "KEPT_BYTES", 1)
    evaluate(workspace, Subject.TOOLS, 3)
    assert [load_report(path).ks for path in reports.earlier_reports(workspace, Subject.TOOLS)] == [[2]]
