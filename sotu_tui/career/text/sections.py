"""The section of a posting that each sentence is in, told by its heading and by what its list looks like."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from sotu_tui.career.text.concepts import concepts_of
from sotu_tui.career.text.cues import (
    PERK,
    REQUIRED,
    asks_outright,
    demands,
    is_about_employer,
    is_demand,
)
from sotu_tui.career.text.headings import (
    ASKING,
    Section,
    bare_heading,
    is_emphatic,
    section_marked,
    section_named,
)
from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, levels_in
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import TextLine, is_english, plain, sentences


class Placed(NamedTuple):
    section: Section
    text: str
    line: int

    @property
    def is_listed(self) -> bool:
        """In what is, or may be, a list of requirements."""
        return self.section in (*ASKING, Section.UNSURE)

    @property
    def is_required(self) -> bool:
        return self.section not in (Section.OPTIONAL, Section.UNSURE)


_DUTY_IN_ENGLISH = re.compile(
    r"(?:you(?:'ll| will)|(?:lead|manage|own|run|build|design|develop|support|help|work|keep|maintain|prepare"
    r"|plan|provide|ensure|perform|coordinate|review|write|create|assist|handle|train|report|take|make|carry"
    r"|join|meet|set|check|conduct|collaborate|partner|oversee|respond|install|operate|inspect|monitor|drive"
    r"|teach|serve|answer|deliver)s?) "
)
_DUTY_IN_PORTUGUESE = re.compile(
    r"(?:voce (?:vai|ira)|(?!possuir|saber|conhecer|estar|dominar)\w{3,}[aei]r) "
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
_LONGEST_LIST = 30  # lines that are read to tell its kind


def placed_sentences(lines: Sequence[TextLine]) -> Iterator[Placed]:
    section, depth, opened = Section.PROSE, 0, -1
    listed: list[Section] = []  # the sections so far
    for position, line in enumerate(lines):
        following = lines[position + 1 : position + 1 + _LONGEST_LIST]
        if line.is_table_head:
            if section not in ASKING and any(bare_heading(cell) in ASKING for cell in line.cells):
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
            bare_heading(text)
            or (line.after_blank and leads_list)
            or (text.isupper() and section_named(text))
        )
        return bool(is_short and is_named and below[0].mark != line.mark)
    if bare_heading(text.rstrip(":")) and is_short:
        return True
    if not position or (names_occupation(text) and not section_named(text) and position < _LONGEST_LABEL):
        return text.endswith(":") and section_named(text) in ASKING
    is_apart = line.after_blank or line.is_bold or lines[position - 1].is_bullet or section_named(text)
    if line.depth or text.endswith(":") or (leads_list and is_short and is_apart):
        return True
    if not is_short or is_first:
        return False
    stands_out = bool(line.style) and not below[0].style and len(text.split()) > 1
    is_over_text = not below[0].after_blank or below[0].text.endswith(".") or stands_out
    is_set_apart = line.after_blank and is_over_text and not lines[position - 1].text.endswith(":")
    is_question = bool(re.match(r"\W*(?:what|who|how|why|o que|quem|como)\b|.*\?$", plain(text)))
    is_titled = (text.isupper() and len(text.split()) > 1) or is_question
    return bool((is_set_apart and (is_titled or not demands(text))) or (is_titled and section_named(text)))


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
        mark = following[0].mark  # a heading's own sign may look like another list's
        run = takewhile(
            lambda line: bool(line.cells) or (line.is_bullet and (line.mark == mark or not line.after_blank)),
            following,
        )
        return [line.text for line in run if not line.is_table_head]
    lines = [following[0], *takewhile(lambda line: not (line.after_blank or line.depth), following[1:])]
    if len(lines) == 1 and heading.style:  # a blank line after each item
        lines = list(takewhile(lambda line: not (line.style or line.text.endswith(".")), following))
    told = [sentence for line in lines or following[:1] for sentence in sentences(line.text)]
    return told if len(lines) > 1 or (len(told) > 1 and 2 * sum(map(demands, told)) > len(told)) else []


def _section_under(heading: str, items: list[str], before: list[Section], parent: Section | None) -> Section:
    """The list overrules its heading when it plainly is of another kind. A subheading keeps its `parent`."""
    named, shown = section_named(heading), _section_by_content(items, before)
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
        if not (items or bare_heading(heading) or is_emphatic(heading)) or _ASKED_BY_READER.match(
            plain(heading)
        ):
            return Section.PROSE
        if 2 * perks > len(items) and perks > asked:
            return Section.OTHER
        is_within = parent is Section.OPTIONAL and not REQUIRED.search(plain(heading))
        return Section.OPTIONAL if is_within else named
    if named in (Section.OTHER, Section.DUTIES):
        is_misnamed = shown in ASKING and not perks and 3 * asked >= len(items)
        is_misnamed &= not bare_heading(heading) or any(durations_in(item) for item in items)
        return shown if shown and is_misnamed else named
    if named is Section.ROLE and bare_heading(heading) and not items:
        return named
    if parent not in (None, Section.PROSE) and shown is not Section.OTHER:
        return parent or Section.PROSE
    return shown or Section.PROSE


def _section_by_content(items: list[str], before: list[Section]) -> Section | None:
    """A second list of demands is taken for the optional ones."""
    if not items:
        return None
    asked = sum(map(is_demand, items))
    others = sum(bool(PERK.search(plain(item))) or is_about_employer(item) for item in items)
    a_duty = _DUTY_IN_ENGLISH if is_english(" ".join(items)) else _DUTY_IN_PORTUGUESE
    duties = sum(bool(a_duty.match(plain(item))) for item in items)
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


def _in_row(line: TextLine, section: Section) -> Iterator[Placed]:
    """A table may have a column for each kind of requirement, or one that says which kind a row is."""
    if section not in (*ASKING, Section.UNSURE) and not any(
        len(c) > 1 and section_marked(c) for c in line.cells
    ):
        yield from _in_line(line, section)
        return
    worded: list[tuple[str, str]] = []
    own: list[Placed] = []
    for column, cell in zip(line.columns, line.cells, strict=False):
        kind = (
            None
            if _CRITERIA_COLUMN.match(plain(column))
            else section_marked(column.split(" ")[0]) or section_marked(column)
        )
        if _TICK.fullmatch(plain(cell)) or plain(cell) in ("no", "nao"):
            section = (kind or section) if _TICK.fullmatch(plain(cell)) else Section.OPTIONAL
        elif marked := section_marked(cell):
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
    if others and not line.is_bullet and len(opening.split()) <= _LONGEST_LABEL and bare_heading(opening):
        after = replace(line, text=line.text[len(opening) :].strip())  # "Your profile. You have..."
        yield from _in_line(after, bare_heading(opening) or section)
        return
    for sentence in (part for whole in sentences(line.text) for part in re.split(r"; (?=[^;:]+:)", whole)):
        label, _, rest = (part.strip() for part in sentence.partition(":"))
        is_label = bool(rest) and not section_marked(rest) and not rest.startswith("//")
        named = bare_heading(label) if is_label else None
        is_short = len(re.sub(r"\(.*\)", "", label).split()) <= _LONGEST_LABEL and not _has_name(label)
        if is_label and not named and is_short and section not in ASKING and section_named(label) in ASKING:
            named = section_named(label) if not is_about_employer(sentence) else None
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
