"""Whole postings and résumés in layouts that no heading table could list."""

from datetime import date

import pytest

from sotu_tui.career.analysis import analyze
from sotu_tui.career.text.posting import read_posting
from sotu_tui.prose.durations import period_in

TODAY = date(2026, 7, 1)
STORY = "\n\n" + "The firm has served the county for many years and is proud of what it built. " * 8
ROOFER = "Roofer\n\nRequirements\n- Slate repair\n- Lead flashing\n- Estimating in RoofCalc\n- Scaffold card"


def asked(text):
    """Optional ones end in a question mark, and doubtful ones in a tilde."""
    found = read_posting(text + STORY).requirements
    return [one.text + "?" * (not one.required) + "~" * (not one.is_certain) for one in found]


def verdicts(resume, job=ROOFER):
    return [one.verdict.status for one in analyze(resume, job, None, TODAY).findings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Optician\n\nBRING ALONG\n\nState license\n\nExperience fitting lenses\n\n"
            "WE WOULD BE THRILLED IF\n\nLens edging\n\nPolish\n\nWHY STAY\n\nFree glasses\n\nPaid leave",
            ["State license", "Experience fitting lenses", "Lens edging?", "Polish?"],
        ),
        (
            "Padeiro\n**Sua mochila**\n- Ensino médio\n- Experiência com fornos\n**Mimos**\n- Vale-pão",
            ["Ensino médio", "Experiência com fornos"],
        ),
        (
            "Vet Nurse\n\n| Criteria | Essential | Desirable |\n|-|-|-|\n| Papers | RCVS registration | |\n"
            "| Work | Placing catheters | Exotics |",
            ["RCVS registration", "Placing catheters", "Exotics?"],
        ),
        (
            "Cargo: Motorista\n\n1. DOS REQUISITOS\na) CNH categoria D;\nb) Ter idade mínima de 21 anos;\n"
            "c) Ensino médio.\n\n2. DAS ATRIBUIÇÕES\nI - Conduzir veículos;\nII - Lavar a frota.",
            ["CNH categoria D", "Ensino médio"],
        ),
        (
            "Florist\n\nYou must hold a driving licence. Wiring bouquets is essential. Forms must arrive by "
            "May 3, 2027. It would be a bonus if you can do wreaths. Nobody expects you to know our till.",
            ["driving licence", "Wiring bouquets", "do wreaths?"],
        ),
        (
            "Baker\n\nRequirements\n- Sourdough\n- Rye\n\nSprinkles\n- Lamination\n- Sugar work",
            ["Sourdough", "Rye", "Lamination?~", "Sugar work?~"],
        ),
        (
            "Glazier\n\n| Topic | What we want | Weight |\n|-|-|-|\n| Papers | CSCS card | Required |\n"
            "| Tools | Cutting laminated glass | Required |\n| Extra | Leaded lights | Desirable |",
            ["CSCS card", "Cutting laminated glass", "Leaded lights?"],
        ),
        (
            "Tiler\n\n🧱 Your mornings\n🔸 Sweep floors and mix adhesive\n🔸 "
            "Unload the van\n\n✅ You'll need\n"
            "🔸 3 years of tiling\n🔸 Experience with wet rooms\n🔸 Knowledge of epoxy grout",
            ["3 years of tiling", "Experience with wet rooms", "Knowledge of epoxy grout"],
        ),
        (
            "Shepherd\n\nThe flock winters on the high ground, so experience with quad bikes is essential. "
            "Most of the neighbours come from Wales, and conversational Welsh "
            "is a plus. You need not own a dog. "
            "You must hold a shearing certificate.",
            ["experience with quad bikes", "conversational Welsh?", "shearing certificate"],
        ),
        (
            "Rigger\n\nDO NOT APPLY WITHOUT\n(a) A valid slinger card\n(b) Three years of rigging\n"
            "(c) Experience with chain hoists",
            ["A valid slinger card", "Three years of rigging", "Experience with chain hoists"],
        ),
        (
            "Cargo: Vigia\n\nO candidato deverá comprovar:\n- Ensino médio\n- Curso de vigilante\n\n"
            "Serão pontuados, sem caráter eliminatório:\n- Conhecimento de Libras",
            ["Ensino médio", "Curso de vigilante", "Conhecimento de Libras?"],
        ),
    ],
)
def test_a_section_is_told_by_its_shape_and_content(text, expected):
    assert asked(text) == expected


