"""Whether a sentence gives something as the writer's own, or only mentions it."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from sotu_tui.career.text.claims import PersonClaim
from sotu_tui.career.text.concepts import Concept, keys_of, places_of
from sotu_tui.career.text.occupations import is_person, occupation_of
from sotu_tui.prose.statements import plain


class Mention(IntEnum):
    OTHERS = 0  # it is what somebody else has or does
    UNDONE = 1  # the writer watched it, heard of it, or means to do it
    HANDLED = 2  # they book, file, sell or clean it
    INCIDENTAL = 3  # it is the setting of something else that they do
    SLIGHT = 4  # they helped, or know a little
    PASSING = 5  # it goes with their own verb, which may or may not mean the skill
    OWN = 6  # they list it, or say that they have, do or use it


# Sentences are matched in outline: a word for one person is written P, and for several, PP.
_GAP = r"(?: [\w'/-]+)"
_THEIRS_BEFORE = re.compile(
    rf"\bPP?(?:'s?|(?:(?! and | e ){_GAP}){{0,3}},?(?: \w+)? (?:who|whose|que|cuj[oa]s?|holding)\b"
    r"| (?:doing|performing|fazendo|realizando) "
    r"|(?:(?: \w+)?, \w+)? (?:that|with|com)\b| (?:can|could|to|for|para|a) (?!\w+ing)\w+ )"
    r"|\b(?:when|while|once|after|before|whether|where|which|that|so|quando|que|enquanto|onde"
    rf"|se){_GAP}{{0,3}}"
    r" (?:PP?|they|eles|elas|deles)\b"
    rf"|\b(?:under|beside|alongside){_GAP}{{0,2}} PP? $"
    rf"|\b(?:by|pel[oa]s?){_GAP}{{0,2}} PP?\b|\b(?:their|whose|cuj[oa]s?)\b"
    rf"|^\W*(?:our|the|my|[oa]s?|noss[oa]s?|meus?|minhas?){_GAP}{{0,2}} PP?\b"
)
_THEIRS_AFTER = re.compile(
    rf"^(?:(?!,| and | e ).){{0,50}}?(?: (?:by|pel[oa]s?)| (?:that|which|que)){_GAP}{{0,2}} (?:PP?|they"
    r"|eles|elas)\b|^(?: \w+)? they\b|^.{0,30}\b(?:por outr[oa]s?|by (?:an)?others?)\b"
    r"|^[^,;]{0,40}\b(?:a cargo d|por conta d|(?:is|are|was|were) (?:outsourced|left to)|terceirizad"
    r"|go(?:es)? to)"
    rf"|^{_GAP}? (?:of the|d[oa]s) PP\b|^[^,;]{{0,40}} PP?, (?:who|que)\b"
)
# Anywhere in the rest of its clause: "the drivers for I2C and SPI that were supplied by the engineers".
_DONE_BY_THEM = re.compile(
    r"^[^;]*\b(?!used|usad|utiliz|adopt|adot|approv|aprov|prais|elogi|recogni|reconhec|request|requir|exig"
    r"|need)"
    rf"\w+(?:ed|[ai]d[oa]s?) (?:by|pel[oa]s?){_GAP}{{0,3}} PP?\b"
)
# A sentence or a cell that opens with one person's title is about the writer: "Nurse with a licence".
_OWN_TITLE = re.compile(
    r"(?:^|\| )(?:(?:registered|licensed|certified|qualified|experienced|senior) )?P(?= (?:with|com) )"
)
_DESCRIBES_THEM = re.compile(
    r"^(?:[ -](?!(?:and|e|for|to|with|of|in|para|com|d[eao]s?|a|aos?|em) )\w+){0,2} PP\b"
)
_BACK_TO_WRITER = re.compile(
    r";|\b(?:i|eu|myself)\b|(?:,| and| e) (?:\w{3,}(?:ed|ei)|led|built|wrote|ran)\b|, (?:using|usando)\b"
)
_OPENING = r"(?:^|[;:] |\bi |\beu |(?:,| and| e) )(?:also |tambem |often |only |just |have |apenas |so )?"
_HANDLES = re.compile(
    _OPENING + r"(?:(?:book|schedul|fil|order|sell|sold|ship|deliver|forward|scan|print|photocop|cop[yi]|typ"
    r"|clean|wash|dust|mop|stock|restock|stag|load|unload|carr[yi]|fetch|hand|pass|sen[dt]|mail|remind"
    r"|arrang|collect|greet|answer|pag|invoic|bill|quot|purchas|buy|bought|serv|escort|archiv|transcrib"
    r"|hir|recruit|screen|sourc|pack|unpack|bring|brought|track|verif[yi]|reorder|email|post|pin|process"
    r"|cold-call|call|relay|refer|escalat|delegat|outsourc"
    r"|rout|promot|advertis|pitch|demo|sort|stor|wrap"
    r"|log|check|renew|pay|paid|distribut|label)(?:p?(?:e|e?s|ed|ing))?"
    r"|(?:agend|marc|marqu|reserv|arquiv|encaminh|envi|entreg|vend|compr|limp|lav|imprim|digitaliz|digit"
    r"|protocol|receb|recolh|carreg|descarreg|transport|lev|sirv|serv|separ|guard|repo|fatur|cobr|avis"
    r"|recrut|embal|higieniz|distribu|confir|confer|pag|anot|abastec|oferec|divulg|repass|cham|busc|prospect"
    r"|transfer|transfir)(?:o|ei|i|ava|ia|ar|nho))\b(?! (?:de|of|out)\b)"
)
_WATCHED = re.compile(
    _OPENING + r"(?:(?:observ|watch|shadow|attend|sat in|sit in|saw|see|hear|heard|read about|tour|visit|ask)"
    r"(?:e|s|ed|ing)?|(?:observ|assist|ouv|visit|pergunt)(?:o|ei|i|ava|ia)|vi|vejo|peco|pedia)\b"
    r"|\b(?:(?:de|para) ver|ler sobre|li sobre|reading about|curio\w+|podcasts?|talks? (?:on|by|about)"
    r"|(?:brochures?|articles?|posts?|ads|copy|materias?|folhetos?) (?:on|about|sobre)"
    r"|palestras?)\b"
)
_SLIGHT = re.compile(
    _OPENING
    + r"(?:(?:help|assist|tried|dabbl)(?:e|s|ed|ing)?|(?:ajud|auxili)(?:o|ei|ava)|acompanh(?:ei|ava))\b"
    r"|\b(?:a (?:little|bit|few (?:words|phrases))|some exposure|exposure to|exposed to|limited"
    r"|occasional\w*"
    r"|(?:^|(?<=[,:] ))some(?= \w+\W*$)|rarely|once or twice|briefly|rusty|introduct\w+"
    r"|intro to|tutorials?|webinar|under supervision"
    r"|only (?:as|to|in|for)|beginners?|(?:apenas|somente|so) (?:como|para|em|n[oa])|in (?:class|school"
    r"|college)|na faculdade|coursework|hobby|at home|home ?lab|em casa"
    r"|um pouco|pouc[oa]s?|de vez em quando|as vezes|eventualmente"
    r"|raramente|uma vez|algum contato|introduc\w+"
    r"|sob supervisao|enferrujad[oa]|superficial\w*)\b"
)
_INTENDED = re.compile(
    r"\b(?:would|might|will|going to|meaning to|consider(?:ed|ing)|thinking (?:of|about)|rather than|someday"
    r"|one day|next (?:year|month|step)|roadmap|to-do|vou|irei|farei|considerei|cogit\w+"
    r"|appl(?:ied|ying) (?:for|to)|(?:registered|signed up) for|enrol\w+ in|(?:inscrit"
    r"|matriculad)[oa] (?:em|para)"
    r"|gave up|desisti|on my list|na lista|fica para|pensei em|pensando em|um dia|futuramente|no futuro"
    r"|em breve)\b"
)
_TAKEN_BACK = re.compile(
    r"\b(?:is|e|remains)(?: \w+){1,2} (?:dream|goal|ambition|sonho|meta|objetivo)\b|"
    r"(?:never|not|n't|nunca|nao)\b(?: \w+){0,3} (?:it|them|that part|myself|isso|[oa]s? \w+ei)\b"
    r"|(?:\b(?:which|que|but|though|although|so|mas|porem|embora|pois)|;)(?: [\w']+){0,3}? ?\b(?:never|not"
    r"|none|\w+n't|nunca|nao)\b|on my list|decided against|\(planned\)|sem (?:autorizacao|permissao)"
)
_HAS = re.compile(
    r"\b(?:experien\w+|skilled|proficien\w+|expert\w*|fluen\w+|knowledge|know|speak|hold|certified|licensed"
    r"|use[ds]?|using|operat(?:e|ed|ing)|conhec\w+|domin\w+|vivencia|pratica|sei|falo|tenho|possuo"
    rf"|us(?:o|ei|ando)|utiliz\w+|oper(?:o|ei)|i have)\b(?:{_GAP}{{0,3}}|.*(?:,| and| e)) $"
)
_BY_MEANS_OF = re.compile(r"\b(?:in|with|on|under|via|em|com|n[oa])(?: [\w+#.]+,?){0,3}?(?: and| e)? $")
# After one's own title: "Bookkeeper, with payroll and invoicing".
_COMES_WITH = re.compile(r"\b(?:with|com) (?:\w+(?: \w+)?(?:,| and| e) )*(?:\w+ a )?$")
_WORKS_IN = re.compile(
    _OPENING + r"(?:(?:buil[dt]|creat|develop|writ|wrote|cod|program|design|draw|drew|model|automat"
    r"|analy[sz]"
    r"|implement|administer|configur|troubleshoot|run|ran|calculat|report|quer[yi]|script|tun|chart|document"
    r"|deploy|migrat|maintain|kept|keep|prepar|produc|enter|record|updat|edit|work|mak|made|look up"
    r"|post)(?:e|s|ed|ing)?"
    r"|(?:cri|constru|desenvolv|escrev|program|desenh|model|automatiz|analis|implement|implant|migr|mant"
    r"|prepar"
    r"|elabor|mont|lanc|registr|cadastr|atualiz|edit|consult|trabalh|fac|fiz|emit|calcul|configur"
    r"|administr)(?:o|ei|i|ava|ia|enho|ive)?)\b"
)
# Between the writer's verb and a thing, these make it the setting or the topic of what they did.
_ASIDE = re.compile(
    r"\b(?:PP?|for|about|when|while|after|before|during|around|near|beside|next to|that|which|where|from|of"
    r"|to|on top of|para|sobre|quando|enquanto|depois|apos|antes|durante|que|onde|d[aeo]s?|aos?)\b"
)
_WITHIN_REACH = 50  # characters from the verb
_LONGEST_LABEL = 6  # words


def mention_of(option: Sequence[Concept], claim: PersonClaim) -> Mention:
    """How the claim speaks of those of the concepts that it has. Names say most about whose it is."""
    text = claim.affirmed
    present = [one for one in option if one.keys & claim.keys]
    places = [places_of(one, text) for one in [one for one in present if one.is_name] or present]
    asked = frozenset(key for concept in option for key in concept.keys)
    found = [max(_mention_at(span, claim, asked) for span in spans) for spans in places if spans]
    if not found:
        return Mention.PASSING
    is_doubted = min(found) in (Mention.OTHERS, Mention.UNDONE, Mention.HANDLED, Mention.SLIGHT)
    is_scattered = min(found) is Mention.INCIDENTAL and max(found) is Mention.OWN
    if min(found) is Mention.INCIDENTAL and (opening := places_of(option[0], text)[:1]):
        is_scattered |= _mention_at(opening[0], claim, asked) > Mention.SLIGHT  # "send the events to X"
    return min(found) if is_doubted else Mention.PASSING if is_scattered else max(found)


def is_about_others(text: str, start: int, end: int) -> bool:
    text = re.sub(r"(?i)(?<=driver)['’]s(?= licen)", "__", text)
    before, after = _outline(text[:start]), _outline(text[end:])
    before = _OWN_TITLE.sub("i am one", before)
    before = (
        re.sub(r"\b(?:the|our|my) P's(?= (?:\w+ )?$)", "its", before) if _WORKS_IN.match(before) else before
    )
    turn = max((found.end() for found in _BACK_TO_WRITER.finditer(before)), default=0)
    is_theirs = _THEIRS_BEFORE.search(before, turn) or _THEIRS_AFTER.match(after)
    is_told_of = re.search(r"\b(?:when|while|who|as) \w+s (?:are|were|have|do)\b", before[turn:])
    return bool(is_theirs or is_told_of or (_DONE_BY_THEM.match(after) and _is_aside(before)))


def _mention_at(span: tuple[int, int], claim: PersonClaim, asked: frozenset[str]) -> Mention:
    text, (start, end) = claim.affirmed, span
    folded = plain(text)
    is_task = claim.job is not None and claim.job.period is not None and bool(text[:start].strip())
    is_label = len(text.split()) <= _LONGEST_LABEL and not re.search(r"\b(?:i|eu)\b", folded)
    is_listed = claim.kind == "skill" or (is_label and not is_task)
    # In "Nurse with ICU experience", the nurse is the writer.
    own = len(claim.job.title) if claim.job and text.startswith(claim.job.title) else 0
    own = own if start >= own else 0
    if is_about_others(text[own:], start - own, end - own) and not (is_listed and claim.kind == "education"):
        return Mention.OTHERS
    described = _DESCRIBES_THEM.match(_outline(text[end:]))
    if described and not _opens_with(asked, text) and not _asks_about_people(asked, text[end:]):
        return Mention.OTHERS
    clause = folded[folded.rfind(";", 0, start) + 1 :].split(";")[0].strip()
    reach = len(clause) - len(folded[end:].split(";")[0].rstrip())
    hedges = (
        one for one in _SLIGHT.finditer(clause) if one.start() < reach or not re.match(",| and | e ", one[0])
    )
    turn = max((found.start() for found in _WORKS_IN.finditer(clause, 0, reach)), default=0)
    watched = [found[0] for found in _WATCHED.finditer(clause, turn, reach)]
    if any(not keys_of(verb) & asked for verb in watched) or _is_unreal(claim, start):
        return Mention.UNDONE
    is_aside = _is_aside(folded[own:start]) and not is_listed
    if any(not keys_of(found[0]) & asked for found in hedges):
        return Mention.UNDONE if is_aside and "P" in _outline(text[own:start]) else Mention.SLIGHT
    has = _HAS.search(folded, 0, start)
    if claim.kind == "skill" or (has and re.match("us|util|oper", has[0])):
        return Mention.OWN
    if _is_worked_in(text[own:], start - own):
        return Mention.OWN
    verbs = [found[0] for found in _HANDLES.finditer(folded, 0, end)]
    if verbs and not any(keys_of(verb) & asked for verb in verbs) and not _lists_own_verbs(folded[:start]):
        return Mention.HANDLED
    if (claim.job and claim.text in claim.job.title and claim.job.period) and not (has or own):
        return Mention.PASSING  # it is in a job's title, or in the name of the employer
    if (
        has
        or re.search(r"\b(?:my|meu|minha) $", folded[:start])
        or (own and _COMES_WITH.search(folded, own, start))
    ):
        return Mention.OWN
    is_among_professionals = any(
        occupation_of(word) and not keys_of(word) & asked for word in re.findall(r"[a-z]+", folded[own:])
    )
    is_means = _BY_MEANS_OF.search(folded, 0, start)
    works = [found.end() for found in _WORKS_IN.finditer(folded, 0, start)]
    is_tool = text[start].isupper() and works and (is_means or len(folded[works[-1] : start].split()) <= 1)
    is_direct = (
        is_listed
        or is_tool
        or (_opens_with(asked, text) and start < _WITHIN_REACH)
        or claim.kind == "project"
    )
    is_direct = is_direct or (claim.kind == "education" and len(text.split()) <= 2 * _LONGEST_LABEL)
    if is_direct and (is_listed or not is_among_professionals or not is_aside):
        return Mention.OWN
    return Mention.INCIDENTAL if is_aside and not (is_means and text[start].isupper()) else Mention.PASSING


def _lists_own_verbs(before: str) -> bool:
    """In "I calculate and check the taxes", handling is not all that is done."""
    return any(len(before[found.end() :].split()) <= 3 for found in _WORKS_IN.finditer(before))


def _is_worked_in(text: str, start: int) -> bool:
    """Whatever the task, "book the visits in Dentrix" shows that product. "In ICU" is only a place."""
    before = _outline(text[:start])
    is_product = re.match(r"[A-Z][a-z]", text[start:]) and re.search(
        r"\w .*\b(?:in|via|em|no|pelo) $", before
    )
    has_other_subject = re.match(r"\W*(?:the|an?|[oa]s?|uma?) ", before)
    return bool(is_product and not has_other_subject) and not re.search(
        r"\b(?:PP?|that|which|que|\w+ed in|\w+[ai]d[oa]s? (?:em|no))\b", before.partition(" ")[2]
    )


def _is_aside(before: str) -> bool:
    """True when more than a verb and its object stand between the start of the clause and the thing."""
    turns = (*_BACK_TO_WRITER.finditer(before), *_WORKS_IN.finditer(before))
    turn = max((found.end() for found in turns), default=0)
    return bool(_ASIDE.search(_outline(before[turn:].rpartition(": ")[2])))


def _is_unreal(claim: PersonClaim, start: int) -> bool:
    """As in "I considered Rust" and "There is a lathe, but I never use it"."""
    folded = plain(claim.text)
    return bool(_INTENDED.search(folded, 0, start) or _TAKEN_BACK.search(folded, start))


def _opens_with(asked: frozenset[str], text: str) -> bool:
    """True when the sentence's own verb is one of the things asked for."""
    first = re.match(r"\W*(?:(?:I|Eu|also|have) )*(\w+)", text)
    return bool(first and keys_of(first[1]) & asked)


def _asks_about_people(asked: frozenset[str], after: str) -> bool:
    return any(is_person(word) and keys_of(word) & asked for word in re.findall(r"[a-z]+", plain(after))[:3])


@lru_cache(maxsize=4096)
def _outline(text: str) -> str:
    def mark(word: re.Match[str]) -> str:
        return "P" * (1 + word[0].endswith("s")) if is_person(word[0]) and word[0] != "time" else word[0]

    return re.sub(r"[a-z_]+", mark, plain(text))
