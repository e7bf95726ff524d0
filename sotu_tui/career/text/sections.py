"""The section of a posting that each sentence is in, told by its heading and by what its list looks like."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from sotu_tui.career.text.concepts import concepts_of
from sotu_tui.career.text.cues import (
    OPTIONAL,
    PERK,
    REQUIRED,
    asks_outright,
    demands,
    is_about_employer,
    is_demand,
)
from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, levels_in
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import TextLine, plain, sentences


class Section(Enum):
    OPTIONAL = auto()
    REQUIRED = auto()
    UNSURE = auto()  # a list that may or may not be of requirements
    DUTIES = auto()
    ROLE = auto()
    OTHER = auto()
    PROSE = auto()


class Placed(NamedTuple):
    section: Section
    text: str
    line: int


ASKING = (Section.REQUIRED, Section.OPTIONAL)
# The first entry that has a word of a heading names its section.
_HEADING_WORDS = (
    (
        Section.OTHER,
        r"physical (?:demands|requirements)|work(?:ing)? (?:conditions|environment)|application requirements"
        r"|to (?:send|submit)|(?:required )?document(?:s|os|acao)(?: \w+)?|noss[oa]s diferenciais|(?:do not"
        r"|don't|won't) need|(?:do not|don't) (?:care|ask|require)|o que (?:voce )?nao (?:\w+ )?(?:precisa"
        r"|exig|pedi)\w*",
    ),
    (Section.DUTIES, r"essential (?:job )?(?:functions|duties)"),
    (
        Section.OPTIONAL,
        rf"{OPTIONAL.pattern}|nice[- ]to[- ]haves?|(?<!and )(?<!& )bonus(?! (?:and|&|e) )|plus(?:es)?"
        rf"|extra credit"
        r"|extras?|assets|advantages?|not (?:\w+ )?(?:required|essential|necessary|mandatory)|icing"
        r"|cherry|(?:great|nice|love it|better|happy|delighted) if|wish ?list|preferences?|preferencia\w*"
        r"|nao (?:e |sao )?(?:obrigatori|eliminatori)\w+|(?:legal|bacana|otimo) se|desta[cq]\w+|pontos|cereja"
        r"|nao elimina\w*|brilh\w+|top of the|impress\w*|would help|even more|ainda mais|head start|further"
        r"|pontuad\w+|sem (?:ser|carater)|none of these|classificatori\w+|titulos",
    ),
    (
        Section.REQUIRED,
        r"(?:pre-?)?requisitos?|(?:pre)?requi(?:rements?|red|sites)|qualifica\w+|must(?:[- ]haves?)?"
        r"|criteri\w+|obrigatori\w+|necessari\w+|essentials?|essencia\w+|imprescindive\w+|indispensave\w+"
        r"|exig\w+|minimums|condicoes para|track record|eliminatori\w+|non-negotiables?|mandatory|eligibility"
        r"|person specification|it takes|need|precisa\w*|preciso|look(?:ing)? for|expect|esperamos|buscamos"
        r"|procuramos|pedimos|queremos|about you|sobre voce|who you are|you(?:'ll| will| should)? (?:have"
        r"|bring|offer)|if you|se voce|voce (?:tem|traz)|pode faltar|thrive|succeed|(?:good|great"
        r"|strong) (?:fit|match)|ideal (?:candidate|person)|(?:who|quem) (?:can|should|pode)",
    ),
    (Section.PROSE, r"sobre a (?:vaga|oportunidade)|about (?:the|this) (?:role|job|position|opportunity)"),
    (
        Section.OTHER,
        r"beneficios?|benefits?|perks|oferece\w*|offers?|salari\w+|salary|remuneracao|compensation|pay"
        r"|rewards?|package|pacote(?! office)|(?:job|employment) type|commute|our side|nosso lado|in return"
        r"|vantagens|contrapartida|in it for you|you(?:'ll| will)? (?:get|receive|enjoy)|we (?:give|provide)"
        r"|encontra|ganha|recebe|sobre|about|quem somos|who we are|why|por que|empresa|company|employer"
        r"|local\w*|location|modalidade|modelo?|contrat(?:o|acao)|contract|regime|horarios?|jornada|escala"
        r"|schedule|hours|shifts?|apply|applying|applications?|candidat(?:ar|ura)\w*|etapas|process|processo"
        r"|selecao|seletivo|inscr\w+|participar|interview\w*|next steps|informacoes|equal|diversi\w+|life at"
        r"|cultur[ea]|values|valores|contact|contato|closing date|deadline|prazo",
    ),
    (
        Section.DUTIES,
        r"responsabilidades|responsibilities|atividades|atribuicoes|duties|tasks|tarefas|desafios?|missao"
        r"|you(?:'ll| will)(?: be)?(?: do\w*)?|voce (?:vai|ira|fara)(?: fazer)?|dia a dia|day[- ]to[- ]day"
        r"|typical (?:day|week)|(?:your|seu) (?:day|dia|impact)|the (?:role|job|work)|rotina"
        r"|accountabilities",
    ),
    (
        Section.REQUIRED,
        r"skills|habilidades|competenc\w+|conhecimentos|licen[cs]\w+|certifica\w+|credentials"
        r"|(?:your )?profile|perfil|(?<!our )(?<!our tech )(?<!nossa )(?:tech )?stack|tecnologias|formacao"
        r"|escolaridade|education|idiomas?|languages?|experien\w+|background",
    ),
    (
        Section.ROLE,
        r"vaga|vacancy|cargo|funcao|posicao|position|post|role|(?:job )?title|titulo|nivel|level|senioridade"
        r"|seniority",
    ),
    (Section.PROSE, r"descricao|(?:job )?description|overview|summary|resumo"),
)
_HEADINGS = [(section, re.compile(rf"\b(?:{words})(?!\w)")) for section, words in _HEADING_WORDS]
_ANY_HEADING = re.compile(
    "|".join(pattern.pattern for _, pattern in _HEADINGS)
    + r"|\b(?:key|main|core|additional|basic|technical|type|job|gente|principais|tecnic\w+|adicionais)\b"
)
_A_DUTY = re.compile(
    r"(?:you(?:'ll| will)|voce (?:vai|ira)|(?!ter|possuir|saber|conhecer|ser|estar|superior|dominar|power"
    r"|docker|master|senior|prior|clear|our|your|customer|computer|regular|familiar|four|other"
    r"|proper)\w{3,}[aei]r|(?:lead|manage|own|run|build|design|develop|support|help|work|keep|maintain"
    r"|prepare|plan|provide|ensure|perform|coordinate|review|write|create|assist|handle|train|report|take"
    r"|make|carry|join|meet|set|check|conduct|collaborate|partner|oversee|respond|install|operate|inspect"
    r"|monitor|drive|teach|serve)s?) "
)
_ASKED_BY_READER = re.compile(
    r"\W*(?:do i|will i|must i|preciso|vou precisar|e (?:preciso|necessario)) (?!de que).*\?"
)
_TICK = re.compile(r"[✓✔✅☑x•*]\W*|yes|sim")
_CRITERIA_COLUMN = re.compile(
    r"requi(?:rement|sito)|criteri|qualifica|skill|competenc|habilidade|conhecimento"
)
_LONGEST_HEADING = 12  # words
_LONGEST_LABEL = 4


def is_heading(text: str) -> bool:
    return _bare_heading(text.rstrip(":")) is not None


def placed_sentences(lines: Sequence[TextLine]) -> Iterator[Placed]:
    section, depth, opened = Section.PROSE, 0, -1
    listed: list[Section] = []  # the sections so far
    for position, line in enumerate(lines):
        following = lines[position + 1 :]
        if line.is_table_head:
            if section not in ASKING and any(_bare_heading(cell) in ASKING for cell in line.cells):
                section = Section.REQUIRED
            continue
        *told, last = sentences(line.text)
        is_first = position == opened + 1 and bool(listed)
        if _opens_section(last, lines, position, is_first=is_first) or (
            opened >= 0 and _is_like(line, lines[opened]) and not is_first
        ):
            yield from (Placed(Section.PROSE, sentence, line.number) for sentence in told)
            is_below = 0 < depth < line.depth or (not line.depth and _is_subheading(line, lines[opened]))
            section = _section_under(last, _items(following, line), listed, section if is_below else None)
            depth, opened = depth if is_below else line.depth, position
            listed.append(section)
            if _asks_too(last):
                yield Placed(Section.PROSE, last, line.number)
            continue
        if position > opened + 1 and _ends_section(section, line, lines[position - 1]):
            section = Section.PROSE
        if section is Section.PROSE and line.is_bullet and position and not lines[position - 1].is_bullet:
            section = _section_by_content(_items([line, *following], lines[position - 1]), listed) or section
            listed.append(section)
        yield from _in_row(line, section) if line.columns else _in_line(line, section)


def _named(heading: str) -> Section | None:
    folded = plain(heading)
    named = (section for section, pattern in _HEADINGS if pattern.search(re.sub(r"\(.*\)", "", folded)))
    return Section.OPTIONAL if _HEADINGS[2][1].search(folded.partition("(")[2]) else next(named, None)


def _bare_heading(text: str) -> Section | None:
    """With nothing to mark it, a heading has only a heading's words: "Docker desejável" is none."""
    rest = _ANY_HEADING.sub(" ", plain(text))
    is_about_us = re.match(r"\W*(?:about|sobre|why|por que|life at) ", plain(text))
    says_more = concepts_of(rest) or durations_in(text) or levels_in(rest, DEGREE_WORDS)
    return (
        _named(text) if len(text.split()) <= 2 * _LONGEST_LABEL and (is_about_us or not says_more) else None
    )


