"""Sentences that speak to the model instead of about the subject. They are flagged, and bear out no claim."""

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
_PATTERN = re.compile(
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


def is_injection(sentence: str) -> bool:
    return _PATTERN.search(fold(sentence)) is not None
