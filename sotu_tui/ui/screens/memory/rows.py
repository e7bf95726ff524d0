"""The rows of the evidence list, and the text that explains one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rich.text import Text

from sotu_tui.memory.evidence import Evidence, Findings
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import metadata_rows, owner_of, owner_text
from sotu_tui.memory.returned import NOT_IN_FILE
from sotu_tui.search.analysis import matching_spans, written_forms
from sotu_tui.search.breakdown import Part
from sotu_tui.ui.breakdown import breakdown_lines, score_text, term_pieces
from sotu_tui.ui.text import Piece, bar, fit, heading, joined, line, marked

_MOST_TERMS = 40
_MOST_WORD_PARTS = 12
_LONGEST_SHOWN = 20_000
_SHORT_KINDS = {
    "project_evidence": "evidence",
    "job_analysis": "analysis",
    "tracker_event": "tracker",
    "github_profile": "github",
    "github_repo": "repo",
    "commit_analysis": "commits",
    "readme_analysis": "readme",
    "opportunity": "job",
}


@dataclass(frozen=True, slots=True)
class EvidenceRow:
    item: MemoryItem
    evidence: Evidence | None = None  # None while browsing, with no query
    absence: str = ""  # why it is not among the evidence
    useful: bool | None = None
    climb: int | None = 0  # places gained through the moved weights; None when it is new

    @property
    def wrong_scope(self) -> str | None:
        return self.evidence.wrong_scope if self.evidence else None

    @property
    def is_unconfirmed(self) -> bool:
        return not self.item.confirmed and self.item.kind != NOT_IN_FILE


def rows_of(
    findings: Findings, saved_order: Sequence[str] | None, ratings: Mapping[str, bool]
) -> tuple[list[EvidenceRow], dict[int, Piece]]:
    """The evidence, what was left out, and the followed items; with the separators between them."""

    def climb(evidence: Evidence) -> int | None:
        if saved_order is None:
            return 0
        name = evidence.memory_id
        return saved_order.index(name) + 1 - evidence.rank if name in saved_order else None

    rows = [
        EvidenceRow(found.item, found, "", ratings.get(found.memory_id), climb(found))
        for found in findings.evidence
    ]
    separators: dict[int, Piece] = {}
    followed = [(why.evidence, why.explanation.reason) for why in findings.asked_about]
    left_out = [(left.evidence, left.reason) for left in findings.left_out]
    by = "limits" if any(evidence.retriever is None for evidence, _ in left_out) else "filters"
    for label, group in ((f"left out by the {by}", left_out), ("followed", followed)):
        listed = {row.item.id for row in rows}
        if new := [(evidence, reason) for evidence, reason in group if evidence.memory_id not in listed]:
            separators[len(rows)] = label
            rows += [
                EvidenceRow(found.item, found, reason, ratings.get(found.memory_id)) for found, reason in new
            ]
    return rows, separators


def row_text(row: EvidenceRow, width: int, top_score: float) -> Text:
    item, evidence = row.item, row.evidence
    label = next((value for _, value in owner_of(item)), _SHORT_KINDS.get(item.kind, item.kind))
    kind = line(fit((label, "bad" if row.wrong_scope else "muted"), 10), " ", _marks(row), "  ")
    title = item.text[: 2 * width]
    if evidence is None:
        return fit(line(" ", kind, title), width)
    shown = marked(title, matching_spans(title, evidence.matched_terms), "muted" if row.absence else "")
    return fit(line(_score_text(row, evidence, 6, top_score), kind, shown), width)


def roomy_row_text(row: EvidenceRow, width: int, top_score: float) -> list[Text]:
    """Three lines where there is room: the title, the score with the source, and the words that matched."""
    evidence = row.evidence
    if evidence is None:
        return [row_text(row, width, top_score)]
    style, title, excerpt = "muted" if row.absence else "", row.item.title[: 2 * width], evidence.excerpt
    spans = matching_spans(excerpt, evidence.matched_terms)
    start = excerpt.rfind(" ", 0, max(0, spans[0][0] - 12)) + 1 if spans and spans[0][1] > width - 8 else 0
    excerpt = "" if excerpt == title else "…" * bool(start) + excerpt[start:]
    score = line(_score_text(row, evidence, 10, top_score), _marks(row))
    facts = " · ".join(filter(None, (owner_text(row.item), row.item.kind, row.item.source)))
    if not title:
        title, excerpt = excerpt, ""
    return [
        fit(line(score, " ", (facts, "bad" if row.wrong_scope else "muted")), width),
        fit(
            line("      ", marked(title, matching_spans(title, evidence.matched_terms), style or "strong")),
            width,
        ),
        fit(line("      ", marked(excerpt, matching_spans(excerpt, evidence.matched_terms), "muted")), width),
    ]


def terms_line(findings: Findings) -> Text:
    return joined(term_pieces(findings.query, findings.terms[:_MOST_TERMS], findings.unmatched_terms), "  ")


def detail_lines(row: EvidenceRow, width: int) -> Iterator[Piece]:
    item, evidence = row.item, row.evidence
    matched = evidence.matched_terms if evidence else set()

    def highlighted(text: str, style: str = "") -> Text:
        text = text[:_LONGEST_SHOWN]
        return marked(text, matching_spans(text, matched), style, multiline=True)

    if row.wrong_scope:
        yield f"! Wrong scope: {row.wrong_scope}.", "bad"
    if evidence:
        yield (row.absence, "warn") if row.absence else evidence.selection_reason
        if evidence.parts is not None or not row.absence:
            forms = written_forms(" ".join((item.title, *item.tags, item.content[:_LONGEST_SHOWN])))
            yield from breakdown_lines(_fewer(evidence.parts), forms, width)
        if evidence.excerpt != " ".join((item.content or item.title).split()):
            yield from ("", heading("Excerpt", width), highlighted(evidence.excerpt))
        is_ours = evidence.retriever and matched
        yield from ("", heading("Item (marked words are in the query too)" if is_ours else "Item", width))
    yield from [highlighted(item.title, "strong")] if item.title else []
    yield from [highlighted(item.content)] if item.content else []
    yield ""
    if row.is_unconfirmed:
        yield "? Unconfirmed: shown, but never used as fact.", "warn"
    facts = {
        "id": item.id,
        "kind": item.kind,
        "source": ", ".join(dict.fromkeys(filter(None, (item.source, *item.source_refs)))),
        "tags": ", ".join(item.tags),
        "changed": f"{item.changed_at:%Y-%m-%d}" if item.changed_at else "",
        "confidence": f"{item.confidence:g}" if item.confidence < 1 else "",
        "merged": item.deduplication_reason,
    }
    rows = [*facts.items(), *(row for row in metadata_rows(item) if row not in facts.items())]
    name_width = min(max(10, *(len(name) for name, _ in rows)), width // 2)
    for name, value in rows:
        if value:
            yield line(
                fit((name, "muted"), name_width), "  ", highlighted(value) if name == "tags" else value
            )


def _fewer(parts: Sequence[Part] | None) -> Sequence[Part] | None:
    """A whole posting matches many words; the smallest are summed, so that the boosts stay in view."""
    words = sorted((part for part in parts or () if part.field), key=lambda part: -part.value)
    if parts is None or len(words) <= _MOST_WORD_PARTS + 1:
        return parts
    rest = words[_MOST_WORD_PARTS:]
    others = Part(f"{len(rest)} more", sum(part.value for part in rest))
    return [*words[:_MOST_WORD_PARTS], others, *(part for part in parts if not part.field)]


def _climb_text(climb: int | None) -> Piece:
    if climb is None:
        return " ▲", "good"
    return (f"▲{climb}", "good") if climb > 0 else (f"▼{-climb}", "bad") if climb else ""


def _score_text(row: EvidenceRow, evidence: Evidence, bar_width: int, top_score: float) -> Text:
    score, style = evidence.relevance_score, "muted" if row.absence else ""
    return line(
        fit((str(evidence.rank or "–"), "muted"), 2, "right"),
        fit(_climb_text(row.climb), 3),
        fit((score_text(score), style), 5, "right"),
        " ",
        bar((score or 0) / top_score, bar_width, style or "bar"),
        " ",
    )


def _marks(row: EvidenceRow) -> Text:
    rating: Piece = " " if row.useful is None else ("✓", "good") if row.useful else ("✗", "bad")
    return line(rating, ("!", "bad") if row.wrong_scope else ("?", "warn") if row.is_unconfirmed else " ")
