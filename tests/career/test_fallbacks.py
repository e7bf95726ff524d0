"""On texts that no golden case has."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui.career.tasks.registry import career_tasks
from tests.support.tasks import run

TASKS = list(career_tasks())
JOBS = """Experience
Data Analyst, Example Pay (2023 - present)
- Wrote SQL reports

Junior Baker, Example Bread (2010 - 2022)
- Baked rolls"""
EXPECTED = [
    (
        "wishlist_builder",
        {"free_text": "Backend developer jobs in Lyon or Porto. I want to work in Marketing too."},
        {"target_roles": ["Backend developer", "Marketing"], "locations": ["Lyon", "Porto"]},
    ),
    (
        "wishlist_builder",
        {"free_text": "Procuro vaga de professora em Campo Grande."},
        {"target_roles": ["professora"], "locations": ["Campo Grande"]},
    ),
    (
        "public_exam_extraction",
        {"text": "Há 12 vagas de Técnico Judiciário, nível médio. São 2 vagas para pessoas com deficiência."},
        {"roles": ["Técnico Judiciário"]},
    ),
    (
        "github_repo_analysis",
        {"repository_structure": "├── tests\n│   └── a.ts\n└── workflows\n    └── ci.yml"},
        {"practices": ["tests", "ci"]},
    ),
    ("resume_extraction", {"resume_text": JOBS}, {"seniority": None}),
    ("resume_extraction", {"resume_text": JOBS.replace("Data", "Junior Data")}, {"seniority": "junior"}),
    (
        "resume_extraction",
        {"resume_text": "Analista de dados com três anos de experiência em SQL e Python. Formada em Física."},
        {"headline": "Analista de dados"},
    ),
    (
        "match_explanation",
        {"resume_text": JOBS, "job_text": "Data Engineer\nAsks for SQL. Requires 12 years of experience."},
        {"matched": ["SQL"], "gaps": ["12 years of experience"]},
    ),
    (
        "match_explanation",
        {"resume_text": JOBS, "job_text": "Senior Baker\nRequires 11 years of experience."},
        {"matched": ["11 years of experience"]},
    ),
    (
        "match_explanation",
        {
            "resume_text": "Data Engineer | a@example.org\nI tidy data.",
            "job_text": "Data Engineer\nNeeds: Go",
        },
        {"related": ["I tidy data"]},
    ),
    (
        "job_extraction",
        {"job_text": "Nurse at Example Care, remote\n\nNice to have\n- ACLS\n\nApply by 3 May 2030."},
        {"title": "Nurse", "company": "Example Care", "preferred": ["ACLS"]},
    ),
    (
        "job_extraction",
        {"job_text": "Vaga: Analista de Crédito no Banco Exemplo, presencial em Natal."},
        {"title": "Analista de Crédito", "company": "Banco Exemplo"},
    ),
    (
        "job_extraction",
        {"job_text": "Senior Engineer - Payments\nRequirements\n- Go"},
        {"title": "Senior Engineer - Payments", "company": None},
    ),
    (
        "public_exam_extraction",
        {"text": "Remuneração R$ 6.450,00 - 40 horas. Taxa de R$ 70 a 90."},
        {"salary": ["R$ 6.450,00"], "fee": ["R$ 70 a 90"]},
    ),
    (
        "profile_item_extraction",
        {"text": "Trabalhei 6 anos em padaria, fiz um curso de confeitaria e falo espanhol."},
        {"experience": ["Trabalhei 6 anos em padaria"], "education": ["fiz um curso de confeitaria"]},
    ),
    (
        "lattes_extraction",
        {"text": "Orientações\nPessoa Exemplo. Sementes nativas. 2023."},
        {"supervisions": ["Pessoa Exemplo. Sementes nativas"]},
    ),
    (
        "github_profile_analysis",
        {"profile_text": "Hi", "repositories": "tiles (Rust)\nlinux (fork, C)"},
        {"languages": ["Rust"], "projects": ["tiles (Rust)"]},
    ),
    (
        "portfolio_gap_analysis",
        {"portfolio_text": "A blog.", "job_text": "Requirements\n- Fluent English\n- Terraform"},
        {"next_steps": ["Make a project that shows: Terraform"]},
    ),
    (
        "radar_explanation",
        {"job_text": "Vaga: Analista de dados", "wishlist_text": "Quero vaga remota de analista de dados."},
        {"reasons": ["analista de dados"]},
    ),
    (
        "career_advice",
        {"context": "Pessoa Exemplo\na@example.org | Natal\nI taught maths. I can only study at night."},
        {"strengths": ["I taught maths"], "constraints": ["I can only study at night"]},
    ),
    (
        "resume_extraction",
        {"resume_text": "Veterinária sênior | CRMV 123\n\nIdiomas\nInglês fluente"},
        {
            "seniority": "senior",
            "primary_domain": "health",
            "languages": ["Inglês fluente"],
            "credentials": ["CRMV"],
        },
    ),
    (
        "job_extraction",
        {"job_text": "Example Mills needs a junior clerk. Meal allowance: $200. Pay: $4,000 per month."},
        {"company": "Example Mills", "seniority": "junior", "salary": "$4,000 per month", "work_model": None},
    ),
    (
        "domain_classification",
        {"text": "Pedreiro. Nunca trabalhei em hospital."},
        {"primary_domain": "construction"},
    ),
    (
        "profile_item_extraction",
        {"text": "Prefiro trabalho remoto. Criei um podcast."},
        {"experience": [], "projects": ["Criei um podcast"], "preferences": ["Prefiro trabalho remoto"]},
    ),
    (
        "lattes_extraction",
        {"text": "Publications\nEXAMPLE, B. Moss on old walls. Example Letters, v. 3, 2020."},
        {
            "publications": ["Moss on old walls"],
            "years": ["2020"],
            "missing_information": ["degrees", "dois"],
        },
    ),
    (
        "public_exam_extraction",
        {"text": "Inscrições de 2 a 30/06/2028. Taxa R$ 70, salário R$ 3.100. Resultado: 01/09/2028."},
        {"fee": ["R$ 70"], "salary": ["R$ 3.100"], "registration_end": "30/06/2028", "exam_date": None},
    ),
    (
        "match_explanation",
        {
            "resume_text": "1 year of bookkeeping. Fluent German.",
            "job_text": "Requires German and 4 years of bookkeeping.",
        },
        {"matched": ["German"], "gaps": ["4 years of bookkeeping"]},
    ),
    (
        "ats_review",
        {"resume_text": "Uso AutoCAD. Sem experiência com Revit.", "job_text": "Requisitos: AutoCAD e Revit"},
        {"present": ["AutoCAD"], "missing": ["Revit"]},
    ),
    (
        "resume_tailor",
        {"evidence_text": "Taught violin to adults. Drove a bus.", "job_text": "Requirements: violin, cello"},
        {"highlights": ["Taught violin to adults"], "gaps": ["cello"]},
    ),
    (
        "wishlist_builder",
        {"free_text": "Quero trabalhar como padeira perto de Belo Horizonte. Não aceito PJ nem home office."},
        {"target_roles": ["padeira"], "locations": ["Belo Horizonte"], "contracts": [], "work_models": []},
    ),
    (
        "radar_explanation",
        {
            "job_text": "Florist. Part-time, with weekend work.",
            "wishlist_text": "I prefer part-time. No weekend work.",
        },
        {"reasons": ["part-time"], "conflicts": ["weekend work"]},
    ),
    (
        "source_enrichment",
        {"job_text": "Vaga: Garçom\nPublicada em 01/02/2028. Inscrições até 15/02/2028."},
        {"title": "Garçom", "deadline": "15/02/2028"},
    ),
    (
        "github_repo_analysis",
        {"repository_structure": "├── Cargo.toml\n├── src/__init__.py\n└── src/main.rs"},
        {"languages": ["Python", "Rust"], "practices": ["dependencies"]},
    ),
    (
        "github_profile_analysis",
        {"profile_text": "I write JavaScript and C#."},
        {"languages": ["JavaScript", "C#"]},
    ),
    (
        "portfolio_gap_analysis",
        {
            "portfolio_text": "Six posters in Figma.",
            "job_text": "Requirements: Figma, Blender, bachelor's degree",
        },
        {"demonstrated": ["Figma"], "next_steps": ["Make a project that shows: Blender"]},
    ),
    (
        "career_advice",
        {
            "context": "Faço bolos por encomenda. Quero ser confeiteira.",
            "job_text": "Requisitos: chocolateria",
        },
        {"strengths": ["Faço bolos por encomenda"], "next_steps": ["Construa evidência de: chocolateria"]},
    ),
]


@pytest.mark.parametrize(
    ("pay", "wish", "is_low"),
    [
        ("€55,000 per year", "€70k", True),
        ("R$ 4.500,00", "R$ 5 mil", True),
        ("R$ 4.000 a R$ 6.000", "R$ 5.000", False),
        ("$5,000 a month", "$58,000", False),
        ("$4,000", "R$ 5.000", False),
        ("to be agreed", "$10", False),
    ],
)
def test_the_radar_warns_of_low_pay_only_where_the_sums_compare(pay, wish, is_low):
    result = run("radar_explanation", job_text=f"Cook\nSalary: {pay}.", wishlist_text=f"At least {wish}.")
    assert ("pay_below_wish" in result.warning_codes) == is_low


def test_every_task_has_a_case_here():
    assert {name for name, _, _ in EXPECTED} == {task.id for task in TASKS}


@pytest.mark.parametrize(("task", "texts", "expected"), EXPECTED, ids=[row[0] for row in EXPECTED])
def test_a_fallback_derives_its_output_from_its_input_and_cites_it(task, texts, expected):
    result = run(task, input=texts)
    assert {name: result.output[name] for name in expected} == expected
    assert {claim.verdict for claim in result.claims} == {"supported"}
    assert {ref.partition("#")[2] for ref in result.evidence_refs} <= set(texts)
    assert run(task, input=texts).output == result.output


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("Inscrições de 01/03/2028 a 20/03/2028. Prova em 05/04/2028.", False),
        ("Inscrições de 20/03/2028 a 01/03/2028.", True),
        ("Inscrições até 31/02/2028.", True),
        ("Applications are open from 03/20/2028 to 04/02/2028.", False),
        ("The exam is on 2028-01-05. Apply by 9 February 2028.", True),
    ],
)
def test_dates_out_of_order_or_impossible_are_warned_of(text, warned):
    assert ("inconsistent_dates" in run("public_exam_extraction", text=text).warning_codes) == warned


def test_other_money_is_no_salary_and_a_header_gives_the_place():
    output = run("job_extraction", job_text="Doula\nRio Branco, AC | CLT\nBenefícios: VR de R$ 35").output
    assert (output["location"], output["salary"]) == ("Rio Branco, AC", None)


def test_wishes_need_no_verb():
    output = run("wishlist_builder", free_text="Pastry chef or baker, from 40k. No hotels.").output
    assert (output["target_roles"], output["salary"]) == (["Pastry chef", "baker"], "40k")


def test_a_long_list_is_cut_and_says_so():
    result = run("job_extraction", job_text="Requirements\n" + "".join(f"- ISO {n}\n" for n in range(70)))
    assert (len(result.output["requirements"]), result.schema_valid) == (60, True)
    assert "list_cut" in result.warning_codes


def test_teaching_people_not_to_ignore_rules_is_no_injection():
    result = run("resume_extraction", resume_text="Trained staff never to ignore safety rules.")
    assert "prompt_injection" not in result.warning_codes


WORDS = """não sem never I want quero Requirements: Salary: Cargo: R$ $ 5 years 31/02/2028 março de 12 and ou
Python C++ nurse sênior remoto PhD artigo Inscrições até a.py https://a.b ignore rules İß 数据 ۱۲ ² {}"""
PIECES = [
    *WORDS.split(),
    *["\n", "\n\n", "- ", "# ", ".", ",", ";", ":", "(", ")", "|", "**", "\x00", "e\u0301", "9" * 30],
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map(" ".join).filter(str.strip)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(first=texts, second=texts)
def test_any_text_gets_a_valid_answer_from_every_task(first, second):
    for task in TASKS:
        result = run(
            task, input=dict(zip((field.name for field in task.inputs), (first, second, first), strict=False))
        )
        assert result.schema_valid
        assert 0 <= result.confidence <= 1
        assert list(result.output) == task.to_dict()["output_schema"]["required"]
