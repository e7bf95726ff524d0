from datetime import date

import pytest

from sotu_tui.career.text.claims import resume_claims
from sotu_tui.career.text.experience import judge_seniority
from sotu_tui.career.text.levels import Seniority
from sotu_tui.career.text.matching import judge_all
from sotu_tui.career.text.posting import read_posting

TODAY = date(2026, 7, 1)
DATED = """## Experience
Backend Developer, Acme (2018 – 2022)
- Java services
Data Engineer, Beta (Jul 2025 – present)
- Python pipelines
"""


def status(requirement, resume):
    (asked,) = read_posting(f"Requirements:\n- {requirement}").requirements
    return judge_all([asked], resume_claims(resume, TODAY))[0].status


@pytest.mark.parametrize(
    "resume",
    [
        "I have no experience with Kubernetes.",
        "Never used Docker, Kafka or Kubernetes.",
        "I haven't worked with Kubernetes yet.",
        "Python, but not Kubernetes.",
        "No Kubernetes.",
        "Kubernetes: none",
        "Skills: Python, Kubernetes (no experience)",
        "Kubernetes, which I have never used.",
        "I want to learn Kubernetes.",
        "Currently learning Kubernetes.",
        "Interested in Kubernetes.",
        "Não tenho experiência com Docker nem Kubernetes.",
        "Nunca usei Kubernetes.",
        "Sem conhecimento de Docker, Kafka e Kubernetes.",
        "Ainda não trabalhei com Kubernetes.",
        "Kubernetes - nunca usei",
        "Pretendo aprender Kubernetes.",
        "## Objetivo\nVaga com Kubernetes",
        "Limited to Python. Not familiar with Kubernetes.",
    ],
)
def test_a_denial_or_a_wish_is_no_skill(resume):
    assert status("Kubernetes", resume) == "missing"


@pytest.mark.parametrize(
    "resume",
    [
        "No experience with Kafka, but I run Kubernetes daily.",
        "Não conheço Kafka, mas uso Kubernetes.",
        "Migrated without downtime, using Kubernetes.",
        "Migrei serviços sem indisponibilidade para Kubernetes.",
        "Moved 40 services with no downtime to Kubernetes.",
        "Trabalhei no time de Kubernetes da empresa.",
        "Implantação no Kubernetes",
        "Not only Docker but also Kubernetes.",
        "Machine learning on Kubernetes.",
        "NoSQL, k8s",
        "I have never used Kafka. Kubernetes is my daily tool.",
        "Kubernetes, no Kafka.",
    ],
)
def test_a_denial_of_something_else_costs_no_skill(resume):
    assert status("Kubernetes", resume) == "met"


