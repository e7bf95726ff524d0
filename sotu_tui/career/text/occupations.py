"""The nouns for people and their jobs, and how near one job title is to another."""

import re
from enum import IntEnum
from functools import lru_cache

from sotu_tui.career.text.concepts import concepts_of, keys_of
from sotu_tui.prose.statements import is_english, plain

# Each group names one occupation, in English and Portuguese.
_OCCUPATIONS = """
    accountant contador contabilista cpa, actor ator, architect arquiteto, attorney lawyer solicitor barrister
    counsel advogado, auditor, baker padeiro, barber barbeiro, barista, bartender, biologist biologo,
    bookkeeper, broker corretor, butcher acougueiro, buyer purchaser comprador, caregiver carer cuidador,
    carpenter joiner carpinteiro marceneiro, cashier teller, chef cook cozinheiro, chemist quimico, cleaner
    janitor custodian housekeeper faxineiro zelador camareiro, controller, counselor counsellor, courier
    entregador motoboy, dentist dentista, designer, developer programmer dev desenvolvedor programador,
    dietitian nutritionist nutricionista, dispatcher, doctor physician surgeon medico cirurgiao, driver
    trucker motorista caminhoneiro, economist economista, editor, electrician eletricista, estimator,
    firefighter bombeiro, guard vigilante porteiro, hygienist, inspector inspetor, installer instalador,
    journalist reporter jornalista, judge juiz, librarian bibliotecario, machinist torneiro, mason bricklayer
    pedreiro, mechanic mecanico, midwife, nurse rn enfermeiro, painter pintor, paralegal, paramedic,
    pharmacist farmaceutico, photographer fotografo, physiotherapist fisioterapeuta, pilot piloto, planner,
    plumber encanador, psychologist psicologo, receptionist recepcionista, recruiter recrutador, researcher
    pesquisador, salesperson salesman seller vendedor, secretary secretario, teacher educator lecturer
    instructor professor docente educador instrutor, tester, therapist terapeuta, translator interpreter
    tradutor, veterinarian vet veterinario, waiter waitress garcom garconete, welder soldador, writer
    copywriter redator
"""
# These name a rank or a way of working, and take their line of work from the words beside them.
_GENERAL = """
    administrator administrador, advisor adviser consultant consultor, agent agente, analyst analista,
    assistant aide helper assistente auxiliar ajudante, associate, attendant atendente, clerk, coordinator
    coordenador, director diretor, engineer engenheiro, executive executivo, intern trainee apprentice
    estagiario aprendiz, lead leader lider, manager gerente gestor, officer, operator operador, representative
    rep representante, scientist cientista, specialist especialista, supervisor foreman encarregado,
    technician technologist tech tecnico tecnologo, worker
"""
_OTHER_PEOPLE = """
    people person colleague coworker staff team crew department employee hire member boss owner partner
    candidate applicant customer client patient student vendor supplier contractor professional others guy
    folks friend brother sister father mother wife husband uncle cousin amigo amiga irmao irma pai mae tio
    primo marido esposa someone pessoa pessoal colega equipe time setor departamento funcionario colaborador
    chefe socio dono responsavel candidato cliente paciente aluno fornecedor profissional profissionais
    terceiro
"""
_AGENT_ENDING = re.compile(r"\w{3}(?:er|or|ist|ian|ant|eiro|ista|ente|logo|ario)$")
_SURE_ENDING = re.compile(r"\w{3}(?:(?<![klv])ist|ician|(?<![lv])ista|ologo)$")
_TITLE_PART = re.compile(r"[,;|·•:()@]| [-–—/] |(?<=\w{3})/| (?:at|and|&|e) ")
_COMPLEMENT = re.compile(r" (?:of|for|to|in|on|with|d[aeo]s?|em|n[ao]s?|para|com) ")
_SUPPORT = frozenset({"clerk", "administrator", "attendant", "worker"})
_PEERS = (
    {
        "advisor",
        "analyst",
        "coordinator",
        "director",
        "executive",
        "lead",
        "manager",
        "officer",
        "specialist",
        "supervisor",
    },
    {"analyst", "engineer", "scientist", "specialist"},
    {"agent", "associate", "executive", "representative"},
    {"operator", "technician"},
)
_JUNIOR_ROLE = frozenset({"assistant", "intern"})


