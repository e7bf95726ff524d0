"""Which key or column of a gold row holds which field, and which of the others must not pass unnamed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sotu_tui.errors import did_you_mean
from sotu_tui.files.cells import FLAGS
from sotu_tui.files.tables import fold_name, unread_rival

# Each field's other names, best first. Case, accents and punctuation do not matter.
FIELDS: dict[str, tuple[str, ...]] = {
    "id": ("query id", "qid", "case id"),
    "query": (
        *("queries", "user query", "query text", "question", "prompt", "utterance", "request", "input"),
        *("instruction", "user message", "message", "sentence", "text", "consulta", "pergunta", "پرسش"),
    ),
    "tool": (
        *("primary_expected_tools", "expected_memory_ids", "tools", "expected tools", "expected tool"),
        *("primary expected tool", "primary tools", "primary tool", "tool name", "tool names", "gold tool"),
        *("gold tools", "correct tool", "target tool", "expected tool name", "expected function", "function"),
        *("function name", "expected memory id", "memory ids", "memory id", "expected", "api", "api name"),
        *("label", "target", "gold", "ferramenta", "ferramentas", "ابزار"),
    ),
    "acceptable_tools": ("acceptable_memory_ids", "acceptable tool", "acceptable"),
    "forbidden_tools": ("forbidden_memory_ids", "forbidden tool", "forbidden memory id", "forbidden"),
    "max_rank": ("maximum rank",),
    "filters": ("filter", "where"),
    "require_all_primary": ("require all",),
    "no_match": (),
    "history": (),
    "intent": (),
    "complexity": (),
    "category": (),
    "difficulty": (),
    "hard_case": (),
    "required_capability": ("capability",),
    "source": (),
    "sampling": (),
    "server": ("server name", "mcp server"),
    "reviewer": (),
}
_KNOWN = {
    fold_name(name): (field, priority)
    for field, synonyms in FIELDS.items()
    for priority, name in enumerate((field, *synonyms))
}
_RIGHT = ("right", "correct", "relevant", "positive", "good", "ok", "pass", "accepted", "✓", "✅", "👍")
_WRONG = ("wrong", "incorrect", "irrelevant", "not relevant", "negative", "bad", "fail", "rejected", *"✗❌👎")
# An x ticks a box for some people, and crosses an answer out for others.
_GRADES = {word: int(flag) for word, flag in FLAGS.items() if word not in ("", "x")}
_GRADES |= dict.fromkeys(_RIGHT, 1) | dict.fromkeys(_WRONG, 0)
_NUMBER = re.compile(r"[-+]?\d{1,9}(?:[.,]\d+)?(?:e[-+]?0?\d)?")
_TOP_GRADE = 4  # of the usual scales. Larger numbers under `label` or `score` are classes or scores
_GRADING = re.compile(r"(human|gold)?(relevance(label|score|grade)?|rel|grade)")
_JUDGING = re.compile(
    r"(is|human)?(label|target|gold|expected|score|correct|relevant|right|valid|ok|good|match|positive"
    r"|judge?ment|verdict)(tool)?"
)
# Beside a system's own answer, `correct` and the like judge that answer, not the label.
_PREDICTION = re.compile(
    r"(model)?(pred|predicted|prediction|actual|returned|retrieved|called)(tools?|label)?"
)
# What a key may add to a field's name and still mean that field: `tool2`, `alt_tool`, `corrected_label`.
_QUALIFIERS = re.compile(
    r"^(second(ary)?|third|alt(ernat(e|ive))?|other|additional|extra|also|new|final|true|corrected|revised)"
    r"|(\d+|alt|new|final|corrected|revised)$"
)
_DECIDE_A_RESULT = ("acceptable_tools", "forbidden_tools", "max_rank", "filters", "no_match")
_LIKE_HISTORY = re.compile(r"\w*history|conversation|messages|context|(previous|prior)?turns|previous\w*")
_LIKE_A_FILTER = ("userid", "namespace", "groupid", "agentid", "tenantid")
# Keys that would change a result if we supported them, each with the grade at which it would not.
_UNSUPPORTED: dict[str, int | None] = {
    **dict.fromkeys(("skip", "ignore", "exclude", "excluded", "disabled", "deleted"), 0),
    **dict.fromkeys(("wrong", "iswrong", "incorrect", "negative", "isnegative", "irrelevant"), 0),
    **dict.fromkeys(("enabled", "active", "include", "weight"), 1),
    **dict.fromkeys(("rating", "groundtruth"), None),
}


class UnreadKey(NamedTuple):
    key: str
    warning: str
    rival: str | None = None  # the key that is read instead; no warning is due while they agree
    harmless: int | None = None  # nor while the value is this grade


def field_keys(keys: Iterable[str]) -> dict[str, str]:
    """Which of a row's keys holds each of `FIELDS`."""
    known = [(*_KNOWN[name], key) for key in keys if (name := fold_name(str(key))) in _KNOWN]
    return {field: key for field, _, key in sorted(known, reverse=True)}


