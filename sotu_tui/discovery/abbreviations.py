"""Short forms of what a catalog spells out: `PR` for "pull request", `repo` for "repository"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sotu_tui.search.analysis import terms
from sotu_tui.search.stemming import stem

Phrase = tuple[str, ...]  # of terms

_CLIPPED = """addr address, app application, arg argument, attr attribute, auth authentication,
    cfg configuration, cmd command, col column, config configuration, db database, dep dependency,
    dir directory, doc document, env environment, err error, img image, info information, lib library,
    msg message, ns namespace, num number, org organization, param parameter, pic picture, pkg package,
    pwd password, qty quantity, repo repository, stat statistic, svc service, txn transaction, var variable,
    vuln vulnerability, acct account, ack acknowledge, cert certificate, conn connection, cred credential,
    fn function, func function, idx index, perm permission, req request, tbl table, tmpl template,
    vol volume"""
_DEFINITION = re.compile(r"\(([A-Z]{2,5})s?\)|\b([A-Z]{2,5})s? \(")
_DEFINITION_CHARACTERS = 80


def stated_forms(descriptions: Iterable[str]) -> dict[str, Phrase]:
    """By term: programmers' usual short words, and what is defined as in "purchase order (PO)"."""
    forms: dict[str, Phrase] = {
        stem(short): (stem(full),) for short, full in map(str.split, _CLIPPED.split(","))
    }
    defined: dict[str, Counter[Phrase]] = defaultdict(Counter)
    for description in descriptions:
        if "(" in description:
            for short, phrase in _definitions(description):
                defined[stem(short)][phrase] += 1
    return forms | {short: phrases.most_common(1)[0][0] for short, phrases in defined.items()}


def _definitions(description: str) -> Iterator[tuple[str, Phrase]]:
    for found in _DEFINITION.finditer(description):
        short = (found[1] or found[2]).lower()
        if found[1]:
            words = terms(description[max(0, found.start() - _DEFINITION_CHARACTERS) : found.start()])
            words = words[-len(short) :]
        else:
            words = terms(description[found.end() : found.end() + _DEFINITION_CHARACTERS])[: len(short)]
        if "".join(term[0] for term in words) == short:
            yield short, tuple(words)