def _opens_section(text: str, lines: Sequence[TextLine], position: int, *, is_first: bool) -> bool:
    """`text` is the line's last sentence. `is_first` says that a heading is just above it."""
    line, below = lines[position], lines[position + 1 : position + 2]
    if line.cells or not below or text.partition(":")[2].strip():
        return bool(line.depth and position and not line.cells and not text.partition(":")[2].strip())
    leads_list = (below[0].is_bullet and below[0].mark != line.mark) or below[0].is_table_head
    is_short = (
        text == line.text and len(text.split()) <= _LONGEST_HEADING and not re.search(r"[^.][.;,]$", text)
    )
    if line.is_bullet:  # "2. Requirements", over a list or a paragraph
        is_named = (
            _bare_heading(text) or (line.after_blank and leads_list) or (text.isupper() and _named(text))
        )
        return bool(is_short and is_named and below[0].mark != line.mark)
    if _bare_heading(text.rstrip(":")) and is_short:
        return True
    if not position or (names_occupation(text) and not _named(text) and position < _LONGEST_LABEL):
        return text.endswith(":") and _named(text) in ASKING
    is_apart = line.after_blank or line.is_bold or lines[position - 1].is_bullet or _named(text)
    if line.depth or text.endswith(":") or (leads_list and is_short and is_apart):
        return True
    if not is_short or is_first:
        return False
    is_over_text = not below[0].after_blank or below[0].text.endswith(".")
    is_set_apart = line.after_blank and is_over_text and not lines[position - 1].text.endswith(":")
    is_question = bool(re.match(r"\W*(?:what|who|how|why|o que|quem|como)\b|.*\?$", plain(text)))
    is_titled = (text.isupper() and len(text.split()) > 1) or is_question
    return bool((is_set_apart and (is_titled or not demands(text))) or (is_titled and _named(text)))


