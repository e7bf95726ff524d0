"""A résumé as facts: its jobs, projects, studies, skills and links, with or without headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from sotu_tui.career.text.concepts import concepts_of, list_items
from sotu_tui.career.text.levels import DEGREE_WORDS, levels_in, seniorities_in
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.career.text.personal import without_personal_details
from sotu_tui.prose.durations import PERIOD, period_in
from sotu_tui.prose.negation import affirmed
from sotu_tui.prose.statements import (
    TextLine,
    is_english,
    plain,
    sentences,
    text_lines,
)

_CONTACT = "contact"
_SECTIONS = {
    "preference": r"objetivos?|objectives?|goals?|interesses|interests|hobbies|preferencias"
    r"|preferences|to learn"
    r"|learning goals|a aprender|quero aprender|want to learn|plans|planos|next steps|proximos passos"
    r"|what i(?: am|'m) looking for|o que (?:busco|procuro)",
    "project": r"projetos?|projects?|publicacoes|publications|producao",
    "education": r"formacao|educacao|education|escolaridade|cursos?|courses?|certifica\w+"
    r"|licen[sc](?:es?|ure|ing)|training|credentials|estudos?|studies|documentos|documentacao|habilitac(?:ao"
    r"|oes)|school(?:ing)?|degrees?|diplomas?|titulacao|ratings|cards|tickets|registrations?|registros"
    r"|treinamentos|capacitac(?:ao|oes)",
    "experience": r"experiencias?|experiences?|employment|work history|career history|historico"
    r"|trajetoria|atuacao"
    r"|voluntariado|volunteering|estagios|internships|work|jobs|positions|career|carreira|empregos",
    "skill": r"skills?|habilidades|competencias|competencies|conhecimentos|tecnologias|technologies"
    r"|stack|tools"
    r"|ferramentas|software|systems|sistemas|linguas|idiomas|languages|linguagens|qualificacoes"
    r"|qualifications|registro|informatica",
    "portfolio": r"links?|portfolio|redes|websites?",
    "resume": r"resumo|summary|perfil|profile|sintese|sobre|about|apresentacao|premios|awards|informacoes"
    r"|information",
    _CONTACT: r"contatos?|contacts?|dados pessoais|personal details|referencias|references|endereco|address",
}
_QUALIFIER = (
    r"(?:professional|profissiona\w+|work|technical|tecnic\w+|academic\w*|personal|pessoais"
    r"|selected|relevant\w*"
    r"|key|core|other|outr[oa]s|side|soft|hard|tech|principais|complementar\w*|additional"
    r"|adicionais|volunteer|history|background|computer|it|programming|language|areas?|of|expertise"
    r"|career|de|e|and|&|me|mim|my|meus|minhas|" + "|".join(_SECTIONS.values()) + ")"
)
_HEADINGS = {
    kind: re.compile(rf"\W*(?:{_QUALIFIER} ){{0,2}}?(?:{words})(?:,? {_QUALIFIER}){{0,3}}\W*")
    for kind, words in _SECTIONS.items()
}
_PLANS = re.compile(
    r"\b(?:studying|(?<!machine )(?<!deep )learning$|to learn|goals?|plans?|wish\w*|next|future|aspirations?"
    r"|yet|estudando|aprend\w+|metas?|planos|futuro|pretens\w+|procuro|busco|quero|interesses?|interests?"
    r"|aims?|open to)\b"
)
_URL = re.compile(
    r"(?:https?://|www\.|\b(?:github|gitlab|linkedin|behance|dribbble)\.(?:com|net)/)[^\s<>()|,;]+"
)
_ON_REQUEST = re.compile(r"referenc\w+ (?:are )?(?:available|disponive|sob|mediante|(?:up)?on )")
_SKILL_LEAD = re.compile(
    r"\b(?:experien\w+|conhecimentos?|dominio|knowledge|skilled|proficient|familiar) (?:com|em|de"
    r"|with|in|of) "
)
_SKILL_TAIL = re.compile(r" (?:em|no|na|para|in|at|for|on) ")
_WORK = re.compile(
    r"\b(?:experien\w+|trabalh\w+|atu(?:ei|o|ou)|estagi\w+|worked|working|intern\w*|anos|years)\b"
)
_STUDY = re.compile(r"\b(?:cursos?|course|certifica\w+|certified|universi\w+|faculdade|college|bootcamp)\b")
_PROJECT = re.compile(r"\b(?:projetos?|projects?)\b")
_LONGEST_TITLE = 90
_LONGEST_SKILL = 7  # words


@dataclass(frozen=True, slots=True)
class ResumeFact:
    kind: str  # a kind of memory item
    title: str
    text: str  # the résumé's own words, a line for each of its lines
    line: int


def resume_facts(text: str) -> list[ResumeFact]:
    """In the order of the résumé. Personal details are left out."""
    facts: list[ResumeFact] = []
    english = is_english(text)
    for kind, lines in resume_sections(text):
        facts += [fact for line in lines for fact in _links(line)]
        lines = [
            line for line in map(_without_contact, lines) if kind == "project" or not _is_bare_link(line)
        ]
        lines = [
            line
            for line in lines
            if any(map(str.isalnum, line.text)) and not _ON_REQUEST.match(plain(line.text))
        ]
        if kind == "skill":
            facts += [fact for line in lines for fact in _skills(line.text, line.number, english)]
        elif kind is None:
            facts += [fact for line in lines for fact in _unsorted(line, english)]
        elif kind != _CONTACT:
            facts += [_entry_fact(kind, entry) for entry in _entries(lines)]
    first: dict[tuple[str, str], ResumeFact] = {}
    for fact in sorted(facts, key=lambda fact: fact.line):
        first.setdefault((fact.kind, plain(fact.text)), fact)
    return list(first.values())


def is_a_name(fact: ResumeFact) -> bool:
    """True for what reads like the name at the top of a résumé."""
    words = [
        word
        for word in re.sub(r"(?:, [A-Z]{2,5})+$", "", fact.text).rstrip(".").split()
        if word not in ("de", "da", "do", "dos", "das")
    ]
    is_short = fact.kind == "resume" and len(words) <= 5 and not seniorities_in(fact.text)
    return is_short and all(re.sub(r"['’.-]", "", word).isalpha() and word[0].isupper() for word in words)


def resume_sections(text: str) -> list[tuple[str | None, list[TextLine]]]:
    """The lines under each heading, by the kind of memory that they hold; None where no heading says."""
    sections: list[tuple[str | None, list[TextLine]]] = [(None, [])]
    section_depth = 0
    lines = text_lines(text)
    for place, line in enumerate(lines):
        current = sections[-1][0]
        label, _, rest = line.text.partition(":")
        if not rest and (run_in := re.match(r"([^\W\d][\w ]{3,30})\. (.+)", line.text)) and line.after_blank:
            label, rest = (
                run_in.groups() if _heading_kind(run_in[1]) else (label, rest)
            )  # "Languages. French"
        is_item = line.is_bullet and not (line.after_blank and not rest and _is_marked_heading(line))
        kind = None if is_item or len(label) > 60 else _heading_kind(label)
        inside_entry = current in ("experience", "project") and kind == "skill" and not line.after_blank
        if line.is_table_head and line.number > 2:
            continue
        if not kind and not is_item and _is_set_apart(line, section_depth):
            words = re.findall(r"[^\W\d]+", label)
            kind = "preference" if _PLANS.search(plain(label)) else None
            is_employer = current == "experience" and label.istitle() and not line.depth and len(words) > 1
            kind = kind or next(
                filter(None, map(_heading_kind, () if is_employer else (*words[-1:], *words))), None
            )
            # An employer's name is set apart too, but a title or dates come next.
            is_over_job = any(
                period_in(one.text, date.max) or names_occupation(one.text[:60])
                for one in lines[place + 1 : place + 3]
            )
            if (
                not kind
                and (not is_over_job or current not in (None, "experience", "project"))
                and current != "project"
            ):
                sections.append((None, []))
        if kind and not rest.strip():
            sections.append((kind, []))
            section_depth = line.depth
        elif kind and not inside_entry and not (section_depth and current in ("experience", "project")):
            first, *others = sentences(rest.strip())  # "Skills: Python, SQL"
            sections.append((kind, [TextLine(first, line.number)]))
            sections.append((current, [TextLine(other, line.number) for other in others]))
        elif 0 < line.depth <= section_depth:
            sections.append((None, []))
        else:
            sections[-1][1].append(line)
    return [(kind, lines) for kind, lines in sections if lines]


def _is_marked_heading(line: TextLine) -> bool:
    """As in "2) EDUCATION", which a list's mark opens."""
    return line.text.isupper() or (line.mark[0].isdigit() and _heading_kind(line.text) is not None)


