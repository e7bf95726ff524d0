"""Takes credentials, contact details, national ids and account numbers out of what is stored or sent.

Redacting twice changes nothing more, so exported labels import back unchanged.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import pairwise
from typing import Any
from urllib.parse import quote, unquote

from sotu_tui.privacy.patterns import (
    ADDRESSES,
    CARD,
    CREDENTIALS,
    IBAN,
    LONG_NUMBER,
    NATIONAL_ID,
    ORDINARY_ID,
    PERSONAL,
    PERSONAL_FIELD,
    PERSONAL_NUMBERS,
    SECRET,
    SECRET_FIELD,
    SECRET_VARIABLE,
    Rule,
)

LIKELY_LENGTH = 8  # a shorter value is more likely a word that other text has too
LONGEST_ID = 200

_SHORTEST_SECRET = 4
_SHORTEST_IBAN = 15
_ELEVEN_DIGITS = re.compile(r"(?<!\d)\d(?:[ .,_/-]?\d){10}(?!\d)")
_OPAQUE = re.compile(r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{20,}={0,2}")
# "secret-token-12345" is one; `get_secret_from_s3` and `refresh_token_v2` are names.
_CALLS_ITSELF_SECRET = re.compile(
    r"(?i)(?:secret|token|passw(?:or)?d|api[_-]?key)(?:\d|[^/]{0,60}?(?:[_-]\d{3}|\d{4}|\d[a-z]{1,20}\d))"
)
_WORD_IN_NAME = re.compile(
    r"[A-Z]?(?=[a-z]{0,3}[aeiouy])[a-z]{3,}|[A-Z][aeiou][a-z]|And|All|By|I[dns]|To|O[fnr]"
)
_LONG_HEX = re.compile(r"[0-9a-fA-F]{32}")
_environment_secrets: ContextVar[list[str] | None] = ContextVar("environment_secrets", default=None)


def redact(text: str) -> str:
    """The text with each secret or personal detail replaced by a marker that names its kind."""
    return _OPAQUE.sub(_hide_if_random, _redact_recognised(text))


def redact_secrets(text: str, known: Iterable[str] = ()) -> str:
    """The text without its keys, tokens and passwords, nor the `known` values; contact details stay."""
    # SQLite and JSON refuse lone surrogates.
    text = text.encode("utf-8", "replace").decode()
    for value in _spellings((*known, *secrets_in_environment())):
        text = text.replace(value, SECRET)
        for length in range(len(value) - 1, _SHORTEST_SECRET - 1, -1) if "…" in text else ():
            text = text.replace(f"{value[:length]}…", f"{SECRET}…")
    return _apply(CREDENTIALS, text)


@contextmanager
def environment_read_once() -> Iterator[None]:
    """For a batch of short texts, where going through the environment costs more than redacting one."""
    token = _environment_secrets.set(secrets_in_environment())
    try:
        yield
    finally:
        _environment_secrets.reset(token)


def secrets_in_environment() -> list[str]:
    if (known := _environment_secrets.get()) is not None:
        return list(known)
    return named_secrets((name, os.environ.get(name, "")) for name in _secret_variables(tuple(os.environb)))


def named_secrets(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The values, of variables or headers, that are named as credentials are. A key file's path is none."""
    values = [value.strip() for name, value in pairs if _names_a_secret(name)]
    parts = [part for value in values for part in {value, value.rpartition(" ")[2]}]
    return [part for part in parts if len(part) >= LIKELY_LENGTH and not (part[0] == "/" and "/" in part[1:])]


def redact_value(value: Any) -> Any:
    """A JSON-like value, redacted at every depth; a field named like a secret loses its whole value."""
    if isinstance(value, Mapping):
        names = [inner for key, inner in value.items() if key in ("name", "key", "header")]
        return {
            redact(str(key)): _hidden_by_name(names[0] if key == "value" and names else key, inner)
            for key, inner in value.items()
        }
    if isinstance(value, list | tuple | set | frozenset):
        items = list(value)
        if len(items) == 2 and isinstance(items[0], str) and len(items[0].split()) == 1:
            return [redact(items[0]), _hidden_by_name(items[0], items[1])]
        return [redact_value(item) for item in items]
    if value is None or isinstance(value, bool | float):
        return value
    redacted = redact(str(value))
    return value if isinstance(value, int) and redacted == str(value) else redacted


