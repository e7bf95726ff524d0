"""How well calibrated confidence tells ToolE's no-match queries from real ones, cross-validated."""

from importlib.util import find_spec
from pathlib import Path

from evals.benchmarks.common import print_table, run
from sotu_tui import load_catalog, load_gold
from sotu_tui.discovery.ranker import tool_ranker
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.evaluation.calibration import Calibrator
from sotu_tui.evaluation.outcomes import run_queries

K = 15
WRONG_FLAGS = 0.05


def main(data: Path) -> None:
    examples = load_gold(data / "toole/examples.csv").as_examples()
    catalog = load_catalog(data / "toole/plugin_des.json").with_additions(examples=examples)
    queries = load_gold(data / "toole/with_no_match.json").queries
    rows = []
    for ranker in ("score-first", "hybrid") if find_spec("onnxruntime") else ("score-first",):
        calibrator = Calibrator(
            run_queries(tool_ranker(catalog, DiscoverySettings(ranker=ranker)), queries, [K]), K
        )
        effect = calibrator.effect_of(calibrator.threshold_for(WRONG_FLAGS))
        summary = calibrator.summary()
        shares = [f"{effect[key]:.1%}" for key in ("no_match_caught", "real_flagged")]
        rows.append([ranker, *shares, f"{summary.ece:.3f}", f"{summary.brier:.3f}"])
    print_table(
        "Confidence on ToolE, with examples",
        ("Ranker", "No-match caught", "Real flagged", "ECE", "Brier"),
        rows,
    )


if __name__ == "__main__":
    run(main, __doc__)
