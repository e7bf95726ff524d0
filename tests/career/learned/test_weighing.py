"""Whole résumés against whole postings, where the fitted models have a say."""

import random
from datetime import date

import pytest

from sotu_tui.career.analysis import analyze
from sotu_tui.career.learned.comparison import Weighed, compare
from sotu_tui.career.learned.weighing import decide
from sotu_tui.career.text.claims import resume_claims
from sotu_tui.career.text.posting import read_posting

TODAY = date(2026, 7, 1)
JOB = """Restaurant Manager

The Copper Kettle has fed this town since 1988. We seat ninety people, we bake our own bread, and most of
our staff have been with us for years. Our manager is retiring, and we need someone to take over.

Responsibilities
- Open and close the dining room
- Work with the chef on seasonal menus

Requirements
- 3+ years as a restaurant manager
- Current food safety certificate, Level 3
- Experience supervising staff
- Experience with inventory control
- Experience with a POS system
- Handling customer complaints
- Excellent communication skills

Nice to have
- Advanced Excel
- Wine pairing

Benefits
- Free meals on shift, and a paid wine course every spring
"""
MANAGER = """Odile Farrant

Experience
Restaurant Manager, The Gilded Heron, March 2019 - present
- Lead a team of 14 servers, hosts and bartenders
- Count stock every week and place the orders with suppliers
- Resolve guest complaints at the table and online
- Raised takings by 12% in two years
{task}

Head Waiter, Brasserie Nord, 2015 - 2019
- Served a section of eight tables
- Cashed up at the end of the night

Education
High school diploma, 2013

Certificates
{certificate}

Skills
Toast POS, OpenTable, {skill}
"""
SALESMAN = """Piers Ambleside

Experience
Account Executive, TillTech Software, 2018 - present
- Sell a POS system with inventory control to restaurant managers
- Run demos for owners who are tired of supervising staff by phone
- Pass customer complaints to our support team
- Closed 140% of quota last year
- Take clients to dinners where a sommelier does the wine pairing

Sales Assistant, Phone Barn, 2015 - 2018
- Sold phone contracts

Education
BA in Marketing, 2015

Skills
Salesforce, cold calling, negotiation
"""
USUAL = {"task": "", "certificate": "Food Safety certificate, Level 3, valid until 2028", "skill": "Canva"}


def verdicts(resume):
    return {one.requirement: one.verdict for one in analyze(resume, JOB, None, TODAY).findings}


def manager(**changes):
    return MANAGER.format(**USUAL | changes)


def at_best(requirement, changes):
    """The verdict if the models were certain of every sentence."""
    rows = compare(read_posting(JOB), resume_claims(manager(**changes), TODAY)).rows
    (row,) = (one for one in rows if requirement in one.requirement.text)
    return decide(row, [Weighed(one, 9.0, 0.0) for one in row.evidence], 1.0, does_the_work=True).status


def test_duties_and_perks_are_no_requirements():
    asked = read_posting(JOB).requirements
    assert [one.text for one in asked] == [line[2:] for line in JOB.splitlines() if line[:2] == "- "][2:-1]
    assert [one.required for one in asked] == [True] * 7 + [False] * 2


@pytest.mark.parametrize(
    ("requirement", "quote"),
    [
        ("Experience supervising staff", "Lead a team of 14"),
        ("Handling customer complaints", "Resolve guest complaints"),
    ],
)
def test_other_words_for_the_same_work_are_met_and_quoted(requirement, quote):
    found = verdicts(manager())[requirement]
    assert (found.status, found.claims[0].text[: len(quote)]) == ("met", quote)


def test_doing_the_job_neither_meets_nor_misses_what_it_requires_and_the_resume_leaves_out():
    silent = manager().replace("- Count stock every week and place the orders with suppliers\n", "")
    assert verdicts(silent)["Experience with inventory control"].status == "to_check"
    assert verdicts(silent)["Excellent communication skills"].status == "to_check"


def test_the_same_words_in_a_salesmans_resume_meet_nothing():
    assert {one.status for one in verdicts(SALESMAN).values()} <= {"missing", "to_check"}
    low, high = (analyze(resume, JOB, None, TODAY) for resume in (SALESMAN, manager()))
    assert low.score < 30 < 70 < high.score
    assert high.score_range[0] <= high.score <= high.score_range[1]


@pytest.mark.parametrize(
    ("requirement", "changes"),
    [
        ("food safety", {"certificate": "Food Safety certificate, Level 3, expired in 2023"}),
        ("food safety", {"certificate": "Food Safety certificate, Level 2, valid until 2028"}),
        ("food safety", {"certificate": "Food Safety certificate, Level 3, exam booked for November"}),
        ("food safety", {"certificate": "First aid, 2025", "task": "- Enforce food safety in the kitchen"}),
        ("Advanced Excel", {"skill": "Excel"}),
        ("Advanced Excel", {"skill": "Excel (basic)"}),
        ("Wine", {"task": "- I have never done wine pairing"}),
        ("Wine", {"task": "- I want to learn wine pairing"}),
        ("Wine", {"task": "- Hired the sommelier who does our wine pairing"}),
        ("Wine", {"task": "- Practise wine pairing at home"}),
        ("Wine", {}),
    ],
)
def test_no_chance_is_enough_for_what_is_denied_lapsed_lower_or_unsaid(requirement, changes):
    assert at_best(requirement, changes) != "met"


@pytest.mark.parametrize(
    ("requirement", "changes"),
    [
        ("food safety", {"certificate": "Food Safety certificate, Level 3, expired in 2023"}),
        ("Advanced Excel", {"skill": "Excel (basic)"}),
    ],
)
def test_what_the_resume_gives_as_lapsed_or_lower_stays_missing(requirement, changes):
    assert at_best(requirement, changes) == "missing"


@pytest.mark.parametrize("seed", range(8))
def test_every_met_quotes_the_resume_whatever_lines_it_has(seed):
    pick = random.Random(seed)
    lines = [line for line in (manager() + SALESMAN).splitlines() if pick.random() < 0.8]
    resume = "\n".join(lines)
    result = analyze(resume, JOB, None, TODAY)
    assert result.score_range[0] <= result.score <= result.score_range[1]
    for found in result.matched:
        assert found.verdict.claims
        assert all(claim.text in resume for claim in found.verdict.claims)


def test_an_open_check_has_its_chance_in_the_json_and_an_answer_overrules_the_models():
    result = analyze(manager(), JOB, None, TODAY, answers={"Experience supervising staff": False}).to_dict()
    assert "Experience supervising staff" in [row["requirement"] for row in result["missing"]]
    assert all(0 < row["chance"] <= 1 for row in result["to_check"])
    assert {row["chance"] for row in result["matched"] + result["missing"]} == {None}