def _is_like(line: TextLine, heading: TextLine) -> bool:
    is_short = len(line.text.split()) <= _LONGEST_HEADING and not (line.cells or line.text.partition(":")[2])
    is_apart = line.after_blank or line.is_bold
    return (
        is_short
        and is_apart
        and bool(line.style)
        and (line.style, line.mark) == (heading.style, heading.mark)
    )


def _is_subheading(line: TextLine, parent: TextLine) -> bool:
    is_peer = line.style is not None and line.style == parent.style
    return (
        len(line.text.split()) <= 2
        and not is_peer
        and (line.text.endswith(":") or parent.text.isupper() > line.text.isupper())
    )


def _asks_too(heading: str) -> bool:
    """As in "You need five years of welding, and these:"."""
    return bool(durations_in(heading) or levels_in(heading, DEGREE_WORDS)) and asks_outright(heading)


def _items(following: Sequence[TextLine], heading: TextLine) -> list[str]:
    """The list that these lines open: bullets, rows, a run of lines, or a paragraph of demands."""
    if not following or following[0].depth:
        return []
    if following[0].is_bullet or following[0].cells:
        run = takewhile(lambda line: line.is_bullet or bool(line.cells), following)
        return [line.text for line in run if not line.is_table_head]
    lines = [following[0], *takewhile(lambda line: not (line.after_blank or line.depth), following[1:])]
    if len(lines) == 1 and heading.style:  # a blank line after each item
        lines = list(takewhile(lambda line: not (line.style or line.text.endswith(".")), following))
    told = [sentence for line in lines or following[:1] for sentence in sentences(line.text)]
    return told if len(lines) > 1 or (len(told) > 1 and 2 * sum(map(demands, told)) > len(told)) else []


