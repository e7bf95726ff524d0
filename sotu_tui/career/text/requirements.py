"""One sentence of a posting as the separate things that it asks for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sotu_tui.career.text.concepts import Concept, concepts_of
from sotu_tui.career.text.credentials import KIND_OF_CREDENTIAL, asks_for_credential
from sotu_tui.career.text.cues import OPTIONAL, REQUIRED, asks_outright, is_demand
from sotu_tui.career.text.levels import (
    DEGREE_WORDS,
    PROFICIENCY_WORDS,
    UNFINISHED,
    Degree,
    Proficiency,
    levels_in,
)
from sotu_tui.career.text.pieces import (
    AND,
    ANY,
    CIRCUMSTANCE,
    EXAMPLES,
    INCLUDING,
    OR,
    PURPOSE,
    offers_choice,
    pieces_of,
    rejoin,
)
from sotu_tui.career.text.vocabulary import EQUIVALENTS, LANGUAGES
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import is_english, plain, split_outside_brackets

_WAIVED = re.compile(
    r"\b(?:nao (?:e |sao |sera )?(?:necessari|obrigatori|precis|exig|requer|pedimos)\w*"
    r"|sem (?:necessidade|exigencia)"
    r"|sem experiencia|not (?:\w+ )?(?:required|necessary|needed|mandatory|a requirement|essential)"
    r"|no\b.{1,60}\b(?:required|necessary|needed)|(?:do not|don't|does not|doesn't) (?:need"
    r"|require|ask|expect|have to)|(?:won't|will not) (?:need|have to)|no need|need not"
    r"|does not count|nao (?:vale"
    r"|conta)|no(?:body| one) expects|nao elimina\w*|not a condition|dispensa(?:vel|d[oa]|mos)?)\b"
)
_CLAUSE = re.compile(
    r";|\b(?:but|mas|porem|while|sendo)\b|,? (?=preferably|ideally|preferencialmente|de preferencia)"
    r"|(?<=\w) [/•|·] (?=\w+ \w+ [^/•|·]+(?:$| [/•|·] ))"
)
# Terms of the job and ways to apply, which no résumé could bear out.
_CONDITION = re.compile(
    r"(?:(?:you|applicants|candidates|must|be|have|the|legally|ter|possuir|e|necessario|preciso) )*"
    r"(?:disponibilidade|residir|morar|availab\w+ (?:to|for)|(?:willing(?:ness)?|ability|able)"
    r" to (?:travel|relocate|lift|stand|climb)"
    r"|(?:authori[sz](?:ed|ation)|eligib\w+|right) to work|if you (?:require|need)|interessad[oa]s"
    r"|(?:pass|consent to|subject to|undergo) (?:an? )?(?:[\w-]+ ){0,2}(?:background|drug)"
    r"|(?:at least |over |aged? )?\d\d(?: years)? (?:old|of age|or (?:older|over))|(?:ter )?idade minima"
    r"|maior de \d\d|(?:ser )?brasileir[oa]|(?:\w+ )?availability|reliable transport|estar (?:quite"
    r"|em dia com)|facil acesso|(?:willing(?:ness)?|able|ability) to work (?:\w+ )?(?:nights|weekends|shifts"
    r"|evenings|overtime)|(?:envi\w+|send) (?:\w+ )?(?:curriculo|cv|resume))"
)
_RELATED = re.compile(
    r"\b(?:related|similar\w*|equivalente?(?! (?:\w+ )?experien)|afins|correlat\w+|relacionad\w+"
    r"|relevant (?:field|discipline|subject)|areas? d[ae]|such as|comparable|semelhantes?)\b"
)
# In "an ERP (NetSuite preferred)" only the example is optional.
_PREFERRED_EXAMPLE = re.compile(
    r"\((?:(?:preferably|ideally|preferencialmente|de preferencia) [^()]+"
    r"|(?!strongly|highly)[^()]+ preferred)\)"
)
_LEAD_IN = re.compile(
    r"(?:and |e )?(?:with|com|in|em|de|to|are|have|if you have|(?:you )?know) (?!how)"
    r"|(?:(?:the|our|o|a) )?(?:ideal |successful )?(?:candidat[eoa]s?|applicants?|you|voce)(?: ideal)?"
    r"(?: will| should| must| deve)? (?:ha(?:s|ve)|brings?|tem|ter|possuir?) "
)
# All up to the verb that asks: "To be considered, you must also hold", "Para a vaga, é preciso ter".
_ASKING = re.compile(
    r"(?:[^()]{0,80}?\b)??(?:(?<!a )must(?![- ]haves?\b:|\W*$)|(?:you(?:'ll| will)?|applicants"
    r"|candidates?)(?: also)? (?:needs?|should)"
    r"|(?:we|role|job|position)(?: also)? (?:requires?|asks? for|expect)|(?:am|are) asking for|precisamos que"
    r"|exigimos|pedimos(?: tambem)?|exige(?:-se)?|requer|esperamos(?: \w+)? que(?: (?:a|o) \w+| voce)?"
    r"|sao (?:indispensaveis|imprescindiveis|essenciais)|(?:voce|candidat[oa]|pessoa"
    r"|profissional)(?: tambem)? (?:precisa|deve|devera|tem (?:que|de))"
    r"|(?:e|sera|sao)(?: tambem)? (?:preciso"
    r"|necessari[oa]s?|obrigatori[oa]s?|indispensavel|imprescindivel|essencial|fundamental)(?= (?!para|mas|e "
    r"|pois)))(?: (?:also|you|to|be|have|hold|possess|bring|show|know how|able|que|de|ter|possuir|saber|an?"
    r"|uma?))* "
)
# The same for what is optional: "It would be a bonus if you can", "Preference goes to those with".
_OFFERED = re.compile(
    r"(?:(?:it|it's|we|we'd|would|will|is|be|also|e|sao|ser(?:ao?|iam?)|vai|tambem|um|muito|nao"
    r"|obrigatorio|mas),? )*"
    rf"(?:{OPTIONAL.pattern})(?:[,:]? |$)(?:(?:given|if|to|for|you|you've|also|can|have|hold|had"
    rf"|those|candidates"
    rf"|applicants|anyone"
    r"|someone|who|with|an?|se|voce|a|quem|candidatos|com|tem|ter|tiver|tenha|ja|possuir|possui)(?: |$))*"
)
_IF_SO = re.compile(
    r"(?:if you(?:'ve|'re)?|se(?: voce)?|caso)(?: (?:also|have|can|tambem|ja|tiver|tenha"
    r"|possuir))* (.+), ([^,]+)"
)
_REASON = re.compile(
    r"(?<=.),? \b(?:since|because|so that|pois|porque|ja que|uma vez que|(?:would|will) (?!be )\w+ your?"
    r"|(?:al)?though|embora)\b.*|, (?:as(?! well| is | are | would )|which|so|o que)\b.*"
)
_MARKED = re.compile(
    r" ?[:|–—-] ?(?:required|mandatory|essential|preferred|desirable|optional|obrigatorio|desejavel"
    r"|diferencial)$| [(\[](?:e|d|required|essential|preferred|desirable)[)\]]$"
    r"| \((?:af?|i|[it](?: ?[,/&] ?[aiprt])+|af?(?: ?[,/&] ?[iprt])+)\)$"  # how it is assessed
)
_TURN = re.compile(
    r", (?:(?:and )?(?:because|since) [^,]+, |(?:and|so|but|which means|e|mas|por isso|entao) )"
)
_NOT_BINDING = re.compile(r", (?:sem (?:ser\w*|carater)|(?:al)?though not|embora nao(?: \w+)?) \w+,")
_SHORTEST_STORY = 4  # words
_TRADE_OF_LICENCE = re.compile(r"\w ([\w']+) (?:licen[cs]e|certificat\w+|registration)\b")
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
    is_credential: bool = False
    role: str = ""  # the posting's, which says in what line of work years count
    details: tuple[Concept, ...] = ()  # what it has to include
    is_certain: bool = True  # that the posting asks for it at all

    @property
    def has_name(self) -> bool:
        return any(one.is_name for option in self.options for one in option)

    @property
    def search_words(self) -> str:
        """A query for the memories that could meet it, in either language."""
        words = [plain(concept.word) for option in self.options for concept in option]
        others = [other for word in words for other in EQUIVALENTS.get(word, ())]
        return " ".join([self.text if self.degree is not None or not words else "", *words, *others]) + "."


def requirements_in(
    text: str, statement: str, line: int, required: bool, shorter: Mapping[str, str] | None = None
) -> list[Requirement]:
    """`required` is what the section says; a clause may say otherwise, or waive the demand.

    `shorter` has, by a requirement's text, the part of it to keep.
    """
    found: list[Requirement] = []
    for clause, is_required in asked_clauses(text, required):
        years: float | None = None
        for piece, core in pieces_of(clause):
            stated = durations_in(piece)
            degree = min(levels_in(piece, DEGREE_WORDS), default=None)
            if (
                stated
                and degree is not None
                and degree <= Degree.HIGH_SCHOOL
                and not re.search("diploma|ged|complet", plain(piece))
            ):
                degree = None  # "two years in a high school" is where they worked
            proficiency = min(levels_in(piece, PROFICIENCY_WORDS), default=None)
            # "3 years of Python and SQL" asks 3 of each; ", knowledge of Git" starts afresh.
            is_bare = len(piece.split()) <= 2 and degree is None and proficiency is None
            years = stated[0].years if stated else years if is_bare else None
            label = _without_cues(piece)
            label = (shorter or {}).get(label, label)
            head, details = _head_and_details(label, core - max(0, piece.rfind(label)))
            options = _options(head, opens_sentence=text.startswith(label))
            if languages := tuple(
                (one,) for option in options for one in option if plain(one.word) in LANGUAGES
            ):
                others = tuple(one for one in options if len(one) == 1 and one[0].is_name)  # rarer ones
                options = tuple(dict.fromkeys(languages + others)) if _is_spoken(label) else options
            elif proficiency and re.search(r"fluen|expert|nativ", plain(piece)):
                proficiency = None  # "fluent in SQL" names no level that a résumé would
            if options or stated or degree is not None:
                folded = plain(piece)
                flags = bool(UNFINISHED.search(folded)), bool(_RELATED.search(folded))
                # In "BLS and ACLS certification", both are certificates.
                is_shared = (
                    label.isupper()
                    and len(label.split()) == 1
                    and clause.startswith(label)
                    and asks_for_credential(clause)
                )
                is_credential = degree is None and (asks_for_credential(label) or is_shared)
                found.append(
                    Requirement(
                        label,
                        is_required,
                        statement,
                        line,
                        options,
                        years,
                        degree,
                        proficiency,
                        *flags,
                        is_credential,
                        details=details,
                    )
                )
            if not options:
                years = None
    return found


def asked_clauses(text: str, required: bool) -> Iterator[tuple[str, bool]]:
    """What each clause asks for, and whether that is required."""
    if not _CONDITION.match(plain(text)):
        for whole, is_required in _clauses(text, required):
            if not _CONDITION.match(plain(clause := _what_is_asked(whole))):
                yield clause, is_required


def _head_and_details(label: str, core: int) -> tuple[str, tuple[Concept, ...]]:
    """What is asked for, and what it has to include. A purpose or a circumstance is neither."""
    folded, core = plain(label), core if core > 0 else len(label)
    cuts = [found.start() for pattern in (INCLUDING, PURPOSE) if (found := pattern.search(folded))]
    cuts = [cut for cut in cuts if not KIND_OF_CREDENTIAL.fullmatch(folded[:cut])]  # a licence for what?
    cuts += [
        one.start() for one in CIRCUMSTANCE.finditer(folded) if len(concepts_of(label[: one.start()])) > 1
    ]
    end = min(
        cut
        for cut in (*cuts, core, len(label))
        if cut >= len(label) or label.count("(", 0, cut) == label.count(")", 0, cut)
    )
    rest = label[end:]
    is_more = INCLUDING.match(plain(rest)) or re.match(
        r",? (?:and|e) |, \w+(?: \w+)?(?:,| and| e) ", plain(rest)
    )
    aside = re.search(r"\(([a-z][^()]*)\)$", label[:end])
    if (
        aside
        and any(one.is_name for one in concepts_of(label[: aside.start()], opens_sentence=False))
        and re.search("minimum|at least|no minimo", plain(aside[1]))
    ):
        return label[:end], concepts_of(aside[1])
    return label[:end], concepts_of(rest, opens_sentence=False) if is_more else ()


def _is_spoken(label: str) -> bool:
    """False for "teaching English" and "French cuisine"."""
    about_use = r"leitura|escrita|conversa|fala|read|writ|speak|spoken|fluen|level|nivel|profici|para |for "
    return bool(levels_in(label, PROFICIENCY_WORDS) or re.search(about_use, plain(label)))


def _what_is_asked(clause: str) -> str:
    """Without the words that lead up to it, the reason given for it, or its mark in a table."""
    for ending in (_REASON, _MARKED):
        if (found := ending.search(plain(clause))) and clause.count("(", 0, found.start()) == clause.count(
            ")", 0, found.start()
        ):
            clause = clause[: found.start()]
    lead = _ASKING.match(plain(clause))
    is_lead = (
        lead
        and not durations_in(lead[0])
        and not levels_in(lead[0], DEGREE_WORDS)
        and not asks_for_credential(lead[0])
    )
    return clause[lead.end() :] if lead and is_lead else clause


def _clauses(text: str, required: bool) -> Iterator[tuple[str, bool]]:
    if re.search(r" [(\[](?:d|preferred|desirable)[)\]]$", plain(text)) and "," not in text:
        required = False
    if (
        (if_so := _IF_SO.fullmatch(plain(text)))
        and OPTIONAL.search(if_so[2])
        and not OPTIONAL.search(if_so[1])
    ):
        text, required = text[if_so.start(1) : if_so.end(1)], False
    text = _asking_part(text)
    if (offered := _OFFERED.match(plain(text))) and not REQUIRED.search(plain(text), offered.end()):
        text, required = text[offered.end() :], False
    is_offered = bool(OPTIONAL.search(plain(text)))
    if (reason := _REASON.search(plain(text))) and "(" not in text and not OPTIONAL.search(reason[0]):
        text = text[: reason.start()]
    if _WAIVED.search(plain(text)) and (
        aside := re.search(r",? (?:and|e|but|mas) (?:we|nos|\w+mos) ", plain(text))
    ):
        text = text if REQUIRED.search(plain(text), aside.start()) else text[: aside.start()]
    for clause in split_outside_brackets(text, _CLAUSE):
        for part in _by_cue(clause):
            folded = plain(part)
            if not _WAIVED.search(
                re.sub(r"\(.*\)", "", folded) if len(folded.partition("(")[0]) > 30 else folded
            ):
                is_required = required or bool(REQUIRED.search(folded))
                yield part, is_required and not OPTIONAL.search(_PREFERRED_EXAMPLE.sub("", folded))
            elif is_offered and (subject := part[: len(_WAIVED.split(folded)[0])].strip()):
                yield re.sub(r" (?:is|are)$", "", subject), False  # "Docker is not required, but is a plus"


def _asking_part(text: str) -> str:
    """Without a clause that only leads up to the demand, or that follows it and asks for nothing."""
    if aside := _NOT_BINDING.search(plain(text)):
        text = (
            text[: aside.start()] + text[aside.end() :]
            if not OPTIONAL.search(plain(text), aside.end())
            else text
        )
    for turn in reversed(list(_TURN.finditer(plain(text)))):
        before, after = text[: turn.start()], text[turn.end() :]
        is_story = len(before.split()) >= _SHORTEST_STORY and not (is_demand(before) or asks_outright(before))
        is_list = turn[0] in (", and ", ", e ") and "," in before
        if asks_outright(after) and is_story and not is_list:
            return after
        is_asked = asks_outright(before) and not (is_demand(after) or asks_outright(after))
        if is_asked and turn[0] in (", but ", ", mas ") and not _WAIVED.search(plain(after)):
            return before
    cause = re.match(r"(?:because|since|as|como|ja que) [^,]+, ", plain(text))
    return text[cause.end() :] if cause and asks_outright(text[cause.end() :]) else text


def _by_cue(clause: str) -> list[str]:
    """Cut where a clause turns from required to optional: "Python required, Docker a plus"."""
    cues = (OPTIONAL, REQUIRED, _WAIVED)
    folded = plain(clause)
    also = re.search(r", (?:as well as|as is|as are|as would|assim como|bem como) ", folded)
    if not (OPTIONAL.search(folded) or _WAIVED.search(folded)) or (
        also and OPTIONAL.search(folded, 0, also.start())
    ):
        return [clause]
    pieces = split_outside_brackets(clause, AND)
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
    return [clause] if len(groups) < 2 or sum(marked) == 0 else [rejoin(clause, group) for group in groups]


def _options(piece: str, *, opens_sentence: bool) -> tuple[tuple[Concept, ...], ...]:
    example = EXAMPLES.search(plain(piece))
    head, listed = (piece[: example.start()], piece[example.end() :]) if example else (piece, "")
    choices = split_outside_brackets(head, ANY if OR.search(plain(head)) else OR)
    options = [
        concepts_of(text, opens_sentence=opens_sentence and not place) for place, text in enumerate(choices)
    ]
    inside, closed, after = listed.partition(")")
    if closed and KIND_OF_CREDENTIAL.fullmatch(plain(after.strip())):  # "Hot water (G3) certificate"
        listed = inside + closed
    examples = split_outside_brackets(listed.replace(")", ","), ANY)
    named = [concepts_of(text, opens_sentence=False) for text in examples]
    is_aside = example and example[0] == "(" and not _PREFERRED_EXAMPLE.search(plain(piece))
    is_aside = is_aside and not (
        offers_choice(listed) or re.search(r"e\.g|etc|such as|\bex\b", plain(listed))
    )
    if len(options) > 1 and len(options[-1]) > 1 and not any(one.is_name for one in options[-1]):
        # In "retail or hotel management", the last word belongs to both.
        tail = options[-1][-1:] if is_english(piece) and not levels_in(piece, DEGREE_WORDS) else ()
        options = [
            (*option, *tail) if len(option) == 1 and not option[0].is_name else option for option in options
        ]
    if len(options) > 1 and (trade := _TRADE_OF_LICENCE.search(choices[-1])):
        # In "Ohio or Indiana plumber's licence", each place is only where the licence is from.
        options = [
            (*option, *concepts_of(trade[1], opens_sentence=False)) if _is_place(option) else option
            for option in options
        ]
    if is_aside and any(concept.is_name for option in options for concept in option):
        # "Python (pandas)" asks for Python, and "Life Support (BLS)" gives its other name.
        named = named if re.fullmatch(r"[A-Z]{3,6}\).*", listed) else []
    lead = _LAST_PREPOSITION.match(plain(choices[0])) if choices else None
    shared = [one for one in concepts_of(choices[0][: lead.end()]) if one.is_essential] if lead else []
    return tuple(tuple(dict.fromkeys((*shared, *option))) for option in (*options, *named) if option)


def _is_place(option: tuple[Concept, ...]) -> bool:
    return bool(option) and all(one.word.istitle() and one.word.isalpha() for one in option)


def _without_cues(piece: str) -> str:
    """The piece as a label: "Docker is a plus" is "Docker"."""
    cue = rf"(?:{OPTIONAL.pattern}|{REQUIRED.pattern})"
    piece = _what_is_asked(piece) if _ASKING.match(plain(piece)) else piece
    piece = piece[lead.end() :] if (lead := _LEAD_IN.match(plain(piece))) else piece
    opening = re.match(rf"(?:(?:and|e|sera|tambem|you|um|a) )*{cue}(?: have| ter| possuir)?:? ", plain(piece))
    piece = piece[opening.end() :] if opening else piece
    if _PREFERRED_EXAMPLE.search(plain(piece)):
        return piece
    ending = re.search(
        rf" \(?(?:(?:is|are|would be|also|strongly|highly|e|sao|sera|tambem|um|a|como) )*{cue}\)?$",
        plain(piece),
    )
    return (piece[: ending.start()] if ending else piece).removeprefix("and ").removeprefix("e ").strip()
