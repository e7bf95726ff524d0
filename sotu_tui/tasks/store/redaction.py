"""Takes credentials, contact details and national ids out of anything bound for the store.

Redacting twice changes nothing more, so exported labels import back unchanged. Every pattern starts at
the edge of a token or has bounded repeats, which keeps the work linear in the length of the text.
"""

import hashlib
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any
from urllib.parse import quote

SECRET = "[secret]"
EMAIL = "[email]"
PHONE = "[phone]"
NATIONAL_ID = "[national id]"
LONGEST_ID = 200

_SECRET_WORD = (
    r"(?:api[ _-]?key|access[ _-]?key|private[ _-]?key|secret[ _-]?key|[_-]key|token|secret|passw(?:or)?d|pwd"
    r"|passphrase|senha|segredo|credentials?|session[ _-]?id|sessid|signature|(?<![a-z])auth)"
)
_HEADER_WORD = r"(?:authorization|cookies?)"
_QUOTED = r"""\\"[^"\n]{1,8000}?\\"|"(?:[^"\\\n]|\\.){1,8000}"|'(?:[^'\\\n]|\\.){1,8000}'"""
# The comma form is a header as Python prints it: (b'cookie', b'a=1').
_ASSIGNED = r"""(?:\\?["'\]]{0,2}[ \t]{0,8}(?:=>|[:=])[ \t]{0,8}|["'],[ ]?(?=b["']))"""
_NOT_REDACTED = r"(?![ \t>]|\[(?:secret|email|phone|national id)\](?![^\s,;&)}\]\"'.]))"

_SECRET_FIELD = re.compile(
    rf"(?:{_SECRET_WORD}|{_HEADER_WORD}|^key|(?-i:[a-z]Key)|^chave|bearer|jwt|dsn|^session)s?$"
    r"|secret|passw(?:or)?d|authorization|cookie",
    re.IGNORECASE,
)
_PERSONAL_FIELD = re.compile(
    r"(?:^|[ _-])(?:cpf|cnpj|rg|ssn|phone|telefone|celular|mobile|whatsapp|address|endere[cç]o)(?:$|[ _-])",
    re.IGNORECASE,
)
_SECRET_VARIABLE = re.compile(
    r"KEY(?:S|_ID)?$|KEY_|TOKEN|SECRET|PASSW|_PASS$|_PWD$|_PAT$|SENHA|CREDENTIAL|COOKIE|AUTH$|AUTHORIZATION|DSN"
)

_CREDENTIALS = [
    (
        re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{1,50}-----|\Z)", re.DOTALL),
        SECRET,
    ),
    (re.compile(r"(?<=://)(?!\[secret\]@)(?:[^\s/:@]{0,200}:[^\s]{1,500}|[^\s/@]{1,500})@"), f"{SECRET}@"),
    (
        re.compile(r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]+"),
        rf"\1{SECRET}",
    ),
    (
        re.compile(rf"(?i)([?&#;](?:key|sig|code|sid|session|jwt|pass|appid)=){_NOT_REDACTED}[^\s&#\"']+"),
        rf"\1{SECRET}",
    ),
    (
        re.compile(rf"(?i)({_HEADER_WORD}{_ASSIGNED}){_NOT_REDACTED}(?:b?(?:{_QUOTED})|[^\n]+)"),
        rf"\1{SECRET}",
    ),
    (
        re.compile(
            rf"(?i)({_SECRET_WORD}{_ASSIGNED}){_NOT_REDACTED}"
            rf"(?:b?(?:{_QUOTED})|(?:(?:bearer|basic) )?[^\s&]+)"
        ),
        rf"\1{SECRET}",
    ),
    (re.compile(rf"(?i)(--[\w-]{{0,30}}?{_SECRET_WORD} ){_NOT_REDACTED}\S+"), rf"\1{SECRET}"),
    (re.compile(r"(?i)(\bbearer[ \t]{1,8})[\w.~+/=-]{8,}"), rf"\1{SECRET}"),
    (re.compile(r"(\bBasic )(?=[A-Za-z0-9+/]{0,200}[a-z0-9][A-Z])[A-Za-z0-9+/]{12,}={0,2}"), rf"\1{SECRET}"),
    (
        # "the token is a1b2c3d4", "API key provided: a1b2c3d4": a value with digits and letters, in prose.
        re.compile(
            rf"(?i)((?:{_SECRET_WORD}|{_HEADER_WORD}|\bkey|\bchave)(?: (?:is|was|é|provided|used))?[:=]? ?"
            r"(?<![a-z])[\"']?)(?=[^\s\d]{0,200}\d)(?=[^\sa-z]{0,200}[a-z])[^\W_][^\s\"',;\[]{7,}"
        ),
        rf"\1{SECRET}",
    ),
    (
        re.compile(
            r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{2}))(?:"
            r"(?:sk|pk|rk|xai|pplx|nvapi|tvly|glpat|pypi|xox[a-z]|xapp|GOCSPX)-[\w*-]{8,}"
            r"|(?:[spr]k_(?:live|test)|gh[pousr]|github_pat|whsec|shpat|dop_v1|lsv2)_[\w-]{8,}"
            r"|(?:hf|gsk|r8|npm|sk)_[A-Za-z0-9]{16,}"
            r"|(?:ya29|SG|AQ)\.[\w.-]{16,}"
            r"|eyJ[\w-]{6,}(?:\.[\w-]*){0,4}"
            r")|AIza[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{12,}|(?<!\d)\d{8,10}:AA[\w-]{30,}"
        ),
        SECRET,
    ),
]

