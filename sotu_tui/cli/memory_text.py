"""How `sotu memory` prints its results for a person."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sotu_tui.cli.output import say, table
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import listed, shortened
from sotu_tui.memory.evidence import Evidence, Findings
from sotu_tui.memory.ids import short_id
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import metadata_rows, owner_text
from sotu_tui.memory.returned import NOT_IN_FILE
from sotu_tui.search.analysis import written_forms

if TYPE_CHECKING:
    from sotu_tui.operations.memory_analysis import Analysed

_LONGEST_LISTED = 70
_MOST_METADATA = 8
_MARKS = {"met": "✓", "to_check": "?", "missing": "✗"}


def print_findings(findings: Findings) -> None:
    for evidence in findings.evidence:
        _print_evidence(evidence)
    if not findings.evidence:
        say("No evidence for this query.")
    if findings.unmatched_terms and len(findings.terms) <= 12:
        forms = written_forms(findings.query)
        words = ", ".join(forms.get(term, term) for term in findings.unmatched_terms)
        say(f"In no item: {words}", style="dim")
    if findings.left_out:
        say(f"Left out: {len(findings.left_out)}", style="bold")
    for left_out in findings.left_out[:5]:
        say(visible(f"  {left_out.evidence.memory_id}: {left_out.reason}"))
    for why in findings.asked_about:
        verdict = "Why not" if why.explanation.absence else "Why"
        say(f"\n{verdict} {visible(why.evidence.memory_id)}", style="bold")
        say(visible(f"  {why.explanation.reason}"))
        if why.explanation.absence and why.evidence.item.content:
            say(visible(f"  “{why.evidence.excerpt}”"), style="dim")
        if why.evidence.score_breakdown:
            say(f"  {_sum(why.evidence)}")


def print_items(items: Sequence[MemoryItem]) -> None:
    """A column that no item fills is left out."""
    columns = {
        "id": [short_id(item.id) for item in items],
        "kind": [item.kind for item in items],
        "owner": [owner_text(item) for item in items],
        "source": [item.source for item in items],
        "tags": [", ".join(item.tags) for item in items],
        "text": [shortened(item.text, _LONGEST_LISTED) for item in items],
    }
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    table(list(filled), zip(*filled.values(), strict=True))


def print_profile(profile: Mapping[str, Any]) -> None:
    for name, value in profile.items():
        text = "; ".join(map(str, value)) if isinstance(value, list) else str(value or "")
        say(visible(f"{name.replace('_', ' ')}: {text or '–'}"))
    if not profile:
        say("There is no profile yet. 'sotu memory profile' makes one.")


def print_analysis(analysed: "Analysed") -> None:
    analysis = analysed.analysis
    alone = f" ({analysis.score_without_memory} from the résumé alone)" if analysis.use_memory else ""
    say(visible(analysis.role or "The job"), style="bold")
    say(f"Score {analysis.score} of 100{alone}. Recommendation: {analysis.recommendation.replace('_', ' ')}.")
    low, high = analysis.score_range
    if low != high:
        say(f"The score could be {low} to {high}. Answer a check with --met WORDS or --not-met WORDS.")
    if analysis.capped_by:
        say(visible(f"The recommendation is capped because {analysis.capped_by}."))
    groups = {"Matched": analysis.matched, "To check": analysis.to_check, "Missing": analysis.missing}
    for title, findings in groups.items():
        say(f"\n{title}: {len(findings)}", style="bold")
        for finding in findings:
            verdict = finding.verdict
            optional = "" if finding.required else " (optional)"
            say(visible(f"  {_MARKS[verdict.status]} {finding.requirement}{optional}. {verdict.reason}"))
            for claim in verdict.claims:
                say(visible(f"      {claim.ref}: {claim.text}"), style="dim")
    retrieved = analysis.context.entries
    cited = sum(entry.ref in analysis.cited_refs for entry in retrieved)
    say(
        f"\nUse memory: {f'on; {len(retrieved)} retrieved, {cited} cited' if analysis.use_memory else 'off'}."
    )
    sent = "on" if analysed.explanation else "on, but nothing was sent, as there is no --provider"
    say(f"Send context to the provider: {sent if analysis.send_context else 'off'}.")
    if analysed.explanation:
        from sotu_tui.cli.tasks import show_result

        say()
        show_result(analysed.explanation)


def _print_evidence(evidence: Evidence) -> None:
    score = "" if evidence.relevance_score is None else f"{evidence.relevance_score:.3f}  "
    say(visible(f"{evidence.rank}. {score}{evidence.title or evidence.excerpt}"), style="bold")
    if evidence.wrong_scope:
        say(visible(f"   Wrong scope: {evidence.wrong_scope}."), style="red")
    is_doubtful = not evidence.confirmed and evidence.kind != NOT_IN_FILE
    facts = (evidence.kind, evidence.memory_id, evidence.source, "unconfirmed" * is_doubtful)
    say(visible(f"   {' · '.join(filter(None, facts))}"), style="dim")
    if rows := metadata_rows(evidence.item):
        pairs = [f"{name}={shortened(value, 40)}" for name, value in rows]
        say(visible(f"   {listed(pairs, _MOST_METADATA)}"), style="dim")
    for text in filter(None, (evidence.title and evidence.excerpt, evidence.selection_reason)):
        say(visible(f"   {text}"))
    say(f"   {_sum(evidence)}\n" if evidence.score_breakdown else "", style="dim")


def _sum(evidence: Evidence) -> str:
    return visible("  ".join(f"{name} {value:+.3f}" for name, value in evidence.score_breakdown.items()))
