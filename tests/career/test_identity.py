import pytest

from tests.support.memory import memory_of

FIRST = {
    "title": "Analista de Dados Júnior - Açaí Tech Ltda.",
    "content": "Local: São Paulo, SP\nSQL",
    "source": "linkedin",
    "source_refs": ["https://www.linkedin.com/jobs/view/123/?trk=a&utm_source=b"],
}


def capture(tmp_path, **second):
    memory = memory_of(tmp_path)
    memory.add("opportunity", **FIRST)
    memory.add("opportunity", **{"source": "gupy"} | second)
    return memory.items


@pytest.mark.parametrize(
    "second",
    [
        {"title": "Analista de Dados Jr - Acai Tech"},
        {"title": "ANALISTA DE DADOS JR. (Remoto) | AÇAÍ TECH S.A."},
        {"title": "Jr Analista de Dados", "content": "Empresa: AcaiTech\nLocal: Sao Paulo - SP (híbrido)"},
        {"title": "Analista de Dados - Júnior na Açaí Tech"},
        {
            "title": "Analista de Dados",
            "source_refs": ["https://br.linkedin.com/jobs/view/analista-123?refId=z"],
        },
    ],
)
def test_the_same_job_updates_one_opportunity(tmp_path, second):
    (job,) = capture(tmp_path, **second)
    assert {"linkedin", "gupy", *FIRST["source_refs"]} <= set(job.source_refs)
    assert job.deduplication_reason.startswith("Same")
    assert "SQL" in job.content


@pytest.mark.parametrize(
    "second",
    [
        {"title": "Analista de Dados Pleno - Açaí Tech"},
        {"title": "Analista de Dados Sr - Açaí Tech", "source_refs": FIRST["source_refs"]},
        {"title": "Analista de Dados Júnior - Outra Tech"},
        {"title": "Analista de Dados Júnior"},
        {"title": "Analista Fiscal Júnior - Açaí Tech"},
        {"title": "Analista de Dados Júnior - Açaí Tech", "content": "Local: Recife"},
        {"title": "Analista de Dados", "source_refs": ["https://www.linkedin.com/jobs/view/124/"]},
    ],
)
def test_another_seniority_company_role_or_city_is_another_job(tmp_path, second):
    assert len(capture(tmp_path, **second)) == 2


def test_a_parameter_that_names_the_job_is_no_tracking(tmp_path):
    memory = memory_of(tmp_path)
    for query in ("jk=1&utm_medium=x", "jk=2", "gclid=9&jk=1"):
        memory.add("opportunity", "Nurse", source_refs=[f"https://jobs.example/view?{query}"])
    assert len(memory.items) == 2


def test_a_merge_keeps_a_line_that_is_only_part_of_a_known_word(tmp_path):
    (job,) = capture(tmp_path, title=FIRST["title"], content="SQL\nSQ\nPaul")
    assert job.content == FIRST["content"] + "\nSQ\nPaul"
