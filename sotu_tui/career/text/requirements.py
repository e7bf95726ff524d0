"""One sentence of a posting as the separate things that it asks for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sotu_tui.career.text.concepts import Concept, concepts_of
from sotu_tui.career.text.levels import (
    DEGREE_WORDS,
    PROFICIENCY_WORDS,
    UNFINISHED,
    Degree,
    Proficiency,
    levels_in,
)
from sotu_tui.career.text.vocabulary import EQUIVALENTS
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import plain, split_outside_brackets

OPTIONAL = re.compile(
    r"\b(?:desejave(?:l|is)|diferencia(?:l|is)|preferencialmente|de preferencia|opciona(?:l|is)"
    r"|bem-vind[oa]s?"
    r"|nice[- ]to[- ]have|good to have|(?:an?|um) (?:\w+ )?(?:plus|bonus|advantage|asset)"
    r"|bonus points|preferred"
    r"|preferably|ideally|desirable|optional|helpful)\b"
)
REQUIRED = re.compile(
    r"\b(?:obrigatori[oa]s?|necessari[oa]s?|imprescindive(?:l|is)|indispensave(?:l|is)|exig\w+"
    r"|requer|requisitos?|asks for"
    r"|precisa ter|deve ter|required|requires?|mandatory|must|essential|you(?:'ll| will)? need)\b"
)
_WAIVED = re.compile(
    r"\b(?:nao (?:e |sao |sera )?(?:necessari|obrigatori|precis|exig|requer|pedimos)\w*"
    r"|sem (?:necessidade|exigencia)"
    r"|sem experiencia|not (?:\w+ )?(?:required|necessary|needed|mandatory|a requirement|essential)"
    r"|no\b.{1,60}\b(?:required|necessary|needed)|(?:do not|don't|does not|doesn't) (?:need"
    r"|require)|no need)\b"
)
_CLAUSE = re.compile(
    r";|\b(?:but|mas|porem|while|sendo)\b|,? (?=preferably|ideally|preferencialmente|de preferencia)"
)
_AND = re.compile(r",(?!\d)|(?: and| e| &|\+| as well as| alem de| bem como) (?!/)(?<!\+\+ )(?<!\d\+ )")
_OR = re.compile(r"(?: |^)(?:and/or|e/ou|or|ou) (?!more|mais)| / |(?<=\w{3})/(?=\w{3})")
_ANY = re.compile(rf"{_OR.pattern}|{_AND.pattern}")
_EXAMPLES = re.compile(
    r",? \(?(?:such as|like|e\.g\.?,?|for example|tais como|como|ex\.?:|por exemplo)[ ,]|\("
)
# Terms of the job and ways to apply, which no résumé could bear out.
_CONDITION = re.compile(
    r"(?:(?:you|must|be|have|legally|ter|possuir|necessario) )*"
    r"(?:disponibilidade|residir|morar|availab\w+ (?:to|for)|(?:willing(?:ness)?|ability|able)"
    r" to (?:travel|relocate)"
    r"|(?:authori[sz](?:ed|ation)|eligib\w+|right) to work|if you (?:require|need)|interessad[oa]s"
    r"|(?:envi\w+|send) (?:\w+ )?(?:curriculo|cv|resume))"
)
_RELATED = re.compile(
    r"\b(?:related|similar\w*|equivalente?(?! (?:\w+ )?experien)|afins|correlat\w+|relacionad\w+)\b"
)
# In "an ERP (NetSuite preferred)" only the example is optional.
_PREFERRED_EXAMPLE = re.compile(
    r"\((?:(?:preferably|ideally|preferencialmente|de preferencia) [^()]+"
    r"|(?!strongly|highly)[^()]+ preferred)\)"
)
_LEAD_IN = re.compile(
    r"(?:and |e )?(?:with|com|in|em|(?:you )?know) (?!how)"
    r"|(?:(?:the|our|o|a) )?(?:ideal |successful )?(?:candidat[eoa]s?|applicants?|you|voce)(?: ideal)?"
    r"(?: will| should| must| deve)? (?:ha(?:s|ve)|brings?|tem|ter|possuir?) "
)
_LAST_PREPOSITION = re.compile(r".*\b(?:em|com|in|with|using) ")


@dataclass(frozen=True, slots=True)
class Requirement:
    text: str
    required: bool
    statement: str  # the sentence of the posting that asks for it
    line: int
    options: tuple[tuple[Concept, ...], ...]  # any one will do; none for "3 years of experience"
    years: float | None = None
    degree: Degree | None = None
    proficiency: Proficiency | None = None
    accepts_unfinished: bool = False
    accepts_related: bool = False
    field: frozenset[str] = frozenset()  # for years with no subject: the words of the work that counts

    @property
    def search_words(self) -> str:
        """A query for the memories that could meet it, in either language."""
        words = [plain(concept.word) for option in self.options for concept in option]
        others = [other for word in words for other in EQUIVALENTS.get(word, ())]
        return " ".join([self.text if self.degree is not None or not words else "", *words, *others]) + "."


def requirements_in(text: str, statement: str, line: int, required: bool) -> list[Requirement]:
    """`required` is what the section says; a clause may say otherwise, or waive the demand."""
    found: list[Requirement] = []
    if _CONDITION.match(plain(text)):
        return found
    for clause, is_required in _clauses(text, required):
        years: float | None = None
        for position, piece in enumerate(_with_their_subject(clause, _pieces(clause))):
            stated = durations_in(piece)
            degree = min(levels_in(piece, DEGREE_WORDS), default=None)
            proficiency = min(levels_in(piece, PROFICIENCY_WORDS), default=None)
            # "3 years of Python and SQL" asks 3 of each; ", knowledge of Git" starts afresh.
            is_bare = len(piece.split()) <= 2 and degree is None and proficiency is None
            years = stated[0].years if stated else years if is_bare else None
            options = _options(piece, opens_sentence=position == 0)
            if options or stated or degree is not None:
                folded = plain(piece)
                flags = bool(UNFINISHED.search(folded)), bool(_RELATED.search(folded))
                label = _without_cues(piece)
                found.append(
                    Requirement(
                        label, is_required, statement, line, options, years, degree, proficiency, *flags
                    )
                )
            if not options:
                years = None
    return found


def _clauses(text: str, required: bool) -> Iterator[tuple[str, bool]]:
    is_offered = bool(OPTIONAL.search(plain(text)))
    for clause in split_outside_brackets(text, _CLAUSE):
        for part in _by_cue(clause):
            folded = plain(part)
            if not _WAIVED.search(folded):
                is_required = required or bool(REQUIRED.search(folded))
                yield part, is_required and not OPTIONAL.search(_PREFERRED_EXAMPLE.sub("", folded))
            elif is_offered and (subject := part[: len(_WAIVED.split(folded)[0])].strip()):
                yield re.sub(r" (?:is|are)$", "", subject), False  # "Docker is not required, but is a plus"


def _by_cue(clause: str) -> list[str]:
    """Cut where a clause turns from required to optional: "Python required, Docker a plus"."""
    cues = (OPTIONAL, REQUIRED, _WAIVED)
    pieces = split_outside_brackets(clause, _AND)
    marked = [any(cue.search(plain(piece)) for cue in cues) for piece in pieces]
    in_brackets = re.search(r"\([^()]*\)", clause) and not any(
        cue.search(re.sub(r"\([^()]*\)", "", plain(clause))) for cue in cues
    )
    if any(marked) and in_brackets:  # "SQL, dbt (desejável)"
        return pieces
    groups: list[list[str]] = [[]]
    for piece, has_cue in zip(pieces, marked, strict=True):
        first_words = " ".join(plain(piece).split()[:3])
        leads = has_cue and any((match := cue.search(first_words)) and match.start() <= 2 for cue in cues)
        if leads and groups[-1]:
            groups.append([])
        groups[-1].append(piece)
        if has_cue and not leads:
            groups.append([])
    groups = [group for group in groups if group]
    return [clause] if len(groups) < 2 or sum(marked) == 0 else [_rejoin(clause, group) for group in groups]


def _rejoin(clause: str, pieces: list[str]) -> str:
    start = clause.index(pieces[0])
    return clause[start : clause.index(pieces[-1], start) + len(pieces[-1])]


def _pieces(clause: str) -> list[str]:
    """A list that ends in "or" offers a choice, and so is one requirement."""
    pieces = split_outside_brackets(clause, _AND)
    for position, piece in enumerate(pieces):
        if (example := _EXAMPLES.search(plain(piece))) and example[0].strip(", ")[0] != "(":
            return [*pieces[:position], clause[clause.index(piece) :]]
    last = max((place for place, piece in enumerate(pieces) if _offers_choice(piece)), default=None)
    if last is None:
        return pieces
    first = last
    while first and f"{pieces[first - 1]}," in clause and not _starts_afresh(pieces[first]):
        first -= 1
    return [*pieces[:first], _rejoin(clause, pieces[first : last + 1]), *pieces[last + 1 :]]


def _with_their_subject(clause: str, pieces: list[str]) -> Iterator[str]:
    """Words that ask for nothing alone go with what follows: "written and verbal communication"."""
    waiting: list[str] = []
    for piece in pieces:
        waiting.append(piece)
        if concepts_of(piece) or durations_in(piece) or levels_in(piece, DEGREE_WORDS):
            yield _rejoin(clause, waiting)
            waiting = []


def _offers_choice(piece: str) -> bool:
    return bool(re.search(r"(?:^| )(?:or|ou) (?!more|mais)", re.sub(r"\([^()]*\)", "", plain(piece))))


def _starts_afresh(piece: str) -> bool:
    opening = _OR.split(plain(piece))[0]
    return len(opening.split()) > 3 or bool(re.match(r"experien|conhecim|knowledge|vivencia", opening))


def _options(piece: str, *, opens_sentence: bool) -> tuple[tuple[Concept, ...], ...]:
    example = _EXAMPLES.search(plain(piece))
    head, listed = (piece[: example.start()], piece[example.end() :]) if example else (piece, "")
    choices = split_outside_brackets(head, _ANY)
    options = [
        concepts_of(text, opens_sentence=opens_sentence and not place) for place, text in enumerate(choices)
    ]
    examples = split_outside_brackets(listed.replace(")", ","), _ANY)
    named = [concepts_of(text, opens_sentence=False) for text in examples]
    is_aside = example and example[0] == "(" and not _PREFERRED_EXAMPLE.search(plain(piece))
    if is_aside and any(concept.is_name for option in options for concept in option):
        named = []  # "Python (pandas)" asks for Python
    essential = tuple(concept for concept in options[0] if concept.is_essential) if options else ()
    shared = essential if choices and _LAST_PREPOSITION.match(plain(choices[0])) else ()
    return tuple(tuple(dict.fromkeys((*shared, *option))) for option in (*options, *named) if option)


def _without_cues(piece: str) -> str:
    """The piece as a label: "Docker is a plus" is "Docker"."""
    cue = rf"(?:{OPTIONAL.pattern}|{REQUIRED.pattern})"
    piece = piece[lead.end() :] if (lead := _LEAD_IN.match(plain(piece))) else piece
    opening = re.match(rf"(?:(?:and|e|sera|you|um|a) )*{cue}(?: have| ter| possuir)?:? ", plain(piece))
    piece = piece[opening.end() :] if opening else piece
    if _PREFERRED_EXAMPLE.search(plain(piece)):
        return piece
    ending = re.search(rf" \(?(?:(?:is|are|would be|e|sao|sera|um|a|como) )*{cue}\)?$", plain(piece))
    return (piece[: ending.start()] if ending else piece).removeprefix("and ").removeprefix("e ").strip()
