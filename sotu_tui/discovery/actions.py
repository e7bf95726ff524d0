"""Verbs that name one action, in everyday English, in APIs and in the shell."""

from sotu_tui.discovery.intent import is_intent_verb
from sotu_tui.search.stemming import stem
from sotu_tui.search.stopwords import word_set

# The verbs before the bar stand for each other. Those after it are read as them, but not the reverse:
# "clear" may ask to delete, and a tool that says "clear" need not delete anything.
_ACTIONS = (
    "delete remove erase destroy purge | drop discard wipe clear trash forget rm del kill",
    "create add insert | make new register generate mkdir",
    "update edit modify change patch replace set | alter amend revise adjust",
    "get read fetch retrieve show view | display describe inspect see print cat download",
    "list enumerate | show ls",
    "search find lookup | locate query grep",
    "run execute exec start launch trigger invoke |",
    "stop cancel abort terminate kill halt |",
    "send post submit |",
    "upload put |",
    "restart reboot | bounce",
    "pause suspend |",
    "resume unpause |",
    "mute silence snooze |",
    "approve accept |",
    "reject decline deny |",
    "save write store | persist",
    "copy duplicate clone | cp",
    "move rename | relocate mv",
    "undo revert rollback restore reset |",
    "navigate visit browse | open go",
    "close quit exit |",
    "watch monitor | follow",
    "calculate compute |",
    "convert transform |",
    "validate verify |",
    "buy purchase order |",
    "book reserve |",
    "enable activate |",
    "disable deactivate |",
    "merge combine |",
    "compare diff |",
    "select choose pick |",
    "click tap press |",
)


def _synonyms() -> dict[str, list[str]]:
    synonyms: dict[str, list[str]] = {}
    for action in _ACTIONS:
        mutual, one_way = (verbs.split() for verbs in action.split("|"))
        for verb in mutual + one_way:
            synonyms.setdefault(verb, []).extend(stem(other) for other in mutual if other != verb)
    return synonyms


# By the verb as a request has it, the terms that a tool may have in its place. Only that form counts:
# "changes" and "orders" are nouns.
SYNONYMS = _synonyms()
VERB_TERMS = frozenset(term for terms in SYNONYMS.values() for term in terms)
# Of them, those that hardly ever stand in the name of a thing, as "order" and "post" do.
PLAIN_VERB_TERMS = frozenset(
    map(stem, word_set("get list read fetch create add update set delete remove find search run send show"))
)


def is_verb(word: str) -> bool:
    return word in SYNONYMS or is_intent_verb(word)