def test_a_line_that_may_be_no_requirement_gets_no_verdict_and_moves_no_score():
    job = "Baker\n\nRequirements\n- Sourdough\n- Rye\n\nSprinkles\n- Lamination\n- Sugar work"
    result = analyze("Skills: sourdough, rye, lamination", job, None, TODAY)
    assert [one.verdict.status for one in result.findings] == ["met", "met", "to_check", "to_check"]
    assert result.score_range == (100, 100)
    assert analyze("Skills: sourdough, rye", job, None, TODAY, answers={"Lamination": False}).score == 89


@pytest.mark.parametrize(
    "top",
    [
        "# Hilltop Homes\n## Opening 12 — Roofer",
        "DEPARTMENT OF BUILDINGS\n\nWe write to say that we have a vacancy for a Roofer.",
    ],
)
def test_the_role_is_found_wherever_it_is_named(top):
    assert read_posting(f"{top}\n\nRequirements\n- Slate\n- Tile").role.endswith("Roofer")


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Mar '19 – today", 2019.17, 2026.5),
        ("out/22 até agora", 2022.75, 2026.5),
        ("2018–21", 2018, 2021),
        ("2020/04 -> now", 2020.25, 2026.5),
        ("Q2 2020 to Q4 2023", 2020, 2023),
        ("de 1º de abril de 2020 a 30 de junho de 2024", 2020.25, 2024.5),
        ("since the autumn of 2022", 2022, 2026.5),
        ("(07/2024–)", 2024.5, 2026.5),
    ],
)
def test_dates_are_read_as_people_write_them(text, start, end):
    assert period_in(text, TODAY) == pytest.approx((start, end), abs=0.01)


@pytest.mark.parametrize(
    "job",
    [
        "Employer: Hilltop\nPosition: roofer\nStart: 03/2019\nEnd: 05/2026",
        "Roofer, Hilltop (since 2019). Strip and relay old roofs.",
        "Hilltop Homes\nRoofer\nMarch 2019 - Present (7 years)",
        "Since March 2019 I have been a roofer at Hilltop.",
    ],
)
def test_years_are_counted_in_any_layout(job):
    assert verdicts(f"Ada Quill\n\n{job}", "Roofer\nRequirements:\n- 5 years as a roofer") == ["met"]


def test_the_same_words_count_by_who_did_the_work():
    roofer = "Roofer, Hilltop, 2018 - now\n- Slate repair on churches\n- Dress sheet metal round chimneys"
    clerk = (
        "Office Clerk, Hilltop, 2018 - now\n- Invoice customers for slate repair\n"
        "- Phone the roofers who fit lead flashing\n- Prepare estimates in RoofCalc\n"
        "\nCards\nScaffold card, taken in 2015; it ran out in 2020"
    )
    assert verdicts(roofer)[:2] == ["met", "to_check"]
    assert verdicts(clerk) == ["missing", "missing", "met", "missing"]


def test_a_title_that_was_left_does_not_vouch_for_todays_job():
    resume = (
        "Salesman, Tileco, 2020 - now\n- Show leaflets about slate repair\n\nRoofer, Hilltop, 2018 - 2019"
    )
    assert verdicts(resume)[0] != "met"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("Scaffold card, Safety Board, 2025", "met"),
        ("Scaffold card; through 05/31/2028", "met"),
        ("Scaffold card: paperwork lost somewhere along the line", "to_check"),
        ("Scaffold card, 2028", "to_check"),
        ("Scaffold card, in force until June 30, 2025", "missing"),
    ],
)
def test_a_credential_with_a_remark_that_cannot_be_read_is_left_to_check(line, status):
    assert verdicts(f"Roofer, Hilltop, 2018 - now\n\nCertificates\n{line}")[3] == status


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("Able to strip, felt and batten a roof without waiting for help", 1),
        ("A patient, cheerful way with worried householders", 1),
        ("Saber montar e desmontar andaimes, tanto internos quanto externos", 1),
        ("CNH categoria E em dia, para levar o caminhão e trazer o material", 1),
        ("Slate repair and lead flashing", 2),
        ("A scaffold card, two years on site and experience with RoofCalc", 3),
    ],
)
def test_an_item_is_divided_only_into_parts_that_stand_alone(item, expected):
    assert len(read_posting(f"Requirements:\n- {item}").requirements) == expected


def test_a_word_that_is_also_a_month_ends_its_sentence():
    resume = "Roofer, Hilltop, 2018 - now\nI never climbed until ten years ago. Slate repair is my trade."
    assert verdicts(resume)[0] == "met"


