"""The closed labels that several tasks give: field of work, seniority and work model."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache

from sotu_tui.career.text.jobs import jobs_by_sentence
from sotu_tui.career.text.levels import Seniority, seniorities_in
from sotu_tui.career.text.occupations import head_of, names_occupation, occupation_of, titles_in
from sotu_tui.career.text.posting import read_posting
from sotu_tui.prose.statements import plain
from sotu_tui.runs.results import About
from sotu_tui.search.folding import fold
from sotu_tui.tasks.definition import OutputField
from sotu_tui.tasks.draft import Draft
from sotu_tui.tasks.material import Sentence
from sotu_tui.tasks.words import WORK_MODELS, work_models_in

# A cue that ends in `*` matches any word that it begins; `_` joins the words of a phrase.
_CUES = {
    "technology": """software developer* desenvolvedor* programm* programador* backend back-end frontend
        front-end fullstack devops cloud nuvem api apis python java javascript typescript react kubernetes
        docker linux computer_science computacao cybersecurity ciberseguranca helpdesk help_desk
        service_desk it_support suporte_tecnico dba database_admin* banco_de_dados sre security_operations
        sysadmin android ios""",
    "data": """data dados analytics sql etl statistic* estatistic* machine_learning power_bi tableau
        dashboard* airflow spark pandas""",
    "engineering": """engineer* engenh* mechanical mecatron* autocad solidworks structural bridge*
        estrutura_metalica plc clp cad""",
    "construction": """construction construcao obra obras architect architects arquitet* mason* pedreir*
        carpent* carpint* surveyor* topograf* crane* roofer* estimator* revit concrete concreto canteiro""",
    "trades": """electrician* eletricist* plumb* encanador* weld* soldador* soldagem mechanic mechanics
        mecanico maintenance manutencao hvac refrigeracao wiring millwright* locksmith* machinist* torneiro*
        usinagem""",
    "manufacturing": """manufactur* factory fabrica industrial assembly_line linha_de_producao lean kaizen
        six_sigma quality_control controle_de_qualidade""",
    "health": """nurs* enferm* physician* medic* clinic* hospital hospitals hospitais hospitalar* patient*
        paciente* pharmac* farmac* dentist* dental odontolog* physiother* fisioterap* nutrition* nutric* icu
        uti saude healthcare midwi* radiolog* hygienist* therapist* paramedic* emt phlebotom* sonograph*
        optometr* veterin* fonoaudiolog*""",
    "social_care": """psycholog* psicolog* social_work* assistente_social servico_social caregiver*
        cuidador* counselor* counsellor* counseling counselling""",
    "education": """teach* professor* docen* pedagog* classroom* sala_de_aula tutor* lesson* aulas pupils
        alunos didatic* instructor* instrutor* alfabetiza* literacy escolar""",
    "science": """research* pesquisador* scientist* cientist* laborator* chemist* quimic* biolog*
        microbiolog* physicist* geolog* chromatograph* cromatograf*""",
    "law": """lawyer* attorney* solicitor* paralegal* legal law litigation advoga* advocacia juridic*
        direito contencioso peticoes tribunal court""",
    "finance": """accountant* accounting contab* contador* financ* audit* tax taxes fiscal tributar* payable
        receivable bookkeep* credit credito underwrit* actuar* teller* treasury tesouraria bank banking
        bancari* reconciliation* conciliac* ifrs""",
    "administration": """administrati* secretar* clerk* receptionist* recepcionist* office_manager
        escritorio procurement compras""",
    "human_resources": """recruit* recrut* human_resources recursos_humanos rh hr payroll folha_de_pagamento
        talent_acquisition people_operations departamento_pessoal""",
    "sales": """sales vendas vendedor* comercial retail varejo account_executive* prospect* prospec*
        cashier* store merchandis* loja""",
    "customer_service": """customer_service customer_support customer_care call_center call_centre
        contact_cent* atendente* atendimento telemarketing sac""",
    "marketing": """marketing seo advertis* publicidade publicitari* midia_paga trafego_pago copywrit*
        social_media redes_sociais campaign* campanha* branding""",
    "media": """journalis* jornalis* reporter* editorial translat* tradut* traduc* redator* broadcast* radio
        podcast* assessoria_de_imprensa""",
    "design": """designer* design ux figma illustrat* ilustra* photograph* fotograf* typograph* tipograf*
        animation animacao artist* music* theatre theater teatro""",
    "logistics": """logistic* warehous* armazem almoxarif* supply_chain suprimentos forklift* empilhadeira*
        freight frete* driver* motorista* inventory estoqu* shipping expedicao fleet frota pilot piloto
        captain dispatcher* courier* entregador* cobrador*""",
    "hospitality": """hotel* hoteis hospitality touris* turis* restaurant* chef cook cooks cozinh* kitchen
        waiter* waitress* garcom barista* bartender* baker* padeir* confeit* pastry housekeep* camareir*
        governant* front_office concierge sommelier* butcher* acougu*""",
    "agriculture": """agricult* agronom* farm farms farmer* farming fazenda* crop crops lavoura* livestock
        pecuari* irriga* harvest* colheita* forestry florestal""",
    "environment": """environmental ambiental sustainab* sustentab* water_treatment sanitation saneamento
        renewable* renovave*""",
    "security": """police policia* firefight* bombeir* security_guard* vigilan* military militar*
        occupational_safety seguranca_do_trabalho""",
    "public_service": """civil_servant* civil_service servidor_publico servidora_publica concurso*
        prefeitura* public_policy politicas_publicas municipal*""",
}
DOMAINS = tuple(_CUES)
_IN_ANY_FIELD = ("administrator", "architect", "attendant", "clerk", "designer", "engineer", "scientist")


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    def pattern(cue: str) -> str:
        return cue.replace("_", " ").replace("*", r"\w*")

    return {
        domain: re.compile(rf"\b(?:{'|'.join(map(pattern, cues.split()))})\b")
        for domain, cues in _CUES.items()
    }


def domain_cues(text: str) -> dict[str, list[str]]:
    """The folded words that point to each domain; best supported first, and earliest among equals."""
    folded = fold(text)
    found = {domain: list(pattern.finditer(folded)) for domain, pattern in _patterns().items()}
    cues = {domain: list(dict.fromkeys(hit[0] for hit in hits)) for domain, hits in found.items() if hits}
    return dict(sorted(cues.items(), key=lambda entry: (-len(entry[1]), found[entry[0]][0].start())))


def domains_in(text: str) -> list[str]:
    return list(domain_cues(text))


def domain_field(about: About, name: str = "primary_domain", *, many: bool = False) -> OutputField:
    # A model may know an occupation that the cues do not, so only a contradiction strikes the label.
    return OutputField(
        name, "A field of work.", "label", about, many, DOMAINS, lambda t: domains_in(t) or DOMAINS
    )


def seniority_field(about: About) -> OutputField:
    def stated(text: str) -> list[str]:
        return [level.label for level in seniorities_in(text)]

    choices = tuple(level.label for level in Seniority)
    return OutputField("seniority", "The seniority that is stated.", "label", about, False, choices, stated)


def work_model_field(about: About, name: str = "work_model", *, many: bool = False) -> OutputField:
    return OutputField(
        name, "Where the work is done.", "label", about, many, tuple(WORK_MODELS), work_models_in
    )


def ranked_domains(draft: Draft, sentences: Sequence[Sentence]) -> list[tuple[str, int, Sentence]]:
    """Each field of work with its count of cues and the sentence that shows it best.

    The title's field comes first, since a recruiter's résumé is full of the words of those recruited.
    """
    by_sentence = [(domain_cues(one.stated), one) for one in sentences]
    ranked = [
        (domain, len(cues), max(by_sentence, key=lambda pair: len(pair[0].get(domain, ())))[1])
        for domain, cues in domain_cues("\n".join(one.stated for one in sentences)).items()
    ]
    titled = _domains_of_title(draft.material.text(draft.inputs[0]), draft.material.today) if ranked else []
    first = next((one for one in ranked if one[0] in titled), None)
    return sorted(ranked, key=lambda one: one is not first)


def _domains_of_title(text: str, today: date) -> list[str]:
    """Of a résumé's latest job, or else of a posting's role. An occupation outweighs the words beside it."""
    jobs = [job for job in jobs_by_sentence(text, today).values() if names_occupation(job.title)]
    latest = max(jobs, key=lambda job: job.period.end if job.period else 0, default=None)
    titles = titles_in(latest.title if latest and latest.period else read_posting(text).role)[:1]
    for title in filter(names_occupation, titles):
        own = [word for word in re.findall(r"[a-z]+", plain(title)) if occupation_of(word) == head_of(title)]
        return (domains_in(" ".join(own)) if head_of(title) not in _IN_ANY_FIELD else []) or domains_in(title)
    return []


def add_domain(draft: Draft, sentences: Sequence[Sentence]) -> None:
    for domain, _, sentence in ranked_domains(draft, sentences)[:1]:
        draft.add("primary_domain", domain, sentence)