def _is_set_apart(line: TextLine, section_depth: int) -> bool:
    """True for what looks like a heading, whatever its words."""
    is_short = re.fullmatch(r"\W*[^\W\d]+(?: (?:&|[^\W\d]+)){0,4}(?: 20\d\d| \([\w ]+\))?[:?]?\W*", line.text)
    is_marked = 0 < line.depth <= (section_depth or 2) or (line.after_blank and not line.depth)
    return (
        bool(is_short)
        and not line.text.endswith(".")
        and is_marked
        and line.number > 2
        and not names_occupation(line.text)
    )


def _heading_kind(label: str) -> str | None:
    folded = plain(label)
    matching = [kind for kind, pattern in _HEADINGS.items() if pattern.fullmatch(folded)]
    return min(matching, key=lambda kind: len(re.split(_SECTIONS[kind], folded)[0]), default=None)


def _links(line: TextLine) -> Iterator[ResumeFact]:
    for match in _URL.finditer(line.text):
        url = match[0].rstrip(".")
        yield ResumeFact(
            "portfolio", re.sub(r"^(?:https?://)?(?:www\.)?", "", url).rstrip("/"), url, line.number
        )


def _without_contact(line: TextLine) -> TextLine:
    return replace(line, text=without_personal_details(line.text).strip(" |·•,-"))


