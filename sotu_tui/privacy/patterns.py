"""What secrets and personal details look like, each with the marker that takes its place.

Every pattern starts at the edge of a token or has bounded repeats, so the work is linear in the text.
"""

import re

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
    r"KEY(?:S|_ID)?$|KEY_|TOKEN|SECRET|PASSW|_PASS$|_PWD$|_PAT$|SENHA|CREDENTIAL|COOKIE|AUTH$|AUTHORIZATION|DSN"
)

CREDENTIALS = [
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
            rf"(?:b?(?:{_QUOTED})|\[['\"][^\]]{{1,2000}}\]|(?:(?:bearer|basic) )?[^\s&]+)"
        ),
        rf"\1{SECRET}",
    ),
    (re.compile(rf"(?i)(--[\w-]{{0,30}}?{_SECRET_WORD} ){_NOT_REDACTED}\S+"), rf"\1{SECRET}"),
    (re.compile(r"(?i)(\bbearer[ \t]{1,8})(?:[\w.~+/=-]{8,}|[a-z]{0,7}\d\w*)"), rf"\1{SECRET}"),
    (
        re.compile(rf"(?i)(\b(?:password|passphrase|senha) (?:is|was|é|era) ){_NOT_REDACTED}\S+"),
        rf"\1{SECRET}",
    ),
    (re.compile(r"(?i)(\b(?:token|api[ _-]?key)(?: is| was)? )[\w.-]{16,}"), rf"\1{SECRET}"),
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
PERSONAL_DETAILS = [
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
    (re.compile(r"(?i)((?:linkedin\.com/in|\bt\.me)/)[\w%-]+"), rf"\1{PERSONAL}"),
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
