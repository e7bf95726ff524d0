"""The K sweep on ToolE as one would script it with bm25s and ir-measures: what `sotu eval` races."""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path

import ir_measures
from ir_measures import RR, P, R, Success, nDCG

from evals.benchmarks.peers import Bm25s

SWEEP = (3, 5, 8, 10, 12, 15, 20, 30, 48, 64, 128)


def main(catalog: Path, gold: Path, out: Path) -> None:
    tools = [{"name": name, "description": text} for name, text in json.loads(catalog.read_bytes()).items()]
    labels: dict[str, dict[str, int]] = defaultdict(dict)
    with gold.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            labels[row["Query"]][row["Tool"]] = 1
    rankings = Bm25s(tools).search_many(list(labels), max(SWEEP))
    qrels = {str(number): relevant for number, relevant in enumerate(labels.values())}
    run = {
        str(number): {name: -float(rank) for rank, name in enumerate(names)}
        for number, names in enumerate(rankings)
    }
    measures = [measure @ k for measure in (Success, R, RR, P, nDCG) for k in SWEEP]
    results = ir_measures.calc_aggregate(measures, qrels, run)
    out.write_text(json.dumps({str(measure): value for measure, value in results.items()}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
