from datetime import date

import pytest

from sotu_tui.career.analysis import analyze
from sotu_tui.career.text.posting import read_posting
from sotu_tui.career.text.resume import resume_facts

TODAY = date(2026, 7, 1)
WELDER = "Experience\nWelder, Ironside Ltd, 2018 - present\n"
CLERK = "Experience\nOffice Clerk, Ironside Welding, 2018 - present\n"


def analysed(requirements, resume):
    return analyze(resume, f"Pipe Welder\nRequirements:\n- {requirements}", None, TODAY)


@pytest.mark.parametrize(
    ("requirement", "resume", "status"),
    [
        ("Crane operator license", "Licenses\nCrane operator license, valid until May 2027", "met"),
        ("Crane operator license", "Licenses\nCrane operator license, valid until May 2026", "missing"),
        ("Crane operator license", "Licenses\nCrane operator license (suspended)", "missing"),
        (
            "Crane operator license",
            WELDER + "- Signal to colleagues with a crane operator license",
            "missing",
        ),
        (
            "Current CPR",
            "Licenses\n| Name | By | Expires |\n|-|-|-|\n| CPR | Red Cross | 01/2024 |",
            "missing",
        ),
        ("CNH categoria B", "Cursos\nCNH categoria D", "met"),
        ("CNH categoria D", "Cursos\nCNH categoria B", "missing"),
        ("5 years of experience", WELDER, "met"),
        ("5 years of experience", CLERK, "missing"),
        ("5 years of welding", CLERK, "missing"),
        ("Plasma cutting", WELDER + "- Plasma cutting of flanges", "met"),
        ("Plasma cutting", WELDER + "- Observed plasma cutting", "to_check"),
        ("Plasma cutting", CLERK + "- Order nozzles for plasma cutting", "missing"),
        ("Plasma cutting", CLERK + "- Did plasma cutting on quiet days", "to_check"),
        ("Plasma cutting", CLERK + "- Pay the welders who do plasma cutting", "missing"),
        ("Reading blueprints", WELDER + "- Work from shop drawings", "to_check"),
        ("Reading blueprints", CLERK, "missing"),
        ("A CAD system (SolidWorks, Inventor or Creo)", "Skills: Creo", "met"),
    ],
)
def test_a_verdict_admits_what_the_rules_cannot_tell(requirement, resume, status):
    assert [one.verdict.status for one in analysed(requirement, resume).findings] == [status]


def test_the_score_has_a_range_and_a_missing_licence_caps_the_recommendation():
    asked = "TIG\n- MIG\n- SMAW\n- FCAW\n- Reading blueprints\n- Crane operator license"
    result = analysed(asked, WELDER + "Skills\nTIG, MIG, SMAW, FCAW").to_dict()
    assert (result["score"], result["score_range"]) == (79, [67, 83])
    assert [row["requirement"] for row in result["to_check"]] == ["Reading blueprints"]
    assert result["recommendation"] == "save_for_later"
    assert "Crane operator license" in result["capped_by"]


def test_wrapped_lines_are_joined_and_perks_under_an_unknown_heading_are_left_out():
    posting = read_posting(
        "PIPE WELDER\n\nREQUIREMENTS\n* Three years of welding stainless pipe in a refinery or a\n"
        "shipyard\n* Knowledge of the pressure vessel rules that are known as\nASME Section IX\n"
        "* Experience fitting flanges from isometric drawings without\nhelp\n\n"
        "THE GOOD STUFF\n* Paid crane training\n* Free boots"
    )
    assert [one.text.split()[-1] for one in posting.requirements] == ["shipyard", "IX", "help"]


@pytest.mark.parametrize(
    "line", ["Av. Brasil, 900, apto 12 - Natal/RN", "Casada, 34 anos, uma filha", "Age: 52 | Married"]
)
def test_personal_details_are_no_facts(line):
    assert [fact.text for fact in resume_facts(f"{line}\n\nSkills\nTIG")] == ["TIG"]