def _groups(listed: str) -> dict[str, str]:
    return {word: words[0] for words in map(str.split, listed.split(",")) for word in words}


_GENERAL_OF = _groups(_GENERAL)
_OCCUPATION_OF = _groups(_OCCUPATIONS) | _GENERAL_OF
_PEOPLE = frozenset(_OTHER_PEOPLE.split())


class Closeness(IntEnum):
    OTHER = 0
    LOOSE = 1  # it shares only a rank, as office and site managers do; or it assists that occupation
    NEAR = 2  # or not known
    SAME = 3


def _forms(word: str) -> list[str]:
    """The word, its singular and its masculine."""
    singulars = (word, word.removesuffix("s"), word.removesuffix("es"))
    return [form for one in singulars for form in (one, re.sub("a$", "o", one), re.sub("ora$", "or", one))]


@lru_cache(maxsize=8192)
def occupation_of(word: str) -> str | None:
    """`word` is in plain form."""
    forms = _forms(word)
    known = next(filter(None, map(_OCCUPATION_OF.get, forms)), None)
    return known or next((form for form in forms if _SURE_ENDING.search(form)), None)


def is_person(word: str) -> bool:
    return occupation_of(word) is not None or word in _PEOPLE or word.removesuffix("s") in _PEOPLE


def title_parts(text: str) -> list[str]:
    return [part.strip() for part in _TITLE_PART.split(re.sub(r"\([ao]s?\)", "", text)) if part.strip()]


def head_of(title: str, *, guess: bool = False) -> str | None:
    """The occupation that one title names: a "nurse recruiter" is a recruiter. `guess` goes by endings."""
    folded = _COMPLEMENT.split(plain(title))[0]
    words = re.findall(
        r"[a-z]+", re.sub(r"\b(?:software|back-?end|front-?end) engineer", "developer", folded)
    )
    words = words[::-1] if is_english(title) else words
    known = next(filter(None, map(occupation_of, words)), None)
    guessed = (form for word in words[:1] for form in _forms(word) if _AGENT_ENDING.search(form))
    return known or (next(guessed, None) if guess else None)


def is_outside(line: Closeness | None) -> bool:
    return line is not None and line < Closeness.NEAR


def is_inside(line: Closeness | None) -> bool:
    return line is not None and line >= Closeness.NEAR


def names_occupation(text: str) -> bool:
    return any(head_of(part) for part in title_parts(text))


@lru_cache(maxsize=1024)
def closeness(title: str, role: str) -> Closeness:
    """How near a job that someone held is to a posting's role."""
    wanted = titles_in(role)
    if not wanted:
        return Closeness.NEAR
    return max(
        (_compare(one, other) for one in titles_in(title) for other in wanted), default=Closeness.OTHER
    )


def titles_in(text: str) -> list[str]:
    """The parts of a line that are titles, and not the employer or the city beside them."""
    parts = title_parts(text)
    return [one for one in parts if head_of(one)] or [one for one in parts if head_of(one, guess=True)]


def _compare(title: str, role: str) -> Closeness:
    held, wanted = head_of(title, guess=True), head_of(role, guess=True)
    keys = keys_of(title)
    subjects = [one for one in concepts_of(role.lower()) if occupation_of(plain(one.word)) != wanted]
    shares_subject = any(one.keys & keys for one in subjects)
    if held == wanted and not _ranks(title) - _ranks(role):
        is_specific = wanted not in _GENERAL_OF or shares_subject or not subjects
        has_subject = any(not occupation_of(plain(one.word)) for one in concepts_of(title.lower()))
        return Closeness.SAME if is_specific else Closeness.LOOSE if has_subject else Closeness.NEAR
    if {held, wanted} == {"developer", "engineer"}:
        return Closeness.NEAR
    # An "accounting analyst" has a tie to an accountant, and a "school secretary" none to a school teacher.
    shares_word = any(one.keys & keys for one in concepts_of(role.lower()))
    if held != wanted and not (shares_word and held in _GENERAL_OF and held not in _SUPPORT):
        return Closeness.OTHER
    is_peer = any({held, wanted} <= peers for peers in _PEERS) and not _ranks(title) - _ranks(role)
    return Closeness.NEAR if is_peer and shares_subject else Closeness.LOOSE


def _ranks(title: str) -> set[str | None]:
    return {occupation_of(word) for word in re.findall(r"[a-z]+", plain(title))} & _JUNIOR_ROLE