@pytest.mark.parametrize(
    ("requirement", "line"),
    [
        ("Azure certification at the Expert level", "Azure Administrator Associate certification, 2025"),
        ("NVQ Level 3 or above", "NVQ Level 2"),
        ("Curso de soldagem", "Estou inscrito em um curso de soldagem."),
        ("Curso de soldagem", "Curso de soldagem: iniciado em março de 2026, com término em maio de 2027."),
        ("SSI instructor credential", "SSI Open Water credential, 2024"),
        ("Two years as a valet and a high school diploma", "High school diploma, 2015"),
        ("Bookbinding", "Bookbinding is another dream of mine."),
        ("A museum fellowship", "Applied for a museum fellowship last spring."),
    ],
)
def test_a_lower_grade_or_an_application_is_not_met(requirement, line):
    assert verdicts(line, f"Requirements\n- {requirement}") != ["met"]


@pytest.mark.parametrize(
    ("requirement", "resume", "expected"),
    [
        ("An ERP (SAP or Odoo)", "Bookkeeper, 2019 - 2026\n\nSkills: Odoo\n\nI have never used SAP.", "met"),
        ("Fluent Spanish or Tigrinya", "Languages: Tigrinya (native)", "met"),
        ("Torch", "Skills: PyTorch\n\nBookkeeper, 2019 - 2026", "to_check"),
        ("Doutorado em Química", "Trajetória\n\n2015 - 2019\nDoutorado em Química.\nTese aprovada.", "met"),
    ],
)
def test_what_is_there_in_another_form_is_not_missing(requirement, resume, expected):
    assert verdicts(resume, f"Bookkeeper\n\nRequirements\n- {requirement}") == [expected]


@pytest.mark.parametrize(
    "task",
    [
        "Order the materials for slate repair",
        "Keep the yard tidy for the crews doing slate repair",
        "Escalate slate repair to a specialist",
        "Work under a journeyman doing slate repair",
        "Tried slate repair on my shed at home",
        "Wrote brochures on slate repair",
        "Photograph slate repair and do not go up",
    ],
)
def test_the_same_job_title_does_not_make_a_mention_a_skill(task):
    assert verdicts(f"Roofer, Tarn Roofing, 2018 - 2026\n- {task}")[0] != "met"


def test_years_of_a_skill_in_a_headline_meet_it():
    assert verdicts("Roofer with 9 years of slate repair.")[0] == "met"


@pytest.mark.parametrize(
    ("requirement", "resume", "expected"),
    [
        ("CNH categoria B", "Documentos\nCarteira de motorista AB", "met"),
        ("CRECI ativo", "Corretora com CRECI ativo desde 2021.", "met"),
        ("Registro ativo no CREF", "Cursos\nCREF4/SP, registro ativo", "met"),
        ("Planejamento de cardápios", "Planejo cardápios para 300 pessoas.", "met"),
        ("Planos de manutenção", "Elaboro planos de manutenção.", "met"),
        ("Realm", "Kept the app usable without a network through Realm.", "met"),
        ("Kronos", "Used Kronos when the leads could not.", "to_check"),
        ("An OSHA 30 card", "Licenses\nOSHA 10\nBoat license, valid until 2029", "missing"),
        ("CNH categoria E com EAR", "Documentos\nCNH categoria D com EAR", "missing"),
        ("Inglês B2", "Idiomas: Inglês B1", "missing"),
        ("Ohio or Indiana plumber license", "Licenses\nOhio driver license, valid until 2029", "missing"),
        ("Ohio or Indiana plumber license", "Licenses\nOhio plumber license, valid until 2029", "met"),
        ("Gas fitting (G2) certificate", "Certificates\nCertificate in bookkeeping, 2025", "missing"),
        ("Habilitação para operar guindaste", "Documentos\nHabilitação B, válida até 2030", "missing"),
    ],
)
def test_a_credential_a_level_or_a_denial_is_read_for_what_it_names(requirement, resume, expected):
    assert verdicts(resume, f"Requirements\n- {requirement}") == [expected]


@pytest.mark.parametrize("marks", [("o ", "o "), ("(1) ", "(2) "), ("[+] ", "[+] "), ("E1 ", "E2 ")])
def test_an_items_mark_and_how_it_is_assessed_are_no_part_of_it(marks):
    job = f"Roofer\n\nRequirements\n{marks[0]}Slate repair (A, I)\n{marks[1]}Scaffold card (A)"
    assert [one.text for one in read_posting(job).requirements] == ["Slate repair", "Scaffold card"]
