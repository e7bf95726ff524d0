"""The closed labels that several tasks give: field of work, seniority and work model."""

import re
from collections.abc import Sequence
from functools import cache

from sotu_tui.career.text.levels import Seniority, seniorities_in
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
        docker linux computer_science computacao cybersecurity ciberseguranca helpdesk sysadmin android
        ios""",
    "data": """data dados analytics sql etl statistic* estatistic* machine_learning power_bi tableau
        dashboard* airflow spark pandas""",
    "engineering": """engineer* engenh* mechanical mecatron* autocad solidworks structural
        estrutura_metalica plc clp cad""",
    "construction": """construction construcao obra obras architect architects arquitet* mason* pedreir*
        carpent* carpint* surveyor* topograf* revit concrete concreto canteiro""",
    "trades": """electrician* eletricist* plumb* encanador* weld* soldador* soldagem mechanic mechanics
        mecanico maintenance manutencao hvac refrigeracao wiring machinist* torneiro* usinagem""",
    "manufacturing": """manufactur* factory fabrica industrial assembly_line linha_de_producao lean kaizen
        six_sigma quality_control controle_de_qualidade""",
    "health": """nurs* enferm* physician* medic* clinic* hospital hospitals hospitais hospitalar* patient*
        paciente* pharmac* farmac* dentist* dental odontolog* physiother* fisioterap* nutrition* nutric* icu
        uti saude healthcare midwi* radiolog* veterin* fonoaudiolog*""",
    "social_care": """psycholog* psicolog* social_work* assistente_social servico_social caregiver*
        cuidador* counselor* counsellor* counseling counselling""",
    "education": """teach* professor* docen* pedagog* classroom* sala_de_aula tutor* lesson* aulas pupils
        alunos didatic* alfabetiza* literacy escolar""",
    "science": """research* pesquisador* scientist* cientist* laborator* chemist* quimic* biolog*
        microbiolog* physicist* geolog* chromatograph* cromatograf*""",
    "law": """lawyer* attorney* solicitor* paralegal* legal law litigation advoga* advocacia juridic*
        direito contencioso peticoes tribunal court""",
    "finance": """accountant* accounting contab* contador* financ* audit* tax taxes fiscal tributar* payable
        receivable bookkeep* treasury tesouraria bank banking bancari* reconciliation* conciliac* ifrs""",
    "administration": """administrati* secretar* clerk* receptionist* recepcionist* office_manager
        escritorio procurement compras""",
    "human_resources": """recruit* recrut* human_resources recursos_humanos rh hr payroll folha_de_pagamento
        talent_acquisition departamento_pessoal""",
    "sales": """sales vendas vendedor* comercial retail varejo account_executive* prospect* prospec*
        cashier* merchandis* loja""",
    "customer_service": """customer_service customer_support customer_care call_center call_centre
        contact_cent* atendente* atendimento telemarketing sac""",
    "marketing": """marketing seo advertis* publicidade publicitari* copywrit* social_media redes_sociais
        campaign* campanha* branding""",
    "media": """journalis* jornalis* reporter* editorial translat* tradut* traduc* redator* broadcast*
        podcast* assessoria_de_imprensa""",
    "design": """designer* design ux figma illustrat* ilustra* photograph* fotograf* typograph* tipograf*
        animation animacao artist* music* theatre theater teatro""",
    "logistics": """logistic* warehous* armazem almoxarif* supply_chain suprimentos forklift* empilhadeira*
        freight frete* driver* motorista* inventory estoqu* shipping expedicao fleet frota""",
    "hospitality": """hotel* hoteis hospitality touris* turis* restaurant* chef cook cooks cozinh* kitchen
        waiter* waitress* garcom barista* bartender* baker* padeir* confeit* pastry housekeep* camareir*""",
    "agriculture": """agricult* agronom* farm farms farmer* farming fazenda* crop crops lavoura* livestock
        pecuari* irriga* harvest* colheita* forestry florestal""",
    "environment": """environmental ambiental sustainab* sustentab* sanitation saneamento renewable*
        renovave*""",
    "security": """police policia* firefight* bombeir* security_guard* vigilan* military militar*
        occupational_safety seguranca_do_trabalho""",
    "public_service": """civil_servant* civil_service servidor_publico servidora_publica concurso*
        prefeitura* public_policy politicas_publicas municipal*""",
}
DOMAINS = tuple(_CUES)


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


def ranked_domains(sentences: Sequence[Sentence]) -> list[tuple[str, int, Sentence]]:
    """Each field of work with its count of cues and the sentence that shows it best."""
    by_sentence = [(domain_cues(one.stated), one) for one in sentences]
    return [
        (domain, len(cues), max(by_sentence, key=lambda pair: len(pair[0].get(domain, ())))[1])
        for domain, cues in domain_cues("\n".join(one.stated for one in sentences)).items()
    ]


def add_domain(draft: Draft, sentences: Sequence[Sentence]) -> None:
    for domain, _, sentence in ranked_domains(sentences)[:1]:
        draft.add("primary_domain", domain, sentence)