def _is_bare_link(line: TextLine) -> bool:
    links = _URL.findall(line.text)
    return bool(links) and len(re.findall(r"\w+", _URL.sub("", line.text))) <= 2 * len(links)


def _skills(text: str, number: int, english: bool) -> Iterator[ResumeFact]:
    for sentence in sentences(text):
        if affirmed(sentence, english=english) != sentence:  # a list would lose the denial
            yield ResumeFact("resume", _title(sentence), sentence, number)
            continue
        if not concepts_of(sentence):  # the header of a table
            continue
        if any(
            len(item.split()) > _LONGEST_SKILL for item in list_items(re.sub(r".*: |\(.*?\)", "", sentence))
        ):
            yield ResumeFact("resume", _title(sentence), sentence, number)  # prose, and no list
            continue
        label, _, listed = sentence.partition(": ")
        is_level = re.match(r"\d|basic|interm|avanc|advanc|fluen|nativ", plain(listed))
        is_group = not is_level and concepts_of(listed)
        if is_group and concepts_of(label) and not _heading_kind(label):  # "AWS: EC2, S3" claims AWS too
            yield ResumeFact("resume", _title(sentence), sentence, number)
        for skill in list_items(listed if is_group else sentence):
            yield ResumeFact("skill", _title(skill), skill, number)


def _unsorted(line: TextLine, english: bool) -> Iterator[ResumeFact]:
    """With no heading to go by, each sentence is sorted by its own words."""
    for sentence in sentences(line.text):
        claimed = affirmed(sentence, english=english)
        folded = plain(claimed)
        label, _, listed = sentence.partition(":")
        if listed.strip() and _heading_kind(label) == "skill":
            yield from _skills(listed.strip(), line.number, english)
            continue
        if levels_in(claimed, DEGREE_WORDS) or _STUDY.search(folded):
            kind = "education"
        elif _WORK.search(folded) or PERIOD.search(folded):
            kind = "experience"
        else:
            kind = "project" if _PROJECT.search(folded) else "resume"
        yield ResumeFact(kind, _title(sentence), sentence, line.number)
        if claimed == sentence and (lead := _SKILL_LEAD.search(folded)):
            tail = _SKILL_TAIL.search(folded, lead.end())
            named = list_items(sentence[lead.end() : tail.start() if tail else None])
            yield from (
                ResumeFact("skill", name, name, line.number) for name in named if len(name.split()) <= 3
            )


def _entries(lines: list[TextLine]) -> list[list[TextLine]]:
    """A heading line with what follows it is one entry; in a bare list, each item is one."""
    entries: list[list[TextLine]] = []
    for line in lines:
        if entries and _continues(entries[-1], line):
            entries[-1].append(line)
        else:
            entries.append([line])
    return entries


def _continues(entry: list[TextLine], line: TextLine) -> bool:
    if line.depth:
        return False
    if entry[0].depth:
        return True
    is_dated = bool(PERIOD.search(plain(line.text)))
    second_date = is_dated and any(PERIOD.search(plain(earlier.text)) for earlier in entry)
    if line.is_bullet:
        return not entry[0].is_bullet and not second_date
    if second_date or (levels_in(line.text, DEGREE_WORDS) and levels_in(entry[0].text, DEGREE_WORDS)):
        return False
    if entry[-1].is_bullet:
        return bool(re.match(r"(?:stack|tecnologias|technologies|tools|ferramentas):", plain(line.text)))
    return not line.after_blank or (len(entry) == 1 and line.text.endswith(".") and entry[0].text[-1] != ".")


def _entry_fact(kind: str, entry: list[TextLine]) -> ResumeFact:
    return ResumeFact(kind, _title(entry[0].text), "\n".join(line.text for line in entry), entry[0].number)


def _title(text: str) -> str:
    title = next(sentences(text)).rstrip(".")
    return title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
