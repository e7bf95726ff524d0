import math
import random
from collections import Counter

import pytest

from evals.benchmarks.career import CASES
from evals.training import postings, resumes
from evals.training.corpus import read_corpus
from evals.training.fitting import Labelled, fit
from sotu_tui.career.learned.comparison import Weighed, line_example, verdict_examples
from sotu_tui.career.learned.models import Example, Model, Split, model_named
from sotu_tui.career.learned.overlap import Link, Wording
from sotu_tui.career.learned.thesaurus import TERMS
from sotu_tui.career.text.concepts import concepts_of

CORPUS = read_corpus()


def test_a_model_adds_its_trees_as_worked_out_by_hand():
    trees = [0.5, Split("size", 2, -1.0, Split("told", 0.25, 0.0, 2.0))]
    model = Model({"told": {"led": 0.2, "own": 0.1, "never": -3}}, trees)
    assert model.logit(Example({}, {})) == -0.5
    assert model.logit(Example({"size": 3}, {"told": {"led", "unknown"}})) == 0.5
    assert model.chance(Example({"size": 3}, {"told": {"led", "own"}})) == pytest.approx(
        1 / (1 + math.exp(-2.5))
    )


def examples(label_of):
    pick = random.Random(1)
    for number in range(1200):
        size, word = pick.random(), pick.choice(["led", "never", "the"])
        example = Example({"size": size}, {"told": {word, f"name{number // 6}"}})
        yield Labelled(f"case{number // 6}", example, label_of(number // 6, size, word))


def test_a_written_model_gives_the_rule_that_it_was_taught():
    model = fit(list(examples(lambda case, size, word: size > 0.5 and word != "never")), trees=60).model
    shown = [(0.9, "led"), (0.9, "never"), (0.1, "led")]
    assert [model.logit(Example({"size": size}, {"told": {word}})) > 0 for size, word in shown] == [
        True,
        False,
        False,
    ]
    assert not any(word.startswith("name") for word in model.words["told"])


def test_held_out_scores_know_nothing_of_their_own_case():
    rows = [
        row._replace(example=Example({"case": int(row.case[4:])}, {}))
        for row in examples(lambda case, size, word: random.Random(case).random() < 0.5)
    ]
    fitted = fit(rows, trees=300, leaves=40)

    def accuracy(logits):
        return sum((logit > 0) == row.label for logit, row in zip(logits, rows, strict=True)) / len(rows)

    assert accuracy(fitted.logits) < 0.6 < accuracy(fitted.model.logit(row.example) for row in rows)


def test_the_models_ask_only_for_measures_that_the_code_still_gives():
    def asked(node):
        return {node.measure} | asked(node.low) | asked(node.high) if isinstance(node, Split) else set()

    sample = [*CORPUS[::40], *(case for case in CORPUS if "|-" in case.job.replace(" ", ""))][:20]
    judged = [one for case in sample for one in resumes.judged(case)]
    told = [[[Weighed(e, 0, 0) for e in row.evidence] for row in one.comparison.rows] for one in judged]
    pieces = [row.example for case in CORPUS[::8] for row, _ in postings.pieces(case)]
    given = {
        "dividing": [row.example for case in sample for row in postings.joints(case)],
        "trimming": [row.example for case in CORPUS[::8] for row in postings.words(case)],
        "asking": pieces,
        "requiring": pieces,
        "evidence": [one.evidence.example for rows in told for row in rows for one in row],
        "line": [line_example(one.comparison, rows) for one, rows in zip(judged, told, strict=True)],
        "verdict": [
            example
            for one, rows in zip(judged, told, strict=True)
            for example in verdict_examples(one.comparison, rows, 0)
        ],
    }
    for name, shown in given.items():
        known = {key for example in shown for key in (*example.measures, *example.bags)}
        # One of these is given for each kind of section or sentence that there is.
        unknown = set().union(*map(asked, model_named(name).trees)) - known
        assert {one for one in unknown if "section " not in one and "kind " not in one} == set(), name


def test_the_corpus_is_marked_labelled_in_full_and_shares_no_posting_with_the_benchmark():
    def long_lines(text):
        return {line for line in text.splitlines() if len(line) > 120}

    benchmark = set().union(*(long_lines(path.read_text("utf-8")) for path in CASES.glob("*/*.md")))
    assert max(Counter(case.name for case in CORPUS).values()) == 1
    for case in CORPUS:
        assert case.tags == ["model-labelled", "fictitious"]
        assert all(len(one.answers) == len(case.requirements) for one in case.candidates)
        assert not long_lines(case.job) & benchmark


@pytest.mark.parametrize("path", sorted(TERMS.iterdir()), ids=lambda path: path.name)
def test_each_line_of_the_thesaurus_names_something(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        names, *signs = line.split(">")
        assert len(signs) <= 1
        assert all(term.strip() for term in names.split(",")), line


@pytest.mark.parametrize(
    ("asked", "told", "english", "link"),
    [
        ("welding", "Welded pipe", True, Link.SAME),
        ("EHR", "Kept the electronic medical record", True, Link.SYNONYM),
        ("EHR", "Charted in Epic", True, Link.SIGN),
        ("Cerner", "Charted in Epic", True, Link.SIBLING),
        ("inventory", "Controle de almoxarifado e inventário", False, Link.SYNONYM),
        ("communication", "Posted journal entries", True, Link.NONE),
        ("communication", "Clerk, May 2021 - present", True, Link.NONE),
    ],
)
def test_a_word_is_linked_to_what_a_text_has_for_it(asked, told, english, link):
    assert Wording(told, english=english).links(concepts_of(asked), Wording(asked, english=True)) == [link]
