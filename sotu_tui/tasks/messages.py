"""The warnings that a task can give: a code for providers, and its wording in English and Portuguese."""

from typing import Literal

Language = Literal["en", "pt"]

COMMON_WARNINGS = ("prompt_injection", "short_text", "sensitive_data", "list_cut", "nothing_extracted")

_WORDING = {
    "prompt_injection": (
        "Possible prompt injection: instructions inside the text were treated as data.",
        "Possível prompt injection: instruções dentro do texto foram tratadas como dados.",
    ),
    "short_text": (
        "The text is short, so the result may be incomplete.",
        "O texto é curto, e o resultado pode estar incompleto.",
    ),
    "sensitive_data": (
        "The text states sensitive personal traits, which were left out.",
        "O texto traz dados pessoais sensíveis, que ficaram de fora.",
    ),
    "claims_struck": (
        "Claims that their sources do not support were removed.",
        "Afirmações sem apoio nas fontes foram removidas.",
    ),
    "claims_unverified": (
        "Some claims quote their source, but could not be verified. They are not counted as facts.",
        "Há afirmações que citam a fonte, mas não puderam ser verificadas. Elas não contam como fatos.",
    ),
    "nothing_extracted": (
        "Little or nothing was extracted from this long text. What is reported as missing may well be in it.",
        "Pouco ou nada foi extraído deste texto longo. O que aparece como ausente pode estar nele.",
    ),
    "unconfirmed_ignored": (
        "Unconfirmed memory items were not used as facts.",
        "Itens não confirmados da memória não foram usados como fatos.",
    ),
    "list_cut": ("A long list was cut short.", "Uma lista longa foi encurtada."),
    "work_model_mismatch": (
        "The posting's work model is not one of those wished for.",
        "A modalidade da vaga não está entre as desejadas.",
    ),
    "pay_below_wish": (
        "The posting's pay looks lower than the pay wished for.",
        "O salário da vaga parece menor do que o desejado.",
    ),
    "incomplete_resume": (
        "The résumé lacks one of experience, education and skills.",
        "Falta ao currículo experiência, formação ou habilidades.",
    ),
    "needs_confirmation": (
        "Nothing is saved to the profile until you confirm each item.",
        "Nada é salvo no perfil até você confirmar cada item.",
    ),
    "ambiguous_domain": (
        "Another field of work fits the text about as well.",
        "Outra área de atuação combina igualmente com o texto.",
    ),
    "missing_doi": ("A publication has no DOI.", "Há publicação sem DOI."),
    "inconsistent_dates": (
        "The dates are impossible or out of order: check them in the official notice.",
        "As datas são impossíveis ou estão fora de ordem: confira no edital oficial.",
    ),
    "seniority_mismatch": (
        "The posting asks for more seniority than the evidence shows.",
        "A vaga pede mais senioridade do que as evidências mostram.",
    ),
    "unevidenced_requirements": (
        "Some requirements have no evidence: do not add them to the résumé unless they are true.",
        "Há requisitos sem evidência: só os inclua no currículo se forem verdadeiros.",
    ),
    "asks_for_payment": (
        "The posting asks applicants for money, a common sign of fraud.",
        "A vaga pede dinheiro a quem se candidata, um sinal comum de golpe.",
    ),
    "secret_files": (
        "The repository holds files that usually contain secrets.",
        "O repositório tem arquivos que costumam conter segredos.",
    ),
    "forks_left_out": (
        "Forks were left out: they do not show the person's own work.",
        "Forks ficaram de fora: eles não mostram trabalho próprio.",
    ),
}


def warning_text(code: str, language: Language) -> str:
    english, portuguese = _WORDING[code]
    return portuguese if language == "pt" else english
