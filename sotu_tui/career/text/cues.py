"""The words by which a posting asks for something, and those of the rest that it says."""

import re

from sotu_tui.career.text.credentials import asks_for_credential
from sotu_tui.career.text.levels import DEGREE_WORDS, PROFICIENCY_WORDS, levels_in
from sotu_tui.prose.durations import durations_in
from sotu_tui.prose.statements import plain

OPTIONAL = re.compile(
    r"\b(?:desejave(?:l|is)|diferencia(?:l|is)|preferencialmente|(?:de|\w+mos|tera|terao|tem) preferencia"
    r"|opciona(?:l|is)|bem[- ]vind[oa]s?|valorizad[oa]s?|valorizamos|preferimos|se destaca\w*"
    r"|(?:conta|soma|ganha|vale)\w* (?:\w+ )?(?:pontos?|a (?:seu )?favor)|sai\w* na frente|melhor ainda"
    r"|(?:sera|seria|e) (?:muito )?(?:otimo|bom|legal|util|interessante|uma vantagem)"
    r"|ajuda(?= (?:muito )?(?:se|ter)\b|\W*$)|nice[- ]to[- ]have|good to have|(?:an?|um) (?:\w+ )?(?:plus"
    r"|bonus|advantage|asset)|(?:bonus|extra) points|preferred|preferably|preferable|ideally|desirable"
    r"|desired|optional|helpful|advantageous|beneficial|even better|(?:would|will"
    r"|'d) (?:also )?(?:be (?:\w+ )?(?:nice|great|useful|handy)|help(?=\W*$| if))|(?:welcomed?|useful|valued"
    r"|appreciated|helps)(?=(?: too)?\W*$|,? but| if)|stands? out|sets? you apart|preference (?:is|will be"
    r"|goes|may be)|we(?:'d| would)? (?:also )?(?:prefer|love (?:it|to see))|(?:glad|pleased|happy"
    r"|delighted) to see|(?:vist[oa]s? )?com bons olhos|bem vist[oa]s?|in your favou?r|an edge)\b"
)
REQUIRED = re.compile(
    r"\b(?:obrigatori[oa]s?|necessari[oa]s?|imprescindive(?:l|is)|indispensave(?:l|is)|exig(?!ente)\w+"
    r"|requer|requisitos?|asks for|(?:precisa|deve|devera)(?: \w+)? \w*[aei]r|voce (?:\w+ )?precisar? de"
    r"|e preciso|(?:e|sao) (?:essencia|fundamenta)\w+|pedimos|tem (?:que|de) \w*[aei]r|esperamos(?: \w+)? que"
    r"|nao abrimos mao|required|requires?|mandatory|must|essential|non-negotiable|compulsory|(?:am"
    r"|are) asking for|a requirement|precisamos que|eliminatori[oa]s?|(?:you(?:'ll| will)?|applicants"
    r"|candidates?)(?: will)?(?: also)? needs?|(?:is|are) (?:also )?(?:needed|necessary|expected)(?! to)"
    r"|you (?:also )?have to|only consider|we (?:also )?(?:ask for|expect|insist on))\b"
)
# The nouns and verbs of having a skill.
ASKS = re.compile(
    r"\b(?:experien\w+|conhecimentos?|knowledge|vivencia|you have|proficien\w+|degree|familiar\w*|skills?"
    r"|ability|able to|dominio|habilidades?|capacidade|certifica\w+|should|ideal|understanding|comfortable"
    r"|competen\w+|fluen\w+|background in|track record|exposure|diploma|qualifi\w+|pratica|nocoes|saber"
    r"|conhecer|possuir|formacao|curso)\b"
)
PERK = re.compile(
    r"\b(?:insurance|dental|pension|retirement|40[13] ?\(?[kb]|paid|pto|vacation|holidays?|leave|allowance"
    r"|stipend|discounts?|bonus|equity|salary|free|gym|laptop|tuition|reimburse\w+|flexible|budget for"
    r"|days? off|time off|per (?:hour|year|annum)|parking|meals?|lunch\w*|wellness|scheme|provided|funded"
    r"|plano (?:de saude|odont\w+|de carreira)|assistencia (?:medica|odont\w+)|vale|auxilio|seguro|ferias"
    r"|folgas?|remunera\w+|salario|bolsa|convenio|descontos?|participacao nos|plr|pag[oa]s?|refeic?\w+"
    r"|cesta|fretado|premi\w+|comissao|adicional|gratuit\w+|custead\w+|ajuda de)\b|[$£€] ?\d|\d ?%"
)
# The employer speaks of itself, of how it hires, or of whom it welcomes.
_ABOUT_THE_EMPLOYER = re.compile(
    r"^(?:our|noss[oa]s?|we(?:'re|'ve|'ll)?\b(?!(?: also| would|'d| do| really| will)* (?:requir|need|ask"
    r"|expect|only consider|prefer|want|value|love|insist|like|be (?:glad|pleased|happy|delighted) to see"
    r"|(?:are )?(?:\w+ )?(?:look|seek|hir|keen|after)))|somos|temos|oferecemos|if you (?:need|require"
    r"|are (?:excited|interested))|se voce precisa)\b|^\(.*\)$"
    r"|https?://|\w@\w|equal opportunit|regardless of|all backgrounds|underrepresent"
    r"|\b(?:by|before|until|ate(?: o dia)?) (?:\d\d?[/ ](?:de |\d|[ap]\.?m|[a-z]{3,9} 20)"
    r"|[a-z]{3,9} \d\d?, 20)"
)
# These tell of pay or of hiring too, unless they are what someone has worked with.
_OF_HIRING = re.compile(
    r"[$£€] ?\d|\b(?:accommodations?|adjustments?|disabilit\w+|mulheres|pessoas (?:negras|com deficiencia"
    r"|trans)|pcds?|diversidade|diversity|genero|gender|women|veterans|applications?|interviews?"
    r"|entrevistas?|candidaturas?"
    r"|inscricoes|curriculos?|cover letter|resumes?|cv|references|offers? (?:is|are)|deadline|closing date"
    r"|shortlist\w*|processo seletivo|selecionad[oa]s|admissao)\b"
)
_HAS_WORKED = re.compile(
    r"\b(?:experien\w+|vivencia|pratica|knowledge|conhecimento|you have|you've|saber|able to)\b"
)
_EMPLOYER_SPEAKS = re.compile(
    r"(?:our|noss[oa]s?|we(?:'ll| will| offer| provide| pay)|oferecemos|if you (?!have|hold|know|can))\b"
    r"|\(.*\)$|.*(?:\w@\w|https?://|\?$)|(?:up to |r)?[$£€] ?\d"
)
YOU = re.compile(r"(?:and |e )?(?:you(?:'ve|'re)?|voce)\b(?!'ll| (?:will|would|vai|ira|can expect|get|tera))")
_HAS_VERB = re.compile(
    r"(?<!that)(?<!which)(?<!who)(?<!que)(?<!you)(?<!voc[eê])(?<!as) (?:is|are|was|were|é|são|será|serão|foi"
    r"|fica|ficam) "
)
_REMARK = re.compile(
    r"^(?:is|are|was|will|it|they|this|that|there|nao|isso)\b|\b(?:we|we'll|us|nos (?:\w+mos)|(?!mini|ulti"
    r"|mes|ter|insu|consu|ra|ani|proxi|oti|maxi)\w{3,}[aei]mos)\b"
)


