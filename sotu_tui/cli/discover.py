"""`sotu discover`: the tools offered for one query, and why."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sotu_tui.cli.options import BudgetOption, JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say, table
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import listed
from sotu_tui.search.breakdown import signal_label

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sotu_tui.discovery.offer import DiscoveryOffer
    from sotu_tui.retrievers.base import Explanation
    from sotu_tui.search.breakdown import Part
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer()

_ROWS_BY_DEFAULT = 15
_WORD_SIGNALS = ("term", "partial", "synonym", "abbreviation")
_REASONS_IN_A_ROW = 4
_LONGEST_REASON = 32


def _names_option(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="TOOL", help=f"{text} Repeat it for more.")


@app.command()
@source_flags("catalog", "examples", "ranker", "retriever", "trust")
def discover(
    sources: "Sources",
    query: Annotated[str, typer.Argument(help="What the user asked the agent.")],
    k: Annotated[
        int | None,
        typer.Option(
            "--k", metavar="N", help="How many tools to offer. Default: 128, or 48 in analyzer mode."
        ),
    ] = None,
    mode: Annotated[
        Literal["analyzer", "supervised", "autonomous"],
        typer.Option("--mode", help="In analyzer mode, no tool that changes data is offered."),
    ] = "supervised",
    why: Annotated[
        str | None, typer.Option("--why", metavar="TOOL", help="Explain this tool's rank, or its absence.")
    ] = None,
    history: Annotated[
        list[str] | None,
        typer.Option(
            "--history", metavar="TEXT", help="An earlier message from the user. Repeat it, oldest first."
        ),
    ] = None,
    prefer: Annotated[list[str] | None, _names_option("--prefer", "Boost this tool when it matches.")] = None,
    force: Annotated[
        list[str] | None, _names_option("--force", "Offer this tool whatever it scores.")
    ] = None,
    permit: Annotated[
        list[str] | None, _names_option("--permit", "Offer only the tools that you name.")
    ] = None,
    budget: BudgetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank the tools for a query, with the parts of each score."""
    from sotu_tui.operations.discovering import checked_request, offer_tools
    from sotu_tui.search.analysis import written_forms
    from sotu_tui.workspace.assembly import open_retriever

    request = checked_request(query, k, mode, history)
    opened = open_sources(sources)
    with open_retriever(opened) as ranking_system:
        steered = ranking_system.steered(permit or (), prefer or (), force or ())
        if steered.ranker and not steered.can.answer_instantly:
            with progress("Embedding the catalog") as advance:
                steered.prepare(advance)
        offer = offer_tools(opened, steered, request, budget)
        explanation = None if why is None else offer.why(why)
        if as_json:
            print_json(offer.to_dict() | ({"why": _explanation_dict(explanation)} if explanation else {}))
        elif explanation:
            _print_explanation(explanation, written_forms(query))
        else:
            _print_offer(offer, written_forms(query), rows=k or _ROWS_BY_DEFAULT)


def _explanation_dict(explanation: "Explanation") -> dict[str, Any]:
    parts = explanation.parts
    return {
        "name": explanation.name,
        "offered": explanation.absence is None,
        "rank": explanation.rank,
        "score": explanation.score,
        "absence": explanation.absence,
        "reason": explanation.reason,
        "breakdown": None if parts is None else [part.to_dict() for part in parts],
    }


def _print_explanation(explanation: "Explanation", forms: dict[str, str]) -> None:
    say(visible(f"{explanation.name}: {explanation.reason}"))
    if explanation.parts:
        rows = [
            (signal_label(part.signal), part.field or "", part.located(forms), _number(part.value))
            for part in explanation.parts
        ]
        say()
        table(("Signal", "Field", "Matched", "Value"), [*rows, ("score", "", "", _number(explanation.score))])
    elif explanation.parts is None and explanation.rank:
        say("The retriever gives no breakdown.")


def _print_terms(offer: "DiscoveryOffer", forms: dict[str, str]) -> None:
    def written(terms: "Sequence[str]") -> str:
        return visible(", ".join(forms.get(term, term) for term in terms))

    unmatched = set(offer.unmatched_terms)
    matched = [term for term in offer.terms if term not in unmatched]
    say(f"Terms: {written(matched) or 'none matched'}")
    for title, terms in (
        ("Values in the query, which count for less", [term for term in matched if term in offer.arguments]),
        ("Ruled out", offer.negated),
        ("In no tool", offer.unmatched_terms),
    ):
        if terms:
            say(f"{title}: {written(terms)}")


def _print_offer(offer: "DiscoveryOffer", forms: dict[str, str], rows: int) -> None:
    _print_terms(offer, forms)
    if offer.candidates:
        say()
        table(
            ("#", "Tool", "Score", "Tokens", "Effect", "Why"),
            [
                (
                    rank,
                    found.name,
                    _number(found.score),
                    _tokens(offer, found.name),
                    found.side_effect or "",
                    _reasons(found.breakdown, forms),
                )
                for rank, found in enumerate(offer.candidates[:rows], start=1)
            ],
        )
        if len(offer.candidates) > rows:
            say(f"… and {len(offer.candidates) - rows} more; --k {offer.k} or --json lists them all.")
        say()
        say(_summary(offer))
    else:
        emptied = offer.low_confidence and offer.top_score and not offer.skipped
        say("No tool is offered" + (", because confidence is low." if emptied else "."))
    if offer.skipped:
        sizes = [f"{found.name} ({_tokens(offer, found.name)})" for found in offer.skipped]
        say(visible(f"Skipped to stay within the budget: {listed(sizes, 5)}."))
    if offer.withheld:
        say(visible(f"Withheld in {offer.mode} mode: {', '.join(offer.withheld)}"))


def _summary(offer: "DiscoveryOffer") -> str:
    facts = [f"{len(offer.candidates)} offered at K={offer.k}"]
    if offer.top_score is not None:
        facts.append(f"top score {_number(offer.top_score)}, gap {_number(offer.score_gap)}")
    if offer.confidence is not None:
        facts.append(f"confidence {offer.confidence:.0%}")
    if offer.low_confidence:
        facts.append("LOW CONFIDENCE")
    if offer.schema_tokens is not None:
        facts.append(f"{offer.schema_tokens:,} tokens")
    return "; ".join(facts)


def _reasons(parts: "Sequence[Part] | None", forms: dict[str, str]) -> str:
    """The largest parts, with each term's fields added together."""
    if parts is None:
        return "no breakdown given"
    totals: dict[str, float] = {}
    for part in parts:
        label = (
            part.as_written(forms)
            if part.signal in _WORD_SIGNALS and part.term
            else signal_label(part.signal)
        )
        totals[label] = totals.get(label, 0.0) + part.value
    largest = sorted(totals.items(), key=lambda total: -total[1])[:_REASONS_IN_A_ROW]
    return ", ".join(f"{label[:_LONGEST_REASON]} {value:.1f}" for label, value in largest)


def _tokens(offer: "DiscoveryOffer", name: str) -> str:
    tokens = offer.tokens_of(name)
    return "–" if tokens is None else f"{tokens:,}"


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"
