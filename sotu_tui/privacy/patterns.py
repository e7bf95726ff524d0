"""What secrets and personal details look like, each with the marker that takes its place.

Every pattern starts at the edge of a token or has bounded repeats, so the work is linear in the text.
"""

import re
from typing import NamedTuple

SECRET = "[secret]"
EMAIL = "[email]"
PHONE = "[phone]"
NATIONAL_ID = "[national id]"
PERSONAL = "[personal]"

_SECRET_WORD = (
    r"(?:(?:api|access|private|secret)[ _-]?keys?|[_-]key|chave d[ae] (?:api|acesso)|secrets?|segredo"
    r"|token(?:s(?!\W{0,4}\d))?|passw(?:or)?ds?|passphrase|pwd|senhas?|credentials?|session[ _-]?id|sessid"
    r"|signature|(?<![a-z])(?:auth|pass))"
)
_HEADER_WORD = r"(?:authorization|cookies?)"
_QUOTED = r"""\\"[^"\n]{1,8000}?\\"|"(?:[^"\\\n]|\\.){1,8000}"|'(?:[^'\\\n]|\\.){1,8000}'"""
# The comma form is a header as Python prints it: (b'cookie', b'a=1').
_ASSIGNED = r"""(?:\\?["'\]]{0,2}[ \t]{0,8}(?:=>|[:=]|%3[AD])\s{0,8}|["'],[ ]?(?=b["'])|>(?!\s))"""
_NOT_REDACTED = r"(?![\s>]|\[(?:secret|email|phone|national id)\](?![^\s,;&)}\]\"'.]))"

SECRET_FIELD = re.compile(
    rf"(?:{_SECRET_WORD}|{_HEADER_WORD}|^key|(?-i:[a-z]Key)|^chave|bearer|jwt|dsn|^session)s?$"
    r"|secret|passw(?:or)?d|authorization|cookie",
    re.IGNORECASE,
)
PERSONAL_FIELD = re.compile(
    r"(?:^|[ _-])(?:cpf|cnpj|rg|ssn|phone|telefone|celular|mobile|whatsapp|address|endere[cç]o)(?:$|[ _-])",
    re.IGNORECASE,
)
SECRET_VARIABLE = re.compile(
    r"KEY(?:S|ID|\d+)?$|KEY_|TOKEN(?!IZ)|SECRET|PASSW|PASS(?:_?\d+)?$|_PWD$|_PAT$|SENHA|CREDENTIAL|COOKIE|AUTH$"
    r"|AUTHORIZATION|SIGNATURE$|DSN"
)

# Hashes, UUIDs, ULIDs and the ids that model services give to calls: random, but they open nothing.
ORDINARY_ID = re.compile(
    r"(?<![^\W_])((?=\d*[a-f])[0-9a-f]{16,128}|(?=\d*[A-F])[0-9A-F]{32,128}|0[0-9A-HJKMNP-TV-Z]{25}"
    r"|(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"|(?:call|toolu|tooluse|msg|chatcmpl|resp|req|run|thread|asst|trace|span)[_-][A-Za-z0-9]{16,64})(?![^\W_])"
)

# Arguments are apart by spaces, or by quotes and a comma when a traceback prints them as a list.
_NEXT = r"""(?:["'], ?["']|[ \t]{1,8})"""
_ARGUMENTS = (
    r"""(?:(?! (?:ssh|scp|sftp|rsync|mkdir|cp|find|psql|docker) |&&|[|;] )[^\n]|(?<=\\)\n){0,400}?[\s"']"""
)
_USER = r"""["']?[^\s:%,"']{0,100}"""
# A short option means a password only to certain programs: `-p` is also a port, and "parents" to mkdir.
_PASSWORD_OPTIONS = {
    "curl": rf"(?:-[a-zA-Z]{{0,6}}[uU]{_NEXT}?|--(?:proxy-)?user(?:=|{_NEXT})){_USER}:",
    "http https xh": rf"-a{_NEXT}{_USER}:",
    "lftp": rf"-u{_NEXT}{_USER},",
    "smbclient rpcclient": rf"-U{_NEXT}?{_USER}%",
    "sqlplus expdp impdp": r"\w{1,60}/",
    "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb 7z 7za rar unrar": "-p",
    "sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell": (
        rf"-p{_NEXT}?"
    ),
    "login": rf"-p{_NEXT}?",
    "redis-cli valkey-cli": rf"-a{_NEXT}",
    "sqlcmd bcp isql zip unzip mosquitto_pub mosquitto_sub ipmitool": rf"-P{_NEXT}?",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami": rf"-w{_NEXT}?",
    "openssl": rf"-k{_NEXT}",
}
_NAMED_BY = {"login": rf"(?:docker|podman|nerdctl|buildah|skopeo|registry|az|oc|cf){_NEXT}login"}
# By the programs' names, all that comes before the password on their command line.
BEFORE_PASSWORD = {
    tuple(
        names.split()
    ): rf"\b(?i:{_NAMED_BY.get(names, names.replace(' ', '|'))})(?![\w:/]){_ARGUMENTS}{option}(?!\d+:\d)"
    for names, option in _PASSWORD_OPTIONS.items()
}
_ARGUMENT = rf"""(?!, ?["'])(?:{_QUOTED}|\[secret\]|[^\s"'`][^\s`]*?(?=["']?(?:[\s`]|$)|["'][,)\]}}]))"""


