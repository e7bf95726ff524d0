import json

from tests.support.evaluation import QUERIES, TOOLS, write_files

MANY = [
    *(
        {"id": f"s{number}", "query": f"warehouse stock {number}", "tool": "list_stock"}
        for number in range(30)
    ),
    *QUERIES,
]


def widest(text):
    """A command stays on one line, so that it can be copied."""
    return max(len(line.partition(": sotu ")[0]) for line in text.splitlines())


def test_the_summary_fits_80_columns_and_writes_nothing_unasked(sotu, tmp_path):
    both = {"query": "refund and email", "tool": ["refund_invoice", "send_email"]}
    files = write_files(tmp_path, queries=[*MANY, both])
    done = sotu("eval", *files, "--experiment", "adaptive-k", "--inject-typos", "1")

    for expected in (
        "Recall@15 0.971",
        "different wording",
        "goods",
        "Ship K=",
        "Typo experiment",
        "Adaptive K",
    ):
        assert expected in done.out
    assert widest(done.out) <= 80
    assert sorted(path.name for path in tmp_path.iterdir()) == ["gold.json", "tools.json"]


def test_json_is_the_saved_report_even_when_a_gate_fails(sotu, tmp_path):
    flags = ["--k", "5,10", "--out", "report.json", "--gate", "recall@10>=0.9", "--gate", "mrr>0", "--json"]
    done = sotu("eval", *write_files(tmp_path), *flags, status=1)

    assert done.json == json.loads((tmp_path / "report.json").read_text())
    assert (list(done.json["by_k"]), done.json["failure_count_at_10"]) == (["5", "10"], 1)
    assert 'FAIL  recall@10>=0.9: it is 0.666667\n  shelf  "shelf count for a customer"' in done.err
    assert "\nPASS  mrr>0" in done.err


def test_gates_come_from_the_settings_too(sotu, tmp_path):
    files = write_files(tmp_path)
    (tmp_path / "sotu.toml").write_text('[evaluation]\ngates = ["recall@15>=0.9"]')
    assert "FAIL" in sotu("eval", *files, status=1).out
    assert "sotu.toml, evaluation.gates" in sotu("eval", *files, "--k", "5", status=2).err


def test_a_bad_sweep_gets_one_line(sotu, tmp_path):
    done = sotu("eval", *write_files(tmp_path), "--k", "5,x", "--json", status=2)
    assert (done.out, done.err.count("\n")) == ("", 1)


def test_a_trec_run_is_scored_with_no_catalog(sotu, tmp_path):
    (tmp_path / "qrels").write_text("1 0 a 1\n1 0 z 1\n")
    (tmp_path / "run").write_text("1 Q0 a 1 5 x\n1 Q0 b 2 5 x\n")  # a tie, which the later name wins
    row = sotu("eval", "--gold", "qrels", "--run", "run", "--k", "10", "--json").json["by_k"]["10"]
    assert (row["mrr"], row["coverage"], row["avg_schema_tokens"]) == (0.5, 0.5, None)


def test_a_regression_fails_the_baseline_and_compare_names_it(sotu, tmp_path):
    sotu("eval", *write_files(tmp_path), "--out", "a.json")
    sotu("eval", *write_files(tmp_path, TOOLS[1:]), "--out", "b.json", "--baseline", "a.json", status=1)

    result = sotu("compare", "a.json", "b.json", "--json").json
    assert (result["fixed"], result["broken"], result["winner"]) == ([], ["refund"], None)
    text = sotu("compare", "b.json", "a.json").out
    assert "refund the invoice" in text and "too few" in text
    assert widest(text) <= 80


def test_a_baseline_of_other_ks_is_refused_with_its_own(sotu, tmp_path):
    sotu("eval", *write_files(tmp_path), "--k", "1,2", "--out", "a.json")
    assert "--k 1,2" in sotu("eval", *write_files(tmp_path), "--baseline", "a.json", status=2).err


def test_compare_alone_takes_the_last_two_reports(sotu, tmp_path):
    (tmp_path / "sotu.toml").write_text("")
    sotu("eval", *write_files(tmp_path, TOOLS[1:]))
    sotu("eval", *write_files(tmp_path))
    assert sotu("compare", "--json").json["fixed"] == ["refund"]


def test_calibrate_saves_only_with_apply(sotu, tmp_path):
    files = write_files(tmp_path, queries=MANY)
    shown = sotu("calibrate", *files).out
    assert "No-match caught" in shown and widest(shown) <= 80
    assert not (tmp_path / ".sotu").exists()

    assert sotu("calibrate", *files, "--threshold", "0.3", "--apply", "--json").json["threshold"] == 0.3
    assert sotu("discover", "warehouse stock", *files[:2], "--json").json["confidence"] > 0.5