def safe_id(identifier: str) -> str:
    """An identifier as it is, or a stable stand-in when it holds something private.

    Identifiers are often random by design, so only recognised secrets and details count here.
    """
    if len(identifier) <= LONGEST_ID and _redact_recognised(identifier) == identifier:
        return identifier
    return f"id-x{digest(identifier)[:16]}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def _hidden_by_name(name: object, value: Any) -> Any:
    is_token_count = isinstance(value, int) and str(name).lower().endswith("tokens")
    if value is None or isinstance(value, bool) or is_token_count:
        return value
    if SECRET_FIELD.search(str(name)):
        return SECRET
    return PERSONAL if PERSONAL_FIELD.search(str(name)) else redact_value(value)


def _redact_recognised(text: str) -> str:
    if len(text) < 6 and text.isascii():
        return text
    text = _apply(ADDRESSES, redact_secrets(text))
    if not LONG_NUMBER.search(text):
        return text
    pieces = ORDINARY_ID.split(text)  # the digits of a hash can pass for a number
    pieces[::2] = map(_without_personal_numbers, pieces[::2])
    return "".join(pieces)


def _apply(rules: Iterable[Rule], text: str) -> str:
    folded = text.casefold()
    for hints, pattern, replacement in rules:
        for hint in hints:
            if hint in folded:
                text = pattern.sub(replacement, text)
                break
    return text


def _without_personal_numbers(text: str) -> str:
    text = CARD.sub(_hide_if_card, IBAN.sub(_hide_if_iban, text))
    for pattern, marker in PERSONAL_NUMBERS:
        text = pattern.sub(marker, text)
    return _ELEVEN_DIGITS.sub(_hide_if_cpf, text)


@lru_cache(maxsize=16)
def _spellings(secrets: tuple[str, ...]) -> list[str]:
    """Each as typed and as a URL carries it, longest first."""
    forms = {form for one in secrets for form in (one, quote(os.fsencode(one), ""), unquote(one))}
    return sorted(
        (form for form in forms if len(form) >= _SHORTEST_SECRET), key=lambda form: (-len(form), form)
    )


@lru_cache(maxsize=4)
def _secret_variables(names: tuple[bytes, ...]) -> list[str]:
    return list(filter(_names_a_secret, map(os.fsdecode, names)))


def _names_a_secret(name: str) -> bool:
    return SECRET_VARIABLE.search(name.upper().replace("-", "_")) is not None


def _hide_if_card(match: re.Match[str]) -> str:
    """Luhn's check."""
    digits = [int(char) for char in reversed(match[0]) if char.isdecimal()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return match[0] if total % 10 else PERSONAL


def _hide_if_iban(match: re.Match[str]) -> str:
    """The match may have taken in what follows the account, such as a currency."""
    groups = match[0].split(" ")
    for count in range(len(groups), 0, -1):
        account = "".join(groups[:count])
        number = int("".join(str(int(char, 36)) for char in account[4:] + account[:4]))
        if len(account) >= _SHORTEST_IBAN and number % 97 == 1:
            return " ".join([PERSONAL, *groups[count:]])
    return match[0]


def _hide_if_cpf(match: re.Match[str]) -> str:
    """Check digits tell a CPF from other numbers, however it is punctuated and whatever it touches."""
    digits = [int(char) for char in match[0] if char.isdecimal()]
    for size in (9, 10):
        weighted = sum(digit * (size + 1 - place) for place, digit in enumerate(digits[:size]))
        if weighted * 10 % 11 % 10 != digits[size]:
            return match[0]
    return NATIONAL_ID


def _hide_if_random(match: re.Match[str]) -> str:
    """A key of no known make: letters and digits that alternate more than words do, and are no usual id."""
    token = match[0]
    rest = ORDINARY_ID.sub("", token)
    if _LONG_HEX.search(rest) or _CALLS_ITSELF_SECRET.search(token):
        return SECRET
    for part in re.split(r"[/_-]", rest) if rest.islower() or rest.isupper() else [rest]:
        changes = sum(
            left.isdigit() != right.isdigit() or (left.islower() and right.isupper())
            for left, right in pairwise(filter(str.isalnum, part))
        )
        has_digit = any(map(str.isdigit, part))
        if len(part) >= 20 and changes * (5 if has_digit else 4) >= len(part) and not _is_camel_case(part):
            return SECRET
    return token


def _is_camel_case(name: str) -> bool:
    in_words = sum(map(len, _WORD_IN_NAME.findall(name)))
    return not name.islower() and 4 * in_words >= 3 * sum(map(str.isalnum, name))