class Rule(NamedTuple):
    """`pattern` is tried only on a text that holds one of the `hints`, which ordinary text seldom does."""

    hints: tuple[str, ...]
    pattern: re.Pattern[str]
    replacement: str


def _after(hints: tuple[str, ...], before: str, value: str, marker: str = SECRET, flags: int = re.I) -> Rule:
    return Rule(hints, re.compile(f"({before})(?:{value})", flags), rf"\1{marker}")


_HEADER_HINTS = ("authorization", "cookie")
_SECRET_HINTS = (
    *("key", "chave", "secret", "segredo", "token", "pass", "pwd", "senha", "credential", "sess"),
    *("signature", "auth", "cookie"),
)
_KEY_PREFIXES = (
    *("sk-", "pk-", "rk-", "xai-", "pplx-", "nvapi-", "tvly-", "glpat-", "pypi-", "xox", "xapp-", "gocspx-"),
    *("k_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "whsec_", "shpat_", "dop_v1_", "lsv2_"),
    *("hf_", "r8_", "npm_", "key-", "ya29.", "sg.", "aq.", "eyj", "aiza", "akia", "asia", ":aa"),
)
CREDENTIALS = [
    _after(
        ("-----begin",), "", r"(?s:-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{1,50}-----|\Z))"
    ),
    # The second form is an address that was cut short before its `@`.
    _after(
        ("://",),
        "://",
        r"(?!\[secret\]@)(?:[^\s/:@]{0,200}:\S{1,500}|[^\s/@]{1,500})(?=@)|[^\s/:@]{0,200}:[^\s/@]{1,500}(?=…)",
    ),
    _after(("@tcp(", "@unix("), r"(?<![\w.-])[\w.-]{1,100}:", r"\S{1,500}(?=@(?:tcp|unix)\()"),
    _after(("hooks",), r"hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/", r"[\w/-]+"),
    _after(("=",), r"[?&#;](?:key|sig|code|sid|session|jwt|pass|appid)=", rf"{_NOT_REDACTED}[^\s&#\"']+"),
    *(_after(names, before, _ARGUMENT, flags=0) for names, before in BEFORE_PASSWORD.items()),
    _after(_HEADER_HINTS, _HEADER_WORD + _ASSIGNED, rf"{_NOT_REDACTED}(?:b?(?:{_QUOTED})|[^\n]+)"),
    _after(
        _SECRET_HINTS,
        _SECRET_WORD + _ASSIGNED,
        rf"{_NOT_REDACTED}(?:b?(?:{_QUOTED})|\[['\"][^\]]{{1,2000}}\]|(?:(?:bearer|basic) )?[^\s&]+)",
    ),
    _after(
        ("--", "-pass", "-storepass", "-keypass"),
        rf"(?:--[\w-]{{0,30}}?(?:{_SECRET_WORD}|cookie)|(?<![\w-])-(?:password|storepass|keypass)){_NEXT}",
        rf"(?!--){_ARGUMENT}",
    ),
    _after(("identified", "password"), r"\b(?:identified (?:with \w+ )?by|password) ", _QUOTED),
    _after(("login",), r"\blogin \S{1,100}\s{1,8}password ", rf"{_NOT_REDACTED}\S+"),
    _after(("bearer",), r"\bbearer[ \t]{1,8}", r"[\w.~+/=-]{8,}|[a-z]{0,7}\d\w*"),
    _after(("pass", "senha"), r"\b(?:password|passphrase|senha) (?:is|was|é|era) ", rf"{_NOT_REDACTED}\S+"),
    _after(("token", "key"), r"\b(?:token|api[ _-]?key)(?: is| was)? ", r"[\w.-]{16,}"),
    _after(
        ("basic ",), r"\bBasic ", r"(?=[A-Za-z0-9+/]{0,200}[a-z0-9][A-Z])[A-Za-z0-9+/]{12,}={0,2}", flags=0
    ),
    # "the token is a1b2c3d4", "API key provided: a1b2c3d4": a value with digits and letters, in prose.
    _after(
        _SECRET_HINTS,
        rf"(?:{_SECRET_WORD}|{_HEADER_WORD}|\bkey|\bchave)(?: (?:is|was|é|provided|used))?[:=]? ?"
        r"(?<![a-z])[\"']?",
        r"(?=[^\s\d]{0,200}\d)(?=[^\sa-z]{0,200}[a-z])[^\W_][^\s\"',;\[]{7,}",
    ),
    _after(
        _KEY_PREFIXES,
        "",
        r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{2}))(?:"
        r"(?:sk|pk|rk|xai|pplx|nvapi|tvly|glpat|pypi|xox[a-z]|xapp|GOCSPX)-[\w*-]{8,}"
        r"|(?:[spr]k_(?:live|test)|gh[pousr]|github_pat|whsec|shpat|dop_v1|lsv2)_[\w-]{8,}"
        r"|(?:hf|gsk|r8|npm|sk)_[A-Za-z0-9]{16,}|key-[0-9a-f]{32}"
        r"|(?:ya29|SG|AQ)\.[\w.-]{16,}"
        r"|eyJ[\w-]{6,}(?:\.[\w-]*){0,4}"
        r")|AIza[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{12,}|(?<!\d)\d{8,10}:AA[\w-]{30,}",
        flags=0,
    ),
]

