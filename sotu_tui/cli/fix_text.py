"""Measured effects as `sotu fix` and `sotu tune` print them."""

from collections.abc import Sequence

from sotu_tui.cli.output import say, table
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import shortened
from sotu_tui.operations.fixing.edits import describe
from sotu_tui.operations.fixing.effect import Effect, Move, Tally
from sotu_tui.operations.fixing.proposals import Proposals

_MOVES_LISTED = 10
_LONGEST_TEXT = 100


def print_proposals(proposals: Proposals) -> None:
    rows = [
        (
            number,
            _shortened(describe(proposal.edits)),
            proposal.move.ranks_text,
            *(_counts(tally) for tally in (effect.tuning, effect.held_out_without_leaked)),
        )
        for number, proposal in enumerate(proposals.ranked, start=1)
        if (effect := proposal.effect)
    ]
    if rows:
        table(["#", "Proposal", "Rank", "Tuning", "Held out"], rows)
        say("Each part shows +fixed −broken. Only the tuning part decides the order.", style="dim")
    if proposals.note:
        say(proposals.note)


def print_parts(effect: Effect) -> None:
    rows = [
        (name, f"{tally.queries:,}", f"{tally.fixed:,}", f"{tally.broken:,}", tally.recall_text)
        for name, tally in effect.parts
    ]
    table(["Gold", "Queries", "Fixed", "Broken", f"Recall@{effect.k}"], rows)
    say("Edits are made from the tuning part, so the held-out row is the fair test.", style="dim")
    say(f"Gold queries that the catalog will have seen (leaked): {effect.leaked:,}.", style="dim")


def print_moves(title: str, moves: Sequence[Move]) -> None:
    if not moves:
        return
    rows = [
        (move.query.id, move.part, move.ranks_text, _shortened(move.query.query))
        for move in moves[:_MOVES_LISTED]
    ]
    say()
    table(["Case", "Part", "Rank", "Query"], rows, title=f"{title}: {len(moves):,}")
    if len(moves) > _MOVES_LISTED:
        say(f"… and {len(moves) - _MOVES_LISTED:,} more (--json lists all)", style="dim")


def _counts(tally: Tally) -> str:
    return f"+{tally.fixed:,} −{tally.broken:,}"


def _shortened(text: str) -> str:
    return visible(shortened(text, _LONGEST_TEXT))
