"""The redactor as a retriever or a server needs it: for its address or command, and for what it says."""

import re
from collections.abc import Iterable

from sotu_tui.privacy.patterns import BEFORE_PASSWORD, SECRET
from sotu_tui.privacy.redaction import redact_secrets

MASK = "***"

_SECRET_WORD = r"(?:key|token|secret|pass(?:word|wd)?|pwd|credentials?|auth(?:orization)?|signature|cookie)"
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
] + [re.compile(rf"""{before}["']?(?P<secret>[\w%+=~./:@!#^-]+)""") for before in BEFORE_PASSWORD.values()]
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


def mask(text: str, secrets: Iterable[str] = ()) -> str:
    """A message without these secrets, nor any other that the redactor recognises."""
    return redact_secrets(text, secrets).replace(SECRET, MASK)


def _mask_match(match: re.Match[str]) -> str:
    start, end = (position - match.start() for position in match.span("secret"))
    return match[0][:start] + MASK + match[0][end:]
