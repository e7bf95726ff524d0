"""The fallback for an academic CV, such as one copied from the Lattes platform."""

import re
from dataclasses import replace

from sotu_tui.career.fallbacks.labels import add_domain
from sotu_tui.career.fallbacks.patterns import YEAR
from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in
from sotu_tui.prose.statements import TextLine, plain, sentences, text_lines
from sotu_tui.tasks.draft import Draft
from sotu_tui.tasks.material import Sentence

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s,;]*\w")
# In order of precedence: a supervised master's thesis is no degree of one's own.
_CUES = {
    "supervisions": r"orientac\w+|orient(?:ei|ou|o)|supervis(?:ed|ion|ions|ing)|advised|advising"
    r"|(?:doctoral|graduate|phd|research) students",
    "awards": r"premios?|premiad[oa]|awards?|awarded|honou?rs|prizes?|mencao honrosa",
    "publications": r"artigos?|publica\w+|publiquei|livros?|capitulos?|periodicos"
    r"|producao bibliografica|producoes"
    r"|papers?|published|articles?|journal|proceedings|chapters?|books?|writings?",
    "projects": r"projetos?|projects?|grants?|funded|funding",
    "degrees": r"formacao|titulacao|education|qualifications|degrees|pos-?doutorado|postdoc\w*",
}
_PATTERNS = {field: re.compile(rf"\b(?:{words})\b") for field, words in _CUES.items()}
_OTHER_HEADING = re.compile(
    r"(?:atuacao|idiomas|areas|endereco|eventos|bancas|participacao|identificacao|languages|employment)\b"
)
# "Degree. Institution." and "Student. Title of the work."
_TOLD_IN_TWO = ("degrees", "supervisions")
_AUTHORS = re.compile(r"\(\d{4}\)\.$|^(?:(?:(?:and|&|e) )?[\w' -]+,(?: ?[A-Z]\.)+[,;]? ?)+$")
# Work that is unpublished, or someone else's.
_NOT_COUNTED = re.compile(
    r"submetid|submitted|under review|in preparation|complementar|bancas?\b|short courses"
)
# A line that only adds to the entry beside it.
_DETAIL = re.compile(
    r"(?:(?:co)?orientadora?|advis[eo]r|supervisor|situacao|natureza|titulo|integrantes|descricao|status"
    r"|palavras-chave|bolsista \w+\S*) ?:|\d{4}(?: ?[-–] ?\w+)?$|iniciacao cientifica$"
    r"|(?:\d{4} )?(?:jurad[oa]|membro d|avaliador|judge|juror|examiner)"
)
_LONGEST_HEADING_WORDS = 8
_SHORTEST_ENTRY_WORDS = 2


def extract_academic_cv(draft: Draft) -> None:
    [source] = draft.inputs
    section = None
    publications, follows_list = 0, False
    lines = _entries(text_lines(draft.material.text(source)))
    has_headings = (
        sum(not re.search(r"\d|\.$", one.text) and bool(_field_named(one.text[:30])) for one in lines) > 2
    )
    for line in lines:
        is_heading = len(line.text.split()) <= _LONGEST_HEADING_WORDS and not re.search(r"\d|\.$", line.text)
        opening = " ".join(line.text.split()[:2])
        if is_heading and not line.is_bullet and (line.depth or not levels_in(opening, DEGREE_WORDS)):
            named = None if _NOT_COUNTED.search(plain(line.text)) else _field_named(opening)
            if (
                named
                or line.depth
                or _OTHER_HEADING.match(plain(opening))
                or _NOT_COUNTED.search(plain(line.text))
            ):
                section = named
                continue
        is_aside = not section or (follows_list and line.after_blank and not line.is_bullet)
        follows_list = line.is_bullet
        if _DETAIL.match(plain(line.text)) or (has_headings and is_aside and section != "degrees"):
            continue
        pieces = list(filter(None, (draft.locate(text, source) for text in sentences(line.text))))
        if section == "publications" and len(pieces) > 1 and _AUTHORS.search(pieces[0].text):
            pieces = [one for one in pieces if not _AUTHORS.search(one.text)]
        if section in _TOLD_IN_TWO and len(pieces) > 1:
            pieces = [replace(pieces[0], text=f"{pieces[0].text} {pieces[1].text}")]
        for sentence in pieces:
            field = _add_entry(draft, section, sentence)
            publications += field == "publications"
            if field and section:
                break  # the rest of a reference is its venue, volume and pages
    draft.add_matches("dois", _DOI, draft.sentences)
    draft.add_matches("years", YEAR, draft.sentences)
    add_domain(draft, draft.sentences)
    if publications > sum(bool(_DOI.search(one.text)) for one in draft.sentences):
        draft.warn("missing_doi")
    if not publications:
        draft.found("dois")


def _entries(lines: list[TextLine]) -> list[TextLine]:
    """The lines of one reference, up to its year, are one entry."""
    entries: list[TextLine] = []
    for line in lines:
        is_open = entries and entries[-1].is_bullet and not YEAR.search(entries[-1].text)
        if is_open and not (line.is_bullet or line.after_blank):
            entries[-1] = replace(entries[-1], text=f"{entries[-1].text} {line.text}")
        else:
            entries.append(line)
    return entries


def _add_entry(draft: Draft, section: str | None, sentence: Sentence) -> str | None:
    field = section or _field_named(sentence.stated)
    if field in (None, "degrees"):
        is_degree = levels_in(sentence.stated, DEGREE_WORDS) or _PATTERNS["degrees"].search(
            plain(sentence.stated)
        )
        field = "degrees" if is_degree else None
    # A reference is cut at its full stops, which leaves its authors and its DOI as pieces of their own.
    is_piece = sentence.text.isupper() or plain(sentence.text).startswith("doi")
    is_piece = is_piece or sentence.is_wish or not re.search(r"[^\W\d]{4}", sentence.text)
    if field is None or is_piece or len(sentence.stated.split()) < _SHORTEST_ENTRY_WORDS:
        return None
    draft.add(field, sentence.text, sentence)
    return field


def _field_named(text: str) -> str | None:
    return next((field for field, pattern in _PATTERNS.items() if pattern.search(plain(text))), None)
