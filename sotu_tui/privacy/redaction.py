"""Takes credentials, contact details and national ids out of anything bound for the store.

Redacting twice changes nothing more, so exported labels import back unchanged.
"""

import hashlib
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any
from urllib.parse import quote

from sotu_tui.privacy.patterns import (
    CREDENTIALS,
    NATIONAL_ID,
    PERSONAL,
    PERSONAL_DETAILS,
    PERSONAL_FIELD,
    SECRET,
    SECRET_FIELD,
    SECRET_VARIABLE,
)

LONGEST_ID = 200

_ELEVEN_DIGITS = re.compile(r"(?<!\d)\d(?:[ .,_/-]?\d){10}(?!\d)")
_OPAQUE = re.compile(r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{20,}={0,2}")
_CALLS_ITSELF_SECRET = re.compile(r"(?i)(?:secret|token|passw|api[_-]?key)[^/]{0,60}\d")
_GENERATED_ID = re.compile(r"(?=\d*[a-f])[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LONG_HEX = re.compile(r"[0-9a-fA-F]{32}")


def redact(text: str) -> str:
    """The text with each secret or personal detail replaced by a marker that names its kind."""
    return _OPAQUE.sub(_hide_if_random, _redact_recognised(text))


def redact_secrets(text: str) -> str:
    """The text without its keys, tokens and passwords; contact details stay."""
    # SQLite and JSON refuse lone surrogates.
    text = text.encode("utf-8", "replace").decode()
    for value in _environment_secrets():
        text = text.replace(value, SECRET)
    for pattern, marker in CREDENTIALS:
        text = pattern.sub(marker, text)
    return text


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
    if _GENERATED_ID.fullmatch(identifier) and identifier not in _environment_secrets():
        return identifier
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
    text = redact_secrets(text)
    for pattern, marker in PERSONAL_DETAILS:
        text = pattern.sub(marker, text)
    return _ELEVEN_DIGITS.sub(_hide_if_cpf, text)


def _environment_secrets() -> list[str]:
    """Values of variables named like secrets, as typed and as a URL carries them, longest first."""
    values = [os.environ.get(name, "").strip() for name in _secret_variables(tuple(os.environ))]
    spellings = {
        form for value in values if len(value) >= 8 for form in (value, quote(os.fsencode(value), ""))
    }
    return sorted(spellings, key=lambda value: (-len(value), value))


@lru_cache(maxsize=4)
def _secret_variables(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if SECRET_VARIABLE.search(name.upper())]


def _hide_if_cpf(match: re.Match[str]) -> str:
    """Check digits tell a CPF from other numbers, however it is punctuated and whatever it touches."""
    digits = [int(char) for char in match[0] if char.isdecimal()]
    for size in (9, 10):
        weighted = sum(digit * (size + 1 - place) for place, digit in enumerate(digits[:size]))
        if weighted * 10 % 11 % 10 != digits[size]:
            return match[0]
    return NATIONAL_ID


def _hide_if_random(match: re.Match[str]) -> str:
    """A key of no known make: long hex, or letters and digits that alternate more than words do."""
    token = match[0]
    if _LONG_HEX.search(token) or _CALLS_ITSELF_SECRET.search(token):
        return SECRET
    for part in re.split(r"[/_-]", token) if token.islower() or token.isupper() else [token]:
        changes = sum(
            left.isdigit() != right.isdigit() or (left.islower() and right.isupper())
            for left, right in pairwise(filter(str.isalnum, part))
        )
        has_digit = any(map(str.isdigit, part))
        if len(part) >= 20 and changes * (5 if has_digit else 4) >= len(part):
            return SECRET
    return token
