"""Keeps credentials out of the labels, messages and reports that mention a user's retriever."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

MASK = "***"
LIKELY_LENGTH = 8  # a shorter value is more likely a word that other text has too

_SECRET_WORD = r"(?:key|token|secret|pass(?:word|wd)?|pwd|credentials?|auth(?:orization)?|signature|cookie)"
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORD}|_pat)(?:_?(?:id|base|\d+))?$", re.IGNORECASE)
# Only what a credential is made of, so that a mask never hides what a command does from whoever approves it.
_VALUE = r"""["']?(?P<secret>[\w%+=~-][\w%+=~./:-]*)"""
_IN_A_SPEC = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"://(?P<secret>[^/\s?#;|&`(){}]+)@",
        rf"(?:{_SECRET_WORD}|[?&](?:code|sig))={_VALUE}",
        rf"\s--?[\w-]{{0,40}}(?:key|token|secret|password)\s+(?!-){_VALUE}",
        rf"(?:bearer\s+|(?:key|token):\s*){_VALUE}",
    )
]
_SHORTEST_SECRET = 4
_SCHEMES = ("bearer", "basic", "token")
_PLAIN_HEADERS = ("accept", "content-type", "user-agent", "accept-language")


def public_spec(spec: str) -> str:
    """The spec as it may be shown and stored: without a URL's password, or the value of a key or token."""
    if spec.startswith("python:"):
        return spec
    for pattern in _IN_A_SPEC:
        spec = pattern.sub(_mask_match, spec)
    return spec


def is_masked(spec: str) -> bool:
    return public_spec(spec.replace(MASK, "secret")) == spec and MASK in spec


def secrets_in_spec(spec: str) -> list[str]:
    found = [match["secret"] for pattern in _IN_A_SPEC for match in pattern.finditer(spec)]
    return [*found, *(secret.partition(":")[2] for secret in found)]


def secrets_in_headers(headers: Iterable[tuple[str, str]]) -> list[str]:
    values = [value for name, value in headers if name.lower() not in _PLAIN_HEADERS]
    return [word for value in values for word in (value, *value.split()) if word.lower() not in _SCHEMES]


def secrets_in_environment() -> list[str]:
    return named_secrets(os.environ.items())


def named_secrets(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The values, of variables or headers, that are named as credentials are. `PWD` is only a folder."""
    values = [value for name, value in pairs if _SECRET_NAME.search(name) and not value.startswith("/")]
    return [
        part for value in values for part in {value, value.rpartition(" ")[2]} if len(part) >= LIKELY_LENGTH
    ]


def mask(text: str, secrets: Iterable[str]) -> str:
    """The text without the secrets, even one that was cut short where the text has an ellipsis."""
    forms = {form for secret in secrets for form in (secret, quote(secret, safe=""), unquote(secret))}
    for secret in sorted(forms, key=lambda form: (-len(form), form)):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
            for length in range(len(secret) - 1, _SHORTEST_SECRET - 1, -1) if "…" in text else ():
                text = text.replace(f"{secret[:length]}…", f"{MASK}…")
    return text


def _mask_match(match: re.Match[str]) -> str:
    start, end = (position - match.start() for position in match.span("secret"))
    return match[0][:start] + MASK + match[0][end:]
