"""Why a query can fail."""

from enum import StrEnum

from sotu_tui.subjects import Subject


class Cause(StrEnum):
    CORE_CROWDING = "core_crowding"
    ALIAS_GAP = "alias_gap"
    SIMILAR_TOOL = "similar_tool"
    TIED_AT_ZERO = "tied_at_zero"
    WITHHELD = "withheld"
    JUST_BELOW_CUT = "just_below_cut"
    MULTI_TOOL = "multi_tool"
    AMBIGUOUS = "ambiguous"
    LIKELY_TYPO = "likely_typo"
    LABEL_PROBLEM = "label_problem"
    FORBIDDEN = "forbidden"
    BELOW_MAX_RANK = "below_max_rank"
    CALL_FAILED = "call_failed"
    UNKNOWN_NAME = "unknown_name"  # an outside system returned what the catalog does not have
    NOT_RETURNED = "not_returned"  # an outside system left it out, and gave nothing to say why
    # Of memory.
    WRONG_SCOPE = "wrong_scope"
    OUTDATED = "outdated"
    DUPLICATES = "duplicates"
    NO_SHARED_WORD = "no_shared_word"
    MISSED_DATE = "missed_date"
    PARTIAL_ANSWER = "partial_answer"
    FAR_BELOW_CUT = "far_below_cut"
    OUTRANKED = "outranked"

    @property
    def label(self) -> str:
        return _LABELS.get(self, self.value.replace("_", " "))

    def advice_for(self, subject: Subject) -> str:
        """An item that takes no aliases or examples needs the words in its own text."""
        lacks_words = self in (Cause.ALIAS_GAP, Cause.TIED_AT_ZERO, Cause.JUST_BELOW_CUT)
        if lacks_words and "alias" not in subject.edit_kinds:
            return "Add the user's words to the item's tags or text"
        if self is Cause.NOT_RETURNED and not subject.has_schemas:
            return "Check that it is stored, and the retriever's threshold"
        return _ADVICE[self]


_LABELS = {
    Cause.ALIAS_GAP: "different wording",
    Cause.CORE_CROWDING: "core tools took its place",
    Cause.TIED_AT_ZERO: "nothing matched",
    Cause.WITHHELD: "filtered out",
    Cause.AMBIGUOUS: "needs earlier turns",
    Cause.BELOW_MAX_RANK: "ranked too low",
    Cause.OUTDATED: "outdated fact won",
    Cause.DUPLICATES: "duplicates fill K",
    Cause.PARTIAL_ANSWER: "part of the answer",
    Cause.FAR_BELOW_CUT: "far below the cut",
    Cause.SIMILAR_TOOL: "similar tool won",
    Cause.JUST_BELOW_CUT: "just below the cut",
    Cause.MULTI_TOOL: "multi-tool need",
    Cause.FORBIDDEN: "forbidden one offered",
    Cause.UNKNOWN_NAME: "unknown name returned",
}
_ADVICE = {
    Cause.WRONG_SCOPE: "Send the right filters, and apply them",
    Cause.OUTDATED: "Delete or expire the old fact, or favour recent ones",
    Cause.DUPLICATES: "Merge the copies, or drop them before the cut",
    Cause.NO_SHARED_WORD: "Rank by meaning, or add the user's words to the item",
    Cause.MISSED_DATE: "Turn the query's date into a filter",
    Cause.PARTIAL_ANSWER: "Raise K, or search for each part",
    Cause.FAR_BELOW_CUT: "Rank by meaning, or store one fact in each item",
    Cause.OUTRANKED: "Rerank the top results, or raise K",
    Cause.CORE_CROWDING: "Rank score-first, or reserve fewer slots",
    Cause.ALIAS_GAP: "Add an alias or example in the user's words",
    Cause.SIMILAR_TOOL: "Add words that tell the two apart",
    Cause.TIED_AT_ZERO: "Add an alias or example in the user's words",
    Cause.WITHHELD: "Check the intent, limit or token budget",
    Cause.JUST_BELOW_CUT: "Add an example, or raise K a little",
    Cause.MULTI_TOOL: "Make them companions, or raise K",
    Cause.AMBIGUOUS: "Give the gold query its history",
    Cause.LIKELY_TYPO: "Correct spelling before retrieval",
    Cause.LABEL_PROBLEM: "Correct the gold file",
    Cause.FORBIDDEN: "Reword it, filter it out, or lower K",
    Cause.BELOW_MAX_RANK: "Add words that those above it lack",
    Cause.CALL_FAILED: "Fix the retriever, and run again",
    Cause.UNKNOWN_NAME: "Make its names match the catalog's",
    Cause.NOT_RETURNED: "Check its filters, threshold and index",
}
