"""The verdicts on a whole résumé: the rules' own, settled or reopened by the chance that each is met."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from sotu_tui.career.learned.comparison import Row, Weighed, best_of, compare, line_example, verdict_examples
from sotu_tui.career.learned.evidence import Evidence
from sotu_tui.career.learned.models import chance_of, model_named
from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.credentials import NOT_HELD, Standing
from sotu_tui.career.text.degrees import NOT_FINISHED
from sotu_tui.career.text.hits import DOUBTS
from sotu_tui.career.text.levels import Proficiency
from sotu_tui.career.text.matching import ANOTHER_LEVEL, LOWER_GRADE, UNCERTAIN, judge_all
from sotu_tui.career.text.mentions import Mention
from sotu_tui.career.text.posting import Posting
from sotu_tui.career.text.verdicts import RequirementMatch, verdict

# Chances that a requirement is met, chosen by cross-validation. The rules' own verdict needs less to stand.
_MET_FROM, _STAYS_MET_FROM = 0.87, 0.8
_MISSING_BELOW, _SILENT_BELOW, _SILENT_INSIDE_BELOW = 0.25, 0.15, 0.1
_RELATES_FROM, _SHOWS_FROM = 0.25, 0.55  # chances that one sentence shows it
_LEAST_COVERAGE = 0.4
_NOT_OWN = {DOUBTS[mention] for mention in (Mention.OTHERS, Mention.UNDONE, Mention.HANDLED)}
# The models were fitted to whole texts, and lean on what the other lines say.
_FEWEST_CLAIMS, _FEWEST_REQUIREMENTS = 10, 5
_REWORDED = "Not stated in these words, but others may say the same."


def weigh(posting: Posting, claims: Sequence[PersonClaim]) -> list[RequirementMatch]:
    """One verdict for each requirement."""
    return list(_weigh(posting, tuple(claims)))


@lru_cache(maxsize=8)  # each answer that the user gives asks for the analysis again
def _weigh(posting: Posting, claims: tuple[PersonClaim, ...]) -> Sequence[RequirementMatch]:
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
    best = best_of([one for one in sentences if chance_of(one.logit) >= _RELATES_FROM])
    if not row.requirement.is_certain:
        found = verdict("to_check", UNCERTAIN, row.ruled.claims)
    elif row.ruled.status == "met":
        found = _confirmed(row, best, chance)
    elif best and chance >= _MET_FROM and _may_settle(row, best):
        is_literal = best.evidence.example.measures["satisfies"]
        found = verdict("met", "Stated." if is_literal else "Stated in other words.", [best.evidence.claim])
    elif row.ruled.status == "missing":
        is_kept = chance < _missing_below(row, does_the_work) or _falls_short(row)
        found = row.ruled if is_kept else verdict("to_check", _doubt_of(row), _quoted(row, best))
    else:
        found = _left_open(row, best, chance, does_the_work=does_the_work)
    return replace(found, chance=chance)


def _left_open(row: Row, best: Weighed | None, chance: float, *, does_the_work: bool) -> RequirementMatch:
    """It is missing only where nothing of the person's own relates to it, and their job does not either."""
    if chance < _missing_below(row, does_the_work) and not row.measures["asks quality"]:
        if row.ruled.reason in _NOT_OWN:
            return replace(row.ruled, status="missing")
        if not (best or (does_the_work and row.requirement.required)):
            is_mentioned = row.ruled.reason in DOUBTS.values()
            return (
                replace(row.ruled, status="missing") if is_mentioned else verdict("missing", "No evidence.")
            )
        if best and not does_the_work:
            return verdict("missing", "Its words are there, but in other work.", [best.evidence.claim])
    if best and row.ruled.is_unmentioned:
        return verdict("to_check", _REWORDED, [best.evidence.claim])
    return row.ruled


def _missing_below(row: Row, does_the_work: bool) -> float:
    """Silence says least of someone who does the job, since they may have it in other words."""
    if row.ruled.claims and (row.ruled.status == "missing" or row.ruled.reason in _NOT_OWN):
        return _MISSING_BELOW
    return _SILENT_INSIDE_BELOW if does_the_work else _SILENT_BELOW


def _falls_short(row: Row) -> bool:
    """The résumé itself gives the licence as lapsed, the degree as unfinished, or a lower level."""
    is_unheld = row.ruled.reason in (*NOT_HELD.values(), NOT_FINISHED, LOWER_GRADE)
    return bool(row.ruled.claims and (is_unheld or row.requirement.proficiency)) and not _is_a_skill(row)


def _doubt_of(row: Row) -> str:
    """Why what the rules call missing is left open."""
    return f"{row.ruled.reason} The rest of the résumé leaves it in doubt." if row.ruled.claims else _REWORDED


def _weighed(evidence: Evidence) -> Weighed:
    model = model_named("evidence")
    return Weighed(evidence, model.logit(evidence.example), model.wording(evidence.example)["wording"])


def _confirmed(row: Row, best: Weighed | None, chance: float) -> RequirementMatch:
    """The rules found its words. They may be there in another sense, or at another grade."""
    is_shown = best is not None and not best.evidence.example.measures["has other grade"]
    if chance < _STAYS_MET_FROM or not (is_shown or row.requirement.years):  # no one sentence shows years
        return verdict("to_check", "Its words are there, but may not show it.", row.ruled.claims)
    is_better = best is not None and _is_a_skill(row) and chance_of(best.logit) >= _SHOWS_FROM
    return verdict("met", row.ruled.reason, _quoted(row, best if is_better else None))


def _may_settle(row: Row, best: Weighed) -> bool:
    """The sentence has to state the years, the level or the licence. A denial is never outweighed."""
    told, asked = best.evidence.example.measures, row.requirement
    if chance_of(best.logit) < _SHOWS_FROM or told["coverage"] < _LEAST_COVERAGE or told["lacks grade"]:
        return False
    if (row.ruled.status == "missing" and row.ruled.claims) or row.ruled.reason == ANOTHER_LEVEL:
        return False
    if told["denied"] > 0 or told["mention"] - 1 in (Mention.OTHERS, Mention.UNDONE, Mention.SLIGHT):
        return False
    if asked.degree is not None:
        return told.get("degree", 0) > 0 and not (told["is unfinished"] or told["is not held"] or asked.years)
    if asked.years:
        shares = row.measures["years titled so"], row.measures["years with most"], told["years stated"]
        return max(shares) >= 1 and best.evidence.claim.kind != "education"
    if asked.is_credential:
        return told["standing"] == Standing.HELD and bool(told["names credential"]) and not told["lacking"]
    return _is_a_skill(row) and not (best.evidence.claim.kind == "education" and told["is unfinished"])


def _is_a_skill(row: Row) -> bool:
    asked = row.requirement
    has_level = (asked.proficiency or Proficiency.BASIC) > Proficiency.BASIC
    return not (asked.years or asked.degree is not None or asked.is_credential or has_level)


def _quoted(row: Row, best: Weighed | None) -> list[PersonClaim]:
    return [*([best.evidence.claim] if best else []), *row.ruled.claims]