def asks_outright(sentence: str) -> bool:
    folded = plain(sentence)
    return bool(REQUIRED.search(folded) or OPTIONAL.search(folded))


def demands(sentence: str) -> bool:
    """True when it has a word of asking, or names something that only a person can have."""
    folded = plain(sentence)
    is_measured = bool(levels_in(sentence, DEGREE_WORDS)) or bool(levels_in(sentence, PROFICIENCY_WORDS))
    return bool(
        is_measured or REQUIRED.search(folded) or ASKS.search(folded) or asks_for_credential(sentence)
    )


def is_demand(text: str) -> bool:
    """As `demands`, or a length of time."""
    return demands(text) or bool(durations_in(text))


def names_demand(text: str) -> bool:
    """As `is_demand`, but a word such as "required" is not enough."""
    return is_demand(REQUIRED.sub(lambda cue: " " * len(cue[0]), plain(text)))


def is_about_employer(sentence: str) -> bool:
    folded = plain(sentence)
    worked, of_hiring = _HAS_WORKED.search(folded), _OF_HIRING.search(folded)
    if of_hiring and not (worked and worked.start() < of_hiring.start()):
        return True
    return bool(_ABOUT_THE_EMPLOYER.search(folded)) and not (
        worked and asks_outright(sentence) and "@" not in sentence
    )


def is_remark(text: str) -> bool:
    """A piece with a subject and a verb of its own is not the name of something to have."""
    text = re.sub(r"\(.*\)", "", text)
    is_clause = _HAS_VERB.search(text) and not (YOU.match(plain(text)) or ASKS.search(plain(text)))
    return bool(_REMARK.search(plain(text)) or is_clause) or not re.search(r"[^\W\d]", text)


def employer_speaks(sentence: str) -> bool:
    folded = plain(sentence)
    is_offer = folded.startswith("if you") and OPTIONAL.search(folded)
    return bool(_EMPLOYER_SPEAKS.match(folded)) and not is_offer
