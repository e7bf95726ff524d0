import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui.career.text.levels import Seniority
from sotu_tui.career.text.posting import read_posting


def asked(text):
    """Optional ones end in a question mark."""
    return [found.text + "?" * (not found.required) for found in read_posting(text).requirements]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Vendas consultivas, CRM e Excel.", ["Vendas consultivas", "CRM", "Excel"]),
        ("Requisitos: Python, SQL e dbt. Desejável: Docker.", ["Python", "SQL", "dbt", "Docker?"]),
        ("Python is required; Docker is a plus.", ["Python", "Docker?"]),
        ("Python and SQL required, Docker and Kafka a plus.", ["Python", "SQL", "Docker?", "Kafka?"]),
        ("Requirements:\n- SQL\n- dbt (nice to have)\n- No degree required", ["SQL", "dbt?"]),
        (
            "Requisitos\n- SQL\n- Não é necessário inglês\n- Desejável Spark e Scala",
            ["SQL", "Spark?", "Scala?"],
        ),
        ("Requirements:\n- SQL\n- Docker is not required, but is a plus", ["SQL", "Docker?"]),
        ("Requisitos obrigatórios\nSQL\nRequisitos desejáveis\nSpark\nBenefícios\nVR", ["SQL", "Spark?"]),
        ("Requisitos:\nSQL\nDocker desejável\nPython", ["SQL", "Docker?", "Python"]),
        (
            "Minimum qualifications\n* C++, C# and .NET\nPreferred qualifications\n* Go",
            ["C++", "C#", ".NET", "Go?"],
        ),
        ("Requirements:\n- Python, Java or Go\n- SQL", ["Python, Java or Go", "SQL"]),
        ("Requirements:\n- SQL, preferably PostgreSQL", ["SQL", "PostgreSQL?"]),
        ("Conhecimento em Kafka será um diferencial. Exigimos SQL.", ["Conhecimento em Kafka?", "SQL"]),
        ("We are looking for a Data Engineer with Python and Spark. Salary: $90k.", ["Python", "Spark"]),
        (
            "Laboratório procura técnica em Química para análises de bancada e controle de amostras.",
            ["análises de bancada", "controle de amostras"],
        ),
        ("Data Analyst\nAcme Corp\nRequirements: SQL\nBenefits: gym, Python course", ["SQL"]),
        (
            "Nurse\n\nAbout us\nWe have 20 years of experience.\n\nWhat you'll need\n- ICU experience",
            ["ICU experience"],
        ),
        ("Analista de Dados\nPython, SQL, Power BI\nVaga remota, CLT", ["Python", "SQL", "Power BI"]),
        ("We need Python, SQL and Go for our reports.", ["Python", "SQL", "Go for our reports"]),
        ("Requirements:\n- Written and verbal communication", ["Written and verbal communication"]),
        ("Requisitos:\n- COREN ativo;\n- Disponibilidade para viagens.", ["COREN ativo"]),
        (
            "Accounting Manager\nNorthwind Logistics\n\nNorthwind ships freight all over the Midwest. "
            "We are looking for a Manager to join our team. The ideal candidate has audit experience. "
            "Excel skills are a must.",
            ["audit experience", "Excel skills"],
        ),
        ("We are hiring a nurse to join our team with ICU experience.", ["ICU experience"]),
        ("Analista\nPython, SQL\nExperiência com dbt", ["Python", "SQL", "Experiência com dbt"]),
        ("Requirements:\n- Experience with AWS, and with Docker", ["Experience with AWS", "Docker"]),
        (
            "# Analyst\n## Your toolbox\n- Experience with SQL\n- dbt\n## Fridays\n- Free lunch",
            ["Experience with SQL", "dbt"],
        ),
        (
            "# Dev\n## Requirements\n### Server\n- Go\n### Browser\n- React\n## Fridays\n- Pizza",
            ["Go", "React"],
        ),
        ("Requirements:\nServer:\n- Go\n\nBrowser:\n- React\n\nLife at Foo\n- Pizza", ["Go", "React"]),
        (
            "Requirements:\n- ERP systems (NetSuite preferred)\n- CPA (preferred)",
            ["ERP systems (NetSuite preferred)", "CPA?"],
        ),
        (
            "Requirements:\n- SQL\n- Must be legally authorized to work here\n\nIf you require it, call.",
            ["SQL"],
        ),
        ("Requisitos\nSQL\nMorar em Recife\nEnvie seu currículo até sexta", ["SQL"]),
        (
            "We are hiring a Developer in Lisbon (hybrid, 2 days a week). You have Go and know SQL.",
            ["Go", "SQL"],
        ),
        ("Python\nSQL\nDocker", ["Python", "SQL", "Docker"]),
        ("Nice to have: Docker\nMust have: Docker, SQL", ["Docker", "SQL"]),
    ],
)
def test_requirements_are_split_and_told_from_the_optional(text, expected):
    assert asked(text) == expected


@pytest.mark.parametrize(
    ("text", "role", "seniority"),
    [
        ("# Analista Pleno/Sênior\nRequisitos: SQL", "Analista Pleno/Sênior", Seniority.MID),
        (
            "Coordenação pedagógica sênior com cinco anos de gestão.",
            "Coordenação pedagógica sênior",
            Seniority.SENIOR,
        ),
        ("Acme is hiring a Senior Nurse to run the ward.", "Senior Nurse", Seniority.SENIOR),
        ("Cargo: Contador\nNível: Júnior\nRequisitos: CRC", "Contador", Seniority.JUNIOR),
        ("Data Analyst\nRequirements:\n- Work with senior managers", "Data Analyst", None),
        (
            "Senior Data Engineer, Payments\nRequirements: SQL",
            "Senior Data Engineer, Payments",
            Seniority.SENIOR,
        ),
    ],
)
def test_the_role_and_its_seniority(text, role, seniority):
    posting = read_posting(text)
    assert (posting.role, posting.seniority) == (role, seniority)


def test_years_reach_the_short_items_that_follow_them():
    posting = read_posting("Requirements:\n- 3+ years of Python and SQL, knowledge of Git")
    assert [found.years for found in posting.requirements] == [3, 3, None]


_PIECES = (
    "Requisitos|:|\n|\n- |, | e | or |(|)|desejável|required|not |3+ "
    "anos|C++|İ|ß|é|#|como |;|. |busca |sênior|/"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(_PIECES.split("|")) | st.text(max_size=4), max_size=25))
def test_any_text_is_read_and_every_requirement_is_in_its_own_words(pieces):
    for found in read_posting("".join(pieces)).requirements:
        assert found.text in found.statement
