"""The verdicts on a whole résumé: the rules' own, settled or reopened by the chance that each is met."""

from collections.abc import Sequence
from dataclasses import replace

from sotu_tui.career.learned.comparison import Row, Weighed, best_of, compare, line_example, verdict_examples
from sotu_tui.career.learned.evidence import Evidence
from sotu_tui.career.learned.models import chance_of, model_named
from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.hits import DOUBTS
from sotu_tui.career.text.levels import Proficiency
from sotu_tui.career.text.matching import UNCERTAIN, judge_all
from sotu_tui.career.text.mentions import Mention
from sotu_tui.career.text.posting import Posting
from sotu_tui.career.text.verdicts import RequirementMatch, verdict

# Chances that a requirement is met, chosen by cross-validation. The rules' own verdict needs less to stand.
_MET_FROM, _STAYS_MET_FROM = 0.9, 0.85
_MISSING_BELOW, _STAYS_MISSING_BELOW = 0.25, 0.3
_SHOWS_FROM = 0.3  # the chance that one sentence shows it
# The models were fitted to whole texts, and lean on what the other lines say.
_FEWEST_CLAIMS, _FEWEST_REQUIREMENTS = 10, 5
_REWORDED = "Not stated in these words, but others may say the same."


def weigh(posting: Posting, claims: Sequence[PersonClaim]) -> list[RequirementMatch]:
    """One verdict for each requirement."""
    if len(claims) < _FEWEST_CLAIMS or len(posting.requirements) < _FEWEST_REQUIREMENTS:
        return judge_all(posting.requirements, claims)
    comparison = compare(posting, claims)
    weighed = [[_weighed(one) for one in row.evidence] for row in comparison.rows]
    line = model_named("line").logit(line_example(comparison, weighed))
    chances = map(model_named("verdict").chance, verdict_examples(comparison, weighed, line))
    return [
        decide(row, sentences, chance, does_the_work=line > 0)
        for row, sentences, chance in zip(comparison.rows, weighed, chances, strict=True)
    ]


def decide(row: Row, sentences: Sequence[Weighed], chance: float, *, does_the_work: bool) -> RequirementMatch:
    """The verdict that the chance allows. None is enough for "met" without a sentence to quote."""
    best = best_of([one for one in sentences if chance_of(one.logit) >= _SHOWS_FROM])
    # Doing the job relates to all that it requires, so silence then leaves a check open.
    is_related = best is not None or (does_the_work and row.requirement.required)
    if not row.requirement.is_certain:
        found = verdict("to_check", UNCERTAIN, row.ruled.claims)
    elif row.ruled.status == "met":
        found = _confirmed(row, best, chance)
    elif best and chance >= _MET_FROM and _may_settle(row, best):
        is_literal = best.evidence.example.measures["satisfies"]
        found = verdict("met", "Stated." if is_literal else "Stated in other words.", [best.evidence.claim])
    elif row.ruled.status == "missing":
        is_kept = chance < _STAYS_MISSING_BELOW
        found = row.ruled if is_kept else verdict("to_check", _REWORDED, _quoted(row, best))
    elif chance < _MISSING_BELOW and not is_related:
        is_mentioned = row.ruled.reason in DOUBTS.values()
        found = replace(row.ruled, status="missing") if is_mentioned else verdict("missing", "No evidence.")
    elif best and row.ruled.is_unmentioned:
        found = verdict("to_check", _REWORDED, [best.evidence.claim])
    else:
        found = row.ruled
    return replace(found, chance=chance)


def _weighed(evidence: Evidence) -> Weighed:
    model = model_named("evidence")
    return Weighed(evidence, model.logit(evidence.example), model.wording(evidence.example)["wording"])


def _confirmed(row: Row, best: Weighed | None, chance: float) -> RequirementMatch:
    """The rules found its words. They may be there in another sense, or at another grade."""
    is_shown = best is not None and not best.evidence.example.measures["has other grade"]
    if chance < _STAYS_MET_FROM or not (is_shown or row.requirement.years):  # no one sentence shows years
        return verdict("to_check", "Its words are there, but may not show it.", row.ruled.claims)
    return verdict("met", row.ruled.reason, _quoted(row, best if _is_a_skill(row) else None))


def _may_settle(row: Row, best: Weighed) -> bool:
    """A licence, a degree or a level has to be stated, and a denial is never outweighed."""
    told = best.evidence.example.measures
    if told["denied"] > 0 or (row.ruled.status == "missing" and row.ruled.claims):
        return False
    if told["lacks grade"] or 0 < told["mention"] <= 1 + Mention.UNDONE:
        return False
    if row.requirement.years and row.requirement.degree is None:
        return (
            max(row.measures["years titled so"], row.measures["years with most"], told["years stated"]) >= 1
        )
    return _is_a_skill(row)


def _is_a_skill(row: Row) -> bool:
    asked = row.requirement
    has_level = (asked.proficiency or Proficiency.BASIC) > Proficiency.BASIC
    return not (asked.years or asked.degree is not None or asked.is_credential or has_level)


def _quoted(row: Row, best: Weighed | None) -> list[PersonClaim]:
    return [*([best.evidence.claim] if best else []), *row.ruled.claims]
