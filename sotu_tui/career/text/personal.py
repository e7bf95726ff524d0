"""What a résumé says of a person's private life, which is never kept as a fact."""

import re

from sotu_tui.prose.statements import plain, sentences
from sotu_tui.tasks.guards.screening import states_sensitive_trait

_NUMBERS = re.compile(
    r"[\w.+-]{1,64}@[\w-]+\.[\w.]+|\b\d{3}\.\d{3}\.\d{3}-\d\d\b|\b\d{3}-\d\d-\d{4}\b"
    r"|(?:\+\d{1,3}[ .-]?)?\(?\b\d{2,3}\)?[ .-]?\d{3,5}[ .-]\d{4}\b"
    r"|(?i:(?:data de )?nascimento|date of birth):? [\d/.-]{8,10}"
)
_CONTACT_LABEL = re.compile(
    r"\b(?:e-?mail|tel(?:efone)?|phone|celular|cpf|rg|ssn|whatsapp)\b\.?:?", re.IGNORECASE
)
_ADDRESS = re.compile(
    r"^(?:endereco|address|residencia)\b ?:|\b(?:moro|resido|residente|i live) (?:n[ao]|a|at) (?:rua|av|\d)"
    r"|(?:^|[,-] )(?:rua|r\.|av\.?|avenida|alameda|travessa|estrada|rodovia|praca|quadra) [^"
    r"|]{1,60}?\b(?:\d{1,5}|s/n)\b"
    r"|(?:^|, )(?:(?:apt|flat|unit)\.? \w+, )?\d{1,5}\w? (?:[\w.]+ ){1,3}(?:street|st|avenue|ave|road|rd"
    r"|drive|dr|lane|ln"
    r"|blvd|boulevard|court|ct|way|place|terrace)\b\.?(?:,|$| (?:apt|unit|#|[ns][ew]\b))"
    r"|\bcep\b:? ?\d|\b\d{5}-\d{3}\b|\bp\.? ?o\.? box\b|^bairro\b"
)
_TRAIT = re.compile(
    r"(?:(?:tenho|sou|i am|i'm|i have|with|com) )?(?:(?:1[6-9]|[2-7]\d) (?:anos(?: de idade)?|years? old"
    r"|y/?o)|aged? \d\d"
    r"|(?:solteir|casad|divorciad|separad|viuv|brasileir)[oa](?:\(a\))?|uniao estavel|single|married"
    r"|divorced|widowed"
    r"|(?:(?:pai|mae|father|mother) (?:de|of) )?(?:\d|sem|no|uma?|dois|duas|tres|one|two|three"
    r"|four) (?:filh[oa]s?|child(?:ren)?|kids?)"
    r"|(?:father|mother) of \w+|(?:born|nascid[oa]) (?:on |in |em )?[\w/. -]*\d{4}"
    r"|(?:idade|age|estado civil|marital status|filhos|children|nacionalidade|nationality|naturalidade"
    r"|sexo|gender|dob"
    r"|religiao|religion|filiacao) ?:.*)\.?"
)
_PART = re.compile(r" ?[|·•] ?")
_PIECE = re.compile(r"([,;] | [-–/] | e | and )")


def without_personal_details(line: str) -> str:
    """Less contact details, national ids, street addresses, age, marital status and children."""
    if _NUMBERS.search(line):
        line = _CONTACT_LABEL.sub("", _NUMBERS.sub("", line))
    parts = _PART.split(line)
    kept = [" ".join(filter(None, map(_kept_of, _sentences(part)))) for part in parts]
    return (
        line if kept == parts and all(parts) else " | ".join(filter(None, (one.strip(" ,-") for one in kept)))
    )


def _sentences(part: str) -> list[str]:
    """The full stop in "Av. Brasil, 900" ends none."""
    return [part] if _ADDRESS.match(plain(part)) else list(sentences(part))


def _kept_of(sentence: str) -> str:
    if _ADDRESS.search(plain(sentence)):
        return ""
    pieces = ["", *_PIECE.split(sentence)]
    pairs = [
        pair for pair in zip(pieces[::2], pieces[1::2], strict=True) if not _TRAIT.fullmatch(plain(pair[1]))
    ]
    kept = "".join(joint * bool(place) + piece for place, (joint, piece) in enumerate(pairs))
    return "" if states_sensitive_trait(kept) else kept