def grade_of(value: object) -> float | None:
    """A judgement as a number, 0 or less for wrong; None if it is no judgement."""
    word = str(value).strip().casefold().replace("_", " ")
    if _NUMBER.fullmatch(word):
        number = float(word.replace(",", "."))
        return int(number) if number.is_integer() else number
    return _GRADES.get(word)


def grade_key(rows: Sequence[Any]) -> str | None:
    """The key that says how right each row's answer is, where the whole column reads as judgements."""
    objects = [row for row in rows if isinstance(row, dict | Mapping)]
    keys = {key: fold_name(str(key)) for layout in dict.fromkeys(map(tuple, objects)) for key in layout}
    answers = field_keys(keys).get("tool")
    if any(_PREDICTION.fullmatch(name) for name in keys.values()):
        return None
    for key, name in keys.items():
        if key != answers and (_GRADING.fullmatch(name) or _JUDGING.fullmatch(name)):
            grades = [grade_of(row[key]) for row in objects if row.get(key) not in (None, "")]
            known = [grade for grade in grades if grade is not None]
            is_scale = _GRADING.fullmatch(name) or all(grade in range(-1, _TOP_GRADE + 1) for grade in known)
            if is_scale and known and 2 * len(known) >= len(grades):
                return str(key)
    return None


def key_against(answer: Mapping[str, Any]) -> str | None:
    """The key by which one of a list of answers, such as `{"name": "x", "relevance": 0}`, is judged wrong."""
    key = grade_key([{key: value for key, value in answer.items() if key != "name"} | {"tool": "given"}])
    grade = grade_of(answer[key]) if key else None
    return key if grade is not None and grade <= 0 else None


def unread_keys(
    keys: Iterable[str], read: Mapping[str, str], header: Mapping[str, str]
) -> Iterator[UnreadKey]:
    """The keys that `read` leaves out and that could change a result. `header` is the file's spelling."""
    for key in (key for key in keys if key not in read.values()):
        name, shown = fold_name(str(key)), header.get(key) or str(key)
        unread = f"The field '{shown}' is not read."
        field = _KNOWN.get(name, _KNOWN.get(_QUALIFIERS.sub("", name), ("",)))[0]
        # A reviewer's name changes no result, and `reviewed` is a common column.
        absent = [
            field for field in FIELDS if field not in (*read, "reviewer") and abs(len(field) - len(shown)) < 3
        ]
        if field == "tool" and name not in _KNOWN and (rival := read.get(field)):
            cell = header.get(rival, rival)
            yield UnreadKey(key, f"{unread} List every right answer in '{cell}'.", rival)
        elif rival := read.get(field):
            yield UnreadKey(key, unread_rival(shown, header.get(rival, rival)), rival)
        elif field in _DECIDE_A_RESULT:
            yield UnreadKey(key, f"{unread} If it means '{field}', rename it.")
        elif _GRADING.fullmatch(name) or _JUDGING.fullmatch(name):
            yield UnreadKey(key, f"{unread} Every row's answer counts as right.", harmless=1)
        elif name in _UNSUPPORTED or (header.get(key) == "" and key != "column 1"):
            yield UnreadKey(key, unread, harmless=_UNSUPPORTED.get(name))
        elif "filters" not in read and name in _LIKE_A_FILTER:
            yield UnreadKey(key, f"{unread} To limit the query by it, put it under 'filters'.")
        elif "history" not in read and _LIKE_HISTORY.fullmatch(name):
            yield UnreadKey(key, f"{unread} Earlier turns go under 'history'.")
        elif len(shown) > 4 and (hint := did_you_mean(shown, absent)):
            yield UnreadKey(key, f"{unread} {hint}")