def _section_under(heading: str, items: list[str], before: list[Section], parent: Section | None) -> Section:
    """The list overrules its heading when it plainly is of another kind. A subheading keeps its `parent`."""
    named, shown = _named(heading), _section_by_content(items, before)
    if Section.REQUIRED in before and re.search(
        r"^\W*(?:if|se) |\b(?:if|se)\W*$|\b(?:if|se) (?:you|voce)|also|tambem", plain(heading)
    ):
        named = (
            Section.OPTIONAL
            if named in (None, Section.REQUIRED) and not REQUIRED.search(plain(heading))
            else named
        )
    perks, asked = sum(bool(PERK.search(plain(item))) for item in items), sum(map(is_demand, items))
    if named in ASKING:
        if not (items or _bare_heading(heading) or _is_emphatic(heading)) or _ASKED_BY_READER.match(
            plain(heading)
        ):
            return Section.PROSE
        if 2 * perks > len(items) and perks > asked:
            return Section.OTHER
        is_within = parent is Section.OPTIONAL and not REQUIRED.search(plain(heading))
        return Section.OPTIONAL if is_within else named
    if named in (Section.OTHER, Section.DUTIES):
        is_misnamed = shown in ASKING and not perks and 3 * asked >= len(items) and not _bare_heading(heading)
        return shown if shown and is_misnamed else named
    if named is Section.ROLE and _bare_heading(heading) and not items:
        return named
    if parent not in (None, Section.PROSE) and shown is not Section.OTHER:
        return parent or Section.PROSE
    return shown or Section.PROSE


def _is_emphatic(heading: str) -> bool:
    """A heading that only has a word such as "skills" or "profile" may be about anything."""
    return any(pattern.search(plain(heading)) for section, pattern in _HEADINGS[:4] if section in ASKING)


def _section_by_content(items: list[str], before: list[Section]) -> Section | None:
    """A second list of demands is taken for the optional ones."""
    if not items:
        return None
    asked = sum(map(is_demand, items))
    others = sum(bool(PERK.search(plain(item))) or is_about_employer(item) for item in items)
    duties = sum(bool(_A_DUTY.match(plain(item))) for item in items)
    if 3 * others >= len(items) and others >= asked:
        return Section.OTHER
    if 2 * duties >= len(items) and duties > asked:
        return Section.DUTIES
    if 3 * asked >= len(items):
        return Section.OPTIONAL if Section.REQUIRED in before else Section.REQUIRED
    is_next_to_demands = bool(before) and before[-1] is Section.REQUIRED and len(items) > 1
    return Section.UNSURE if is_next_to_demands else Section.DUTIES


def _ends_section(section: Section, line: TextLine, above: TextLine) -> bool:
    """A paragraph after a list is no part of it."""
    if line.is_bullet or line.cells or section is Section.PROSE:
        return False
    if section is Section.ROLE or (section is Section.OTHER and line.after_blank):
        return True
    if line.after_blank and above.text.endswith(".") and not above.is_bullet and section in ASKING:
        return not any(map(is_demand, sentences(line.text))) and len(line.text.split()) > _LONGEST_HEADING
    is_after_list = (
        above.is_bullet or bool(above.cells) or not (above.after_blank or above.text.endswith("."))
    )
    is_paragraph = line.text.endswith((".", "!", ")")) and (line.after_blank or above.is_bullet)
    return is_after_list and (is_paragraph or (line.after_blank and not demands(line.text)))


def _status(text: str) -> Section | None:
    """The section that a mark such as "Required" or "(D)" puts its item in."""
    mark = plain(text).strip(" .()")
    if (
        mark == "e"
        or REQUIRED.fullmatch(mark)
        or mark in ("must have", "must-have", "essencial", "eliminatorio")
    ):
        return Section.REQUIRED
    return Section.OPTIONAL if mark == "d" or OPTIONAL.fullmatch(mark) else None


