from sotu_tui.career.text.resume import resume_facts

PLAIN = """JOANA PRADO
joana@example.org | (81) 99999-0000 | linkedin.com/in/joana-example

EXPERIÊNCIA PROFISSIONAL
Enfermeira - Hospital Exemplo
Jan/2020 - atual
• Plantões em UTI adulto, com protocolos de sepse e treinamento de novas
  equipes
Técnica de Enfermagem - Clínica Sol
2016 - 2019
• Triagem

FORMAÇÃO ACADÊMICA
Bacharelado em Enfermagem, 2019
Especialização em Terapia Intensiva, 2021

HABILIDADES
Clínicas: punção venosa, curativos (simples e complexos); Tasy

Projetos:
- Cartilha de higiene das mãos
- Mutirão de vacinação

REFERÊNCIAS
Dr. Exemplo, cardiologista
"""


def titles(text, kind):
    return [fact.title for fact in resume_facts(text) if fact.kind == kind]


def test_a_plain_resume_of_any_profession():
    assert titles(PLAIN, "experience") == [
        "Enfermeira - Hospital Exemplo",
        "Técnica de Enfermagem - Clínica Sol",
    ]
    assert titles(PLAIN, "education") == [
        "Bacharelado em Enfermagem, 2019",
        "Especialização em Terapia Intensiva, 2021",
    ]
    assert titles(PLAIN, "skill") == ["punção venosa", "curativos (simples e complexos)", "Tasy"]
    assert titles(PLAIN, "project") == ["Cartilha de higiene das mãos", "Mutirão de vacinação"]
    assert titles(PLAIN, "portfolio") == ["linkedin.com/in/joana-example"]


def test_wrapped_lines_are_joined_and_contact_details_left_out():
    text = "\n".join(fact.text for fact in resume_facts(PLAIN))
    assert "de novas equipes" in text
    assert not any(private in text for private in ("joana@", "99999", "cardiologista"))


def test_line_endings_do_not_matter():
    assert resume_facts(PLAIN.replace("\n", "\r\n")) == resume_facts(PLAIN)


def test_markdown_entries_keep_their_own_stack_line():
    text = (
        "## Projects\n### **Atlas**\nMaps.\nTechnologies: Go\n\n### "
        "[Bolt](https://example.org/b)\n- Chess\n## Skills\n- SQL"
    )
    assert [fact.text for fact in resume_facts(text) if fact.kind == "project"] == [
        "Atlas\nMaps.\nTechnologies: Go",
        "Bolt (https://example.org/b)\nChess",
    ]
    assert titles(text, "skill") == ["SQL"]


def test_one_paragraph_is_sorted_sentence_by_sentence():
    text = (
        "Engenheira. Experiência com Python e SQL em Projeto Aurora. Mestrado em Física. "
        "Não tenho experiência com Go."
    )
    assert titles(text, "skill") == ["Python", "SQL"]
    assert titles(text, "education") == ["Mestrado em Física"]
    assert titles(text, "experience") == ["Experiência com Python e SQL em Projeto Aurora"]


def test_a_table_of_skills_gives_neither_its_header_nor_its_groups():
    text = "## Skills\n| Area | Tools |\n|---|---|\n| Languages | Go, SQL |\n| cloud | AWS |"
    assert titles(text, "skill") == ["Go", "SQL", "AWS"]


def test_street_addresses_and_an_offer_of_references_are_no_facts():
    text = (
        "Rua das Acácias, 120 - Campinas/SP\n221 Baker Street, London\nData de nascimento: 12/03/1985\n\n"
        "EMPLOYMENT HISTORY\n"
        "Auditor 2019 - 2022\n\nINFORMÁTICA\nExcel\n\nReferences available upon request."
    )
    assert [(fact.kind, fact.text) for fact in resume_facts(text)] == [
        ("experience", "Auditor 2019 - 2022"),
        ("skill", "Excel"),
    ]