ADDRESSES = [
    _after(
        ("@", "＠", "%40", "at]", "at)", "arroba"),
        "",
        r"(?<![\w.+'-])[\w.+'-]+(?:@|＠|%40| ?[\[(](?:at|arroba)[\])] ?)"
        r"[\w-]+(?:(?:\.| ?[\[(](?:dot|ponto)[\])] ?)[\w-]+)+",
        EMAIL,
    ),
    _after(("linkedin.com/", "t.me/"), r"(?:linkedin\.com/in|\bt\.me)/", r"[\w%-]+", PERSONAL),
]

# No pattern of PERSONAL_NUMBERS matches a text without this.
LONG_NUMBER = re.compile(r"\d(?:[\W_]{0,3}\d){6}")
_EDGE, _END = r"(?<![^\W_])(?<![^\W_]-)(?<!\d[.,])", r"(?![^\W_]|-[^\W_]|[.,]\d)"
_GAP = r"[\s.\-‐-―/]"
# Each of these two counts only if its check digits are right. A card starts as the large issuers' do.
CARD = re.compile(
    rf"{_EDGE}(?:(?:4\d|5[0-8]|2[2-7]|35|6\d)\d\d([ -]?)\d{{4}}\1\d{{4}}\1\d{{4}}"
    rf"|3[47]\d\d([ -]?)\d{{6}}\2\d{{5}}){_END}"
)
IBAN = re.compile(r"(?<![^\W_])[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?(?![^\W_])")
PERSONAL_NUMBERS = [
    (
        re.compile(r"(?i)((?<![a-z])(?:cpf|cnpj|rg|ssn)[^\d\n\[]{0,12})\d(?:[\s.,/_-]{0,3}\d){6,13}x?"),
        rf"\1{NATIONAL_ID}",
    ),
    (
        re.compile(
            r"(?i)((?:phone|fone|(?<![a-z])(?:tel|cel|celular|mobile|whatsapp))\W{0,4})\d(?:[ .-]?\d){7,13}"
        ),
        rf"\1{PHONE}",
    ),
    (re.compile(r"(?<!\d)\d{3}\.\d{3}\.\d{3}[-./]\d{2}(?!\d)"), NATIONAL_ID),
    (re.compile(r"(?<!\d)\d{2}\.\d{3}\.\d{3}(?:/\d{4}-\d{2}|-[\dXx])(?!\d)"), NATIONAL_ID),
    (re.compile(rf"(?<![^\W_])\+ ?\(?\d(?:(?:{_GAP}|[()]){{0,2}}\d){{7,14}}"), PHONE),
    (re.compile(rf"\(0?\d{{2,3}}\) ?(?:9{_GAP}?)?\d{{3,4}}{_GAP}?\d{{4}}(?!\d)"), PHONE),
    (re.compile(rf"{_EDGE}\d{{3}}(?:{_GAP}{{0,3}}\d{{3}}){{2}}{_GAP}{{0,3}}\d{{2}}{_END}"), NATIONAL_ID),
    (re.compile(rf"{_EDGE}\d{{3}}-\d{{2}}-\d{{4}}{_END}"), NATIONAL_ID),
    (
        # "2019-2023" is a period and "4000-6000" a range, not numbers to call.
        re.compile(
            rf"{_EDGE}(?:(?:\d{{1,2}}[ .-])?\d{{2,4}}[ .-](?:9[ .-]?)?|9[ .]?"
            r"|(?![01]|20|\d\d00-\d\d00)(?=\d{4}-))"
            rf"(?!(?:19|20)\d\d[ .-]?(?:19|20)\d\d)\d{{3,4}}[ .-]?\d{{4}}{_END}"
        ),
        PHONE,
    ),
    (re.compile(rf"{_EDGE}\d{{10,14}}{_END}"), PHONE),
]