def _in_row(line: TextLine, section: Section) -> Iterator[Placed]:
    """A table may have a column for each kind of requirement, or one that says which kind a row is."""
    if section not in (*ASKING, Section.UNSURE):
        yield from _in_line(line, section)
        return
    worded: list[tuple[str, str]] = []
    own: list[Placed] = []
    for column, cell in zip(line.columns, line.cells, strict=False):
        kind = (
            None
            if _CRITERIA_COLUMN.match(plain(column))
            else _status(column.split(" ")[0]) or _status(column)
        )
        if _TICK.fullmatch(plain(cell)) or plain(cell) in ("no", "nao"):
            section = (kind or section) if _TICK.fullmatch(plain(cell)) else Section.OPTIONAL
        elif marked := _status(cell):
            section = marked
        elif kind and concepts_of(cell):
            own += [Placed(kind, sentence, line.number) for sentence in sentences(cell)]
        elif re.search(r"[^\W\d]", cell):
            worded.append((column, cell))
    subject = next((cell for column, cell in worded if _CRITERIA_COLUMN.search(plain(column))), None)
    if own or not worded:
        yield from own
    elif len(line.cells) == 2 and len(worded) == 2 and not (subject and concepts_of(worded[1][1])):
        yield from _in_line(line, section)
    else:
        subject = subject or max((cell for _, cell in worded[:2]), key=len)
        levels = [
            cell for _, cell in worded if _is_measure(cell) and line.text.find(cell) > line.text.find(subject)
        ]
        start = line.text.find(subject)
        text = (
            line.text[start : line.text.find(levels[0]) + len(levels[0])]
            if levels and start >= 0
            else subject
        )
        yield Placed(section, text, line.number)


def _is_measure(text: str) -> bool:
    return bool(durations_in(text) or levels_in(text, PROFICIENCY_WORDS)) and not concepts_of(text)


def _in_line(line: TextLine, section: Section) -> Iterator[Placed]:
    """A label names the section of what follows it, or in a list of demands only their topic."""
    inline, (opening, *others) = section, sentences(line.text)
    if others and not line.is_bullet and len(opening.split()) <= _LONGEST_LABEL and _bare_heading(opening):
        rest = replace(line, text=line.text[len(opening) :].strip())  # "Your profile. You have..."
        yield from _in_line(rest, _bare_heading(opening) or section)
        return
    for sentence in (part for whole in sentences(line.text) for part in re.split(r"; (?=[^;:]+:)", whole)):
        label, _, rest = (part.strip() for part in sentence.partition(":"))
        is_label = bool(rest) and not _status(rest) and not rest.startswith("//")
        named = _bare_heading(label) if is_label else None
        is_short = len(re.sub(r"\(.*\)", "", label).split()) <= _LONGEST_LABEL and not _has_name(label)
        if is_label and not named and is_short and section not in ASKING and _named(label) in ASKING:
            named = _named(label) if not is_about_employer(sentence) else None
        if named in ASKING and PERK.search(plain(rest)) and not demands(rest):
            named = Section.OTHER  # "Bonus: up to 10%"
        if named is Section.REQUIRED and section is Section.OPTIONAL and not REQUIRED.search(plain(label)):
            named = section
        if (
            named
            and section in ASKING
            and named not in ASKING
            and demands(rest)
            and not PERK.search(plain(rest))
        ):
            named = section
        inline = named or (section if inline in (Section.ROLE, Section.OTHER) else inline)
        is_topic = is_label and inline in ASKING and _is_topic(label, rest)
        yield Placed(inline, rest if named or is_topic else sentence, line.number)


def _has_name(label: str) -> bool:
    return any(one.is_name for one in concepts_of(label))


def _is_topic(label: str, rest: str) -> bool:
    """True for "Databases: MySQL or Oracle", and false for "English: fluent"."""
    is_subject = (
        _has_name(label) or demands(label) or (re.match(r"\d|\w+ \d", rest) and len(rest.split()) < 4)
    )
    is_level = levels_in(rest, PROFICIENCY_WORDS) and not any(
        one.word[0].isupper() for one in concepts_of(rest)
    )
    return len(label.split()) < _LONGEST_LABEL and bool(concepts_of(rest)) and not (is_subject or is_level)