@pytest.mark.parametrize(
    ("requirement", "resume", "expected"),
    [
        ("Java", "JavaScript and TypeScript", "missing"),
        ("C", "C++ and C#", "missing"),
        ("C++", "Wrote C and C#", "missing"),
        ("Go", "Ready to go the extra mile", "missing"),
        ("Go", "Skills: python, go, sql", "met"),
        ("R", "Economizei R$ 300 mil", "missing"),
        ("Excel", "Excelente comunicação. Excellent writer.", "missing"),
        ("Power BI", "Dashboards in PowerBI", "met"),
        ("Power BI", "BI reports", "missing"),
        ("Google Analytics", "Analytics for retail", "missing"),
        ("SQL", "PostgreSQL", "met"),
        ("Node.js", "APIs in NodeJS", "met"),
        ("CI/CD", "Set up CI/CD for the team", "met"),
        ("Data modeling with dbt", "Built one data model", "missing"),
        ("Experience with a cloud provider (AWS, GCP or Azure)", "Two projects on GCP", "met"),
        ("BI tools such as Tableau, Looker or Power BI", "Looker", "met"),
        ("Airflow or Dagster", "Dagster", "met"),
        ("AWS certification", "Deployed on AWS", "missing"),
        ("Certificação AWS", "AWS Certified Developer", "met"),
        ("COREN ativo", "Enfermeira, COREN-PE 000000", "met"),
        ("Registro ativo no COREN", "Enfermeira em UTI", "missing"),
        ("Experiência em UTI", "ICU nurse", "met"),
        ("Experiência em UTI neonatal", "Enfermeira em UTI adulto", "to_check"),
        ("Experiência em UTI neonatal", "Plantões em UTI neonatal", "met"),
        ("Experience with AWS security", "Deployed on AWS", "to_check"),
        ("Experience with AWS services", "Deployed on AWS", "met"),
        ("Python scripting", "Skills: Python", "met"),
        ("AWS", "## Skills\nAWS: EC2, S3", "met"),
        ("Python", "## Skills\n| Skill | Level |\n|---|---|\n| Python | Expert |", "met"),
        ("BS in Physics or equivalent experience", "Bachelor's degree in Nursing", "missing"),
        ("NR-12 atualizada", "NR-10 (2024)", "missing"),
        ("NR-12 atualizada", "Cursos: NR 12 e NR 35", "met"),
        ("Experience with ISO 27001", "ISO 9001 audits", "missing"),
        ("Experience with Python 3", "Skills: Python", "met"),
        ("Proficient in Microsoft Excel", "Skills: Excel", "met"),
        ("Apache Spark", "Apache Kafka", "missing"),
        ("JavaScript", "TypeScript", "met"),
        ("ERP systems (NetSuite preferred)", "Closed the books in NetSuite", "met"),
        ("3 anos de experiência na função", "Tenho 4 anos de experiência.", "met"),
        ("Pesquisa de jurisprudência", "Pesquisa acadêmica", "missing"),
        ("Atendimento ao cliente", "Atendimento a clientes em hotel", "met"),
        ("Liderança de equipes", "Liderei uma equipe de seis pessoas", "met"),
        ("Liderança de equipes", "Trabalho em equipe", "missing"),
        ("Boa comunicação", "Habilidades: comunicação", "met"),
        ("Strong communication skills", "Skills: Communication", "met"),
        ("Inglês avançado", "Idiomas: inglês básico, espanhol fluente", "missing"),
        ("Inglês avançado", "Languages: English (fluent)", "met"),
        ("Inglês fluente", "Idiomas\nInglês: intermediário", "missing"),
        ("Inglês fluente", "Idiomas\nInglês, fluente", "met"),
        ("Fluent English", "English", "to_check"),
        ("Excel avançado", "Excel básico", "missing"),
        ("Graduação em Direito", "Curso livre de introdução ao Direito", "missing"),
        ("Graduação em Direito", "Bacharel em Direito", "met"),
        ("Graduação em Direito", "Graduação em Direito (cursando)", "missing"),
        ("Graduação em Direito", "Graduação em História", "missing"),
        ("Ensino superior completo ou cursando", "Graduando em Letras", "met"),
        ("Master's degree", "Scrum Master. Bachelor's degree in Arts", "missing"),
        ("Bachelor's degree in Physics", "PhD in Physics", "met"),
        ("BS in Physics", "B.S. Physics, State University", "met"),
        ("Graduação em Direito", "Formação\nDireito - Universidade X (2016-2020)", "to_check"),
        ("Designing and building RESTful APIs", "Built REST APIs", "met"),
        ("5+ years of software development", "Experience\nSoftware Engineer, 2018 - 2025", "met"),
        ("5+ years of Python", "2 years of Python", "missing"),
        ("5+ years of Python", "Six years of experience with Python", "met"),
        ("5+ years of Python", "8 years of Java and 1 year of Python", "missing"),
        ("5+ years of Python", "Skills: Java (8 years), Python", "to_check"),
        ("5+ years of Python", "Python", "to_check"),
        ("5+ years of Python", "Python developer, 7 years", "met"),
        ("5+ years of Python", "Data engineer with 6 years of experience in SQL, Spark and Python.", "met"),
        ("Mínimo de três anos com SQL", "4 anos de experiência com Python e SQL", "met"),
        ("2 a 4 anos de vendas", "18 meses em vendas", "missing"),
        ("3+ years of Java", DATED, "met"),
        ("3+ years of Python", DATED, "to_check"),
        ("5 years of experience", DATED, "met"),
        ("6 years of experience", DATED, "missing"),
        ("3 anos de experiência", "Tenho 30 anos de idade.", "missing"),
        ("3 anos de experiência", "Maria, 25 anos, solteira", "missing"),
        ("3 years of experience", "## Education\nBSc in Physics (2015 – 2020)", "missing"),
    ],
)
def test_a_requirement_is_met_only_as_far_as_the_words_go(requirement, resume, expected):
    assert status(requirement, resume) == expected


@pytest.mark.parametrize(
    ("resume", "held"),
    [
        ("Analista de Dados Jr.", Seniority.JUNIOR),
        ("Junior developer. Worked with senior engineers.", Seniority.JUNIOR),
        ("Senior Nurse. Mentored a junior colleague.", Seniority.SENIOR),
        ("Analista júnior. Busco vaga de analista sênior.", Seniority.JUNIOR),
        ("Licenciatura em Pedagogia e estágio supervisionado.", Seniority.INTERN),
        ("Junior analyst reporting to the senior manager.", Seniority.JUNIOR),
        ("Accountant with 9 years of experience.", Seniority.SENIOR),
        ("Desenvolvedora PL/SQL", None),
    ],
)
def test_seniority_is_the_persons_own(resume, held):
    assert judge_seniority(Seniority.SENIOR, resume_claims(resume, TODAY))[0] == held


@pytest.mark.parametrize(("job", "expected"), [("Nurse", "missing"), ("Software Engineer", "met")])
def test_seniority_counts_only_in_work_like_the_postings(job, expected):
    posting = read_posting("Senior Backend Engineer\nRequirements: Go")
    claims = resume_claims(f"Experience\nSenior {job}, 2015 - 2025", TODAY)
    assert judge_seniority(posting.seniority, claims, posting.role)[1].status == expected
