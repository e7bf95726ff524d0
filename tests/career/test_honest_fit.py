"""Nobody is ranked, or advised, by words that are not true of them."""

import json
from datetime import date

import pytest

from sotu_tui.career.analysis import analyze
from sotu_tui.career.profile import consolidate, write_profile
from sotu_tui.career.transfer import ingest_resume
from tests.support.memory import memory_of, record
from tests.support.tasks import Scripted, run

TODAY = date(2026, 7, 1)
BUS_JOB = """Bus Driver

Requirements
- Valid Class B CDL
- 3+ years of commercial driving
- Pre-trip inspections
"""
WASHER = """Experience
Depot Cleaner, Lakeline Transit, 2017 - present
- Wash buses for drivers with a Class B CDL
- File the pre-trip inspections of our drivers
"""
PAYROLL_JOB = """Payroll Specialist

Requirements
- High school diploma or GED
- 4+ years of payroll experience
- A payroll system (ADP, Paychex or Gusto)
- Current CPP certification
"""
PAYROLL = """Experience
Payroll Specialist, Fernbank Foods, Feb 2021 - present
- Run payroll for 400 people in Paychex

Payroll Specialist, Otter Inns, Jan 2019 - Jan 2021

Education
GED, 2014

Certifications
CPP, valid until {until}
"""


def test_working_beside_licensed_drivers_gives_no_licence_and_no_years():
    result = analyze(WASHER, BUS_JOB, None, TODAY)
    assert [one.verdict.status for one in result.findings] == ["missing"] * 3
    assert (result.score, result.recommendation) == (0, "ignore")


def test_an_equivalent_an_alternative_and_years_over_two_jobs_are_all_met():
    result = analyze(PAYROLL.format(until="2028"), PAYROLL_JOB, None, TODAY)
    assert [one.verdict.status for one in result.findings] == ["met"] * 4
    assert (result.score, result.recommendation) == (100, "apply")


@pytest.mark.parametrize("until", ["2024", "03/2026"])
def test_an_expired_certificate_is_a_gap(until):
    result = analyze(PAYROLL.format(until=until), PAYROLL_JOB, None, TODAY)
    assert [one.requirement for one in result.missing] == ["Current CPP certification"]
    assert result.recommendation == "save_for_later"


@pytest.mark.parametrize("title", ["Opening\n", ""])
def test_stated_years_are_met_where_the_posting_names_no_occupation(title):
    job = f"{title}Requirements:\n- 3+ years of progressive payroll experience"
    assert analyze("Payroll clerk with six years in payroll.", job, None, TODAY).score == 100


def test_a_models_true_matches_survive_and_its_reversal_and_invention_do_not():
    resume = PAYROLL.format(until="2099").replace(
        "in Paychex", "in Paychex\n- Cut errors from 8 to 2 a month"
    )
    claims = [
        ("matched", "A payroll system (ADP, Paychex or Gusto)", "Run payroll for 400 people in Paychex"),
        ("matched", "High school diploma or GED", "GED, 2014"),
        ("evidence", "Cut errors from 2 to 8 a month", "Cut errors from 8 to 2 a month"),
        ("evidence", "Led the Workday rollout", "Led the Workday rollout"),
    ]
    said = [{"field": f, "text": text, "evidence_refs": ["s1"], "quote": quote} for f, text, quote in claims]
    reply = json.dumps({"claims": said, "missing_information": [], "warnings": [], "confidence": 0.9})
    result = run("match_explanation", Scripted(reply), resume_text=resume, job_text=PAYROLL_JOB)
    assert [claim.verdict for claim in result.claims] == ["supported"] * 2 + ["unsupported"] * 2


def test_tailoring_never_advises_claiming_a_colleagues_licence():
    output = run("resume_tailor", evidence_text=WASHER, job_text=BUS_JOB).output
    assert (output["keywords"], output["actions"]) == ([], [])
    assert "Valid Class B CDL" in output["gaps"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Anything but fully remote.", {"work_models": [], "exclusions": ["remote"]}),
        ("Target roles: Pastry chef", {"target_roles": ["Pastry chef"]}),
        ("I like remote teams. But please, no remote jobs.", {"work_models": []}),
    ],
)
def test_a_refusal_is_no_wish_and_a_label_no_role(text, expected):
    output = run("wishlist_builder", free_text=text).output
    assert {name: output[name] for name in expected} == expected


def test_a_notice_gives_the_roles_and_pay_of_its_table_and_its_dates():
    text = (
        "EDITAL Nº 03/2028\n\nCargo | Vagas | Vencimento\nBibliotecário | 2 | R$ 5.100,00\n\n"
        "O cargo de Vigia foi extinto.\n"
        "As inscrições ficam abertas de 3 de abril de 2028 a 2 de maio de 2028.\n"
        "Convocação para as provas: 20/05/2028\nProvas: 04/06/2028"
    )
    output = run("public_exam_extraction", text=text).output
    names = ("roles", "salary", "registration_start", "registration_end", "exam_date")
    assert [output[name] for name in names] == [
        ["Bibliotecário"],
        ["R$ 5.100,00"],
        "3 de abril de 2028",
        "2 de maio de 2028",
        "04/06/2028",
    ]


def test_the_name_under_a_title_is_the_company_and_a_heading_is_no_strength():
    posting = BUS_JOB.replace("Bus Driver\n", "Bus Driver\nLakeline Transit - Erie, PA\n")
    assert run("job_extraction", job_text=posting).output["company"] == "Lakeline Transit"
    resume = (
        "PROFESSIONAL SUMMARY\nCareful clerk.\n\n## Work History\nRan the front desk.\nI can start in May."
    )
    assert run("career_advice", input={"context": resume}).output["strengths"] == [
        "Careful clerk",
        "Ran the front desk",
    ]


def test_the_field_of_work_is_that_of_the_title_and_not_of_the_customers():
    resume = (
        "Recruiter, Staffwell, 2019 - now\n- Place nurses and pharmacists in hospitals, clinics and ICU wards"
    )
    assert run("domain_classification", text=resume).output["primary_domain"] == "human_resources"


def test_age_marriage_and_address_are_not_stored(tmp_path):
    resume = "Casado, 45 anos, dois filhos\nRua das Tulipas, 88 - Betim/MG\n\nHabilidades\nTornearia"
    assert [item.content for item in ingest_resume(memory_of(tmp_path), resume, "cv.md").added] == [
        "Tornearia"
    ]


def test_the_profile_keeps_links_and_seniority_and_drops_a_skills_label(tmp_path):
    path, saved = (
        tmp_path / "career-profile.json",
        {"links": ["https://example.org/a"], "likely_seniority": "mid"},
    )
    write_profile(path, saved)
    memory = memory_of(tmp_path, record("s", "Terraform", "skill", "Skill: Terraform"))
    merged = write_profile(path, consolidate(memory.items))
    assert {name: merged[name] for name in saved} == saved
    assert merged["technical_skills"] == ["Terraform"]


def test_a_job_saved_as_sotuhire_titles_it_is_merged(tmp_path):
    saved = record("j", "Oportunidade salva: Contador Pleno.", "opportunity", "Contador Pleno · Moinho Azul")
    memory = memory_of(tmp_path, saved)
    memory.add("opportunity", title="Contador Pleno", content="Empresa: Moinho Azul")
    assert len(memory.items) == 1
