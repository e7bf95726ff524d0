"""The texts of queries whose judgements hold only their ids, as in BEIR and TREC."""

from dataclasses import replace
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.files.documents import looks_like_json, numbered_lines
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source
from sotu_tui.files.wording import listed

_SHAPE = 'Write each line as {"_id": "q1", "text": "…"}, or as an id, a tab and the text'
_ID_KEYS, _TEXT_KEYS = ("_id", "id", "query_id", "qid"), ("text", "query", "question")


def with_query_texts(gold: GoldSet, path: Path | None) -> GoldSet:
    """With no file named, BEIR's `queries.jsonl` is looked for beside the qrels and one folder up."""
    if any(query.query for query in gold):
        if path is not None:
            raise InputError(
                "The gold file holds its own queries", path=gold.path, mend="Leave out --queries"
            )
        return gold
    folders = gold.path.absolute().parents[:2] if gold.path else ()
    path = path or next((found for folder in folders if (found := folder / "queries.jsonl").is_file()), None)
    if path is None:
        return gold
    source = Source(path, GOLD_ROWS)
    texts = _texts(source)
    queries = [replace(query, query=texts[query.id]) for query in gold if texts.get(query.id)]
    if not queries:
        mend = f"Its ids must be those of the qrels, such as '{gold.queries[0].id}'"
        raise InputError("This file has none of the judged queries", path=path, mend=mend)
    if absent := [query.id for query in gold if not texts.get(query.id)]:
        source.warn(f"Judged queries that have no text here are left out: {listed(absent)}.")
    return replace(gold, queries=queries, warnings=(*gold.warnings, *source.warnings))


def _texts(source: Source) -> dict[str, str]:
    texts: dict[str, str] = {}
    rows: list[tuple[int | None, object, object]] = []
    if looks_like_json(source.text):
        value, lines = source.document.value, source.document.lines
        for at, row in enumerate(value if isinstance(value, list) else [value]):
            own = row if isinstance(row, dict) else {}
            name, text = (
                next((own[key] for key in keys if key in own), None) for keys in (_ID_KEYS, _TEXT_KEYS)
            )
            rows.append((lines[at] if lines else None, name, text))
    else:
        cells = ((number, *line.partition("\t")) for number, line in numbered_lines(source.text))
        rows = [(number, name, text if tab else None) for number, name, tab, text in cells]
    for line, name, text in rows:
        if not (isinstance(name, str | int) and isinstance(text, str)):
            raise InputError("This is not a query with its id", path=source.path, line=line, mend=_SHAPE)
        if texts.setdefault(str(name).strip(), text.strip()) != text.strip():
            raise InputError(f"The id '{name}' is used twice", path=source.path, line=line, mend="Keep one")
    return texts
