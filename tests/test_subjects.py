import ast
import copy
import json
import pickle
from pathlib import Path

import pytest

import sotu_tui
from sotu_tui.subjects import Subject
from sotu_tui.workspace.settings import Settings

SOURCE = Path(sotu_tui.__file__).parent


def names_a_subject(node):
    """A member, or its name, alone or in a collection."""
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return any(map(names_a_subject, node.elts))
    if isinstance(node, ast.Attribute):
        return node.attr in Subject.__members__ and ast.unparse(node.value) == "Subject"
    return isinstance(node, ast.Constant) and node.value in ("tools", "memory", b"tools", b"memory")


def subject_tests(source):
    """The lines that ask which subject something is."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.MatchValue) and names_a_subject(node.value):
            yield node.lineno
        if not isinstance(node, ast.Compare):
            continue
        sides = [node.left, *node.comparators]
        # `"tools" in document` looks for a key of some format.
        is_key = isinstance(node.left, ast.Constant) and isinstance(node.ops[0], ast.In | ast.NotIn)
        is_about_subject = any("subject" in ast.unparse(side).casefold() for side in sides)
        # A piece of evidence has an origin, which is no subject even when it is the memory.
        is_other_word = is_key or ast.unparse(node.left).endswith(".origin")
        by_name = any(map(names_a_subject, sides)) and (is_about_subject or not is_other_word)
        is_text = any(isinstance(side, ast.Constant) and isinstance(side.value, str) for side in sides)
        by_fact = any(isinstance(side, ast.Attribute) and is_subject(side.value) for side in sides)
        if by_name or (by_fact and is_text and not is_key):
            yield node.lineno


def is_subject(node):
    return ast.unparse(node).endswith("subject")


@pytest.mark.parametrize(
    "source",
    [
        'subject == "tools"',
        '"memory" != report.subject',
        "about is Subject.MEMORY",
        'stored in ("tools", "memory")',
        'book.subject.noun == "tool"',
        "match about:\n case Subject.TOOLS: pass",
    ],
)
def test_the_scan_sees_each_way_of_asking(source):
    assert list(subject_tests(source))


def test_no_code_asks_which_subject_it_has():
    found = [
        f"{path.relative_to(SOURCE)}:{line}"
        for path in sorted(SOURCE.rglob("*.py"))
        if path != SOURCE / "subjects.py"
        for line in subject_tests(path.read_text(encoding="utf-8"))
    ]
    assert found == []


@pytest.mark.parametrize("subject", Subject)
def test_a_subject_names_real_settings(subject):
    settings = Settings()
    assert settings.ranker_settings(subject).weights
    assert getattr(settings, subject.retriever_section).spec is None
    assert {subject.gold_setting, subject.report_setting} <= settings.files.model_dump().keys()
    assert Subject.of_edit(f"{subject.weights_section}.title") is subject


def test_to_programs_a_subject_is_still_its_name():
    assert json.dumps(list(Subject)) == '["tools", "memory"]'
    assert (Subject.MEMORY == "memory", f"{Subject.MEMORY}") == (True, "memory")
    assert pickle.loads(pickle.dumps(Subject.MEMORY)) is copy.deepcopy(Subject.MEMORY) is Subject.MEMORY