_EDGE, _END = r"(?<![^\W_])(?<![^\W_]-)(?<!\d[.,])", r"(?![^\W_]|-[^\W_]|[.,]\d)"
_GAP = r"[\s.\-‐-―/]"
_PERSONAL = [
    (
        re.compile(
            r"(?<![\w.+'-])[\w.+'-]+(?:@|＠|%40| ?[\[(](?:at|arroba)[\])] ?)"
            r"[\w-]+(?:(?:\.| ?[\[(](?:dot|ponto)[\])] ?)[\w-]+)+"
        ),
        EMAIL,
    ),
    (
        re.compile(r"(?i)((?<![a-z])(?:cpf|cnpj|rg|ssn)[^\d\n\[]{0,12})\d(?:[\s.,/_-]{0,3}\d){6,13}x?"),
        rf"\1{NATIONAL_ID}",
    ),
    (re.compile(r"(?<!\d)\d{3}\.\d{3}\.\d{3}[-./]\d{2}(?!\d)"), NATIONAL_ID),
    (re.compile(r"(?<!\d)\d{2}\.\d{3}\.\d{3}(?:/\d{4}-\d{2}|-[\dXx])(?!\d)"), NATIONAL_ID),
    (re.compile(rf"(?<![^\W_])\+ ?\(?\d(?:(?:{_GAP}|[()]){{0,2}}\d){{7,14}}"), PHONE),
    (re.compile(rf"\(0?\d{{2,3}}\) ?(?:9{_GAP}?)?\d{{3,4}}{_GAP}?\d{{4}}(?!\d)"), PHONE),
    (re.compile(rf"{_EDGE}\d{{3}}(?:{_GAP}{{0,3}}\d{{3}}){{2}}{_GAP}{{0,3}}\d{{2}}{_END}"), NATIONAL_ID),
    (re.compile(rf"{_EDGE}\d{{3}}-\d{{2}}-\d{{4}}{_END}"), NATIONAL_ID),
    (
        # Two years, as in "2019-2023", are a period and not a number to call.
        re.compile(
            rf"{_EDGE}(?:(?:\d{{1,2}}[ .-])?\d{{2,4}}[ .-](?:9[ .-]?)?|9[ .]?|(?=\d{{4}}-))"
            rf"(?!(?:19|20)\d\d[ .-]?(?:19|20)\d\d)\d{{3,4}}[ .-]?\d{{4}}{_END}"
        ),
        PHONE,
    ),
    (re.compile(rf"{_EDGE}\d{{10,14}}{_END}"), PHONE),
]
_ELEVEN_DIGITS = re.compile(r"(?<!\d)\d(?:[ .,_/-]?\d){10}(?!\d)")
_OPAQUE = re.compile(r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{20,}={0,2}")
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
    for pattern, marker in _CREDENTIALS:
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
    if len(identifier) <= LONGEST_ID and _redact_recognised(identifier) == identifier:
        return identifier
    return f"id-x{digest(identifier)[:16]}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def _hidden_by_name(name: object, value: Any) -> Any:
    is_token_count = isinstance(value, int) and str(name).lower().endswith("tokens")
    if value is None or isinstance(value, bool) or is_token_count:
        return value
    if _SECRET_FIELD.search(str(name)):
        return SECRET
    return "[personal]" if _PERSONAL_FIELD.search(str(name)) else redact_value(value)


def _redact_recognised(text: str) -> str:
    if len(text) < 6 and text.isascii():
        return text
    text = redact_secrets(text)
    for pattern, marker in _PERSONAL:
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
    return [name for name in names if _SECRET_VARIABLE.search(name.upper())]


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
    if _LONG_HEX.search(token):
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
