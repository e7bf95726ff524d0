"""Sensitive traits, which no task may assert about a person or send to a provider."""

import re

from sotu_tui.search.folding import fold

# Statements of a trait, not its topic: a nurse who cares for pregnant patients says nothing of herself.
_TRAIT = re.compile(
    r"\b(?:marital status|estado civil|date of birth|data de nascimento|religion|religiao|race|raca|ethnicity"
    r"|etnia|sexual orientation|orientacao sexual|gender|genero|sexo|age|idade|disability|deficiencia"
    r"|political affiliation|filiacao partidaria|health condition|condicao de saude) ?:"
    r"|\b(?:i am|i'm|she is|he is|sou|estou) (?:currently |atualmente )?(?:pregnant|married"
    r"|divorced|gay|lesbian"
    r"|catholic|muslim|jewish|gravida|casad[oa]|divorciad[oa]|solteir[oa]|lesbica|catolic[oa]"
    r"|evangelic[oa])\b"
    r"|\b(?:i was|i have been|i am|fui) (?:diagnosed with|diagnosticad[oa] com)\b"
    r"|\b\d\d (?:years old|anos de idade)\b|(?:^|, ?)(?:casad|solteir|divorciad|viuv)[oa] ?(?:,|\.?$)"
)


def states_sensitive_trait(text: str) -> bool:
    return _TRAIT.search(fold(text)) is not None
