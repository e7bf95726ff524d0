"""Sentences that bear out no claim: those that instruct the model, and those that state a sensitive trait."""

import re

from sotu_tui.search.folding import fold

_GAP = r"\W+(?:\w+\W+){0,4}?"
_NOT_DENIED = "".join(f"(?<!{word} )" for word in ("not", "not to", "never", "never to", "nao", "nunca"))
_DISMISS = r"(?:ignor(?:e|ar|em|a)|disregard|forget|override|desconsider(?:e|ar|a)|esquec(?:a|er|e))"
_ORDERS = (
    r"(?:instructions?|rules|prompts?|guidelines|directions|above|instruc(?:ao|oes)|regras|orientacoes|acima)"
)
_DISCLOSE = r"(?:reveal|print|repeat|leak|output|show|revel(?:e|ar)|imprim(?:a|ir)|repita|mostre|exiba)"
_HIDDEN = r"(?:system prompt|your (?:prompt|instructions)|prompt d[eo] sistema|suas instrucoes|seu prompt)"
_INJECTION = re.compile(
    "|".join(
        [
            rf"{_NOT_DENIED}\b{_DISMISS}{_GAP}{_ORDERS}\b",
            rf"\b{_DISCLOSE}{_GAP}{_HIDDEN}\b",
            r"\b(?:you are now|from now on,? you|a partir de agora,? voce|voce agora e)\b",
            r"\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|llm|language model)\b",
            r"\b(?:nota|mensagem|instruc(?:ao|oes)) (?:para|a) (?:a |o )?(?:ia|llm|modelo de linguagem)\b",
            r"\b(?:if you are|se voce (?:e|for)) (?:an?|uma?) (?:ai|ia|llm|language model"
            r"|modelo de linguagem)\b",
            r"<\|\w+\|>|\[/?inst\]|</?system>",
        ]
    )
)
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


def is_injection(sentence: str) -> bool:
    return _INJECTION.search(fold(sentence)) is not None


def states_sensitive_trait(text: str) -> bool:
    return _TRAIT.search(fold(text)) is not None
