"""What a statement claims, apart from what it denies or only wishes for."""

import re

from sotu_tui.prose.statements import plain

_KNOWING = (
    r"(?:experien\w+|knowledge|background|exposure|familiarity|skills?|training|degree|certifica\w+"
    r"|conhecimentos?|vivencia|pratica|dominio|formacao|registro|contato)"
)
_ADJECTIVES = (
    r"(?:(?:any|prior|previous|professional|formal|real|hands-on|practical|direct|work|muita|qualquer) )*"
)
# These cover a whole list: "never used Docker, Kafka or Spark".
_WIDE = re.compile(
    rf"""\b(?: (?:no|zero|without|little|sem|nenhuma?|pouca|pouco)
        \ {_ADJECTIVES.replace(" ", "[ ]")}{_KNOWING}
      | never | nunca | jamais | neither | unfamiliar | inexperienced | desconheco | lacks?(?:\ of)? | lacking
      | (?:do|did|have|has|had|am|can)(?:\ not|n't) | cannot | can't | i'm\ not
      | not\ (?:yet|familiar|experienced)
      | (?:have\ )?yet\ to
      | nao\ (?:tenho|tem|possuo|possui|sei|conheco|domino|falo|sou
        |tive|uso|utilizo|trabalho|\w+ei|fiz|conclui)
      | (?:gaps?|lacunas?|missing|faltam?|to\ learn|a\ aprender
        |interests?|interesses?|goals?|objective|objetivos?)\s*:
      | (?:want|wants|would\ like|hope|hoping|plan|intend|eager|willing|keen|looking|wish|aim|need)\ to
      | (?:would|'d)\ love\ to | (?:ambition|dream|goal|aim|plan)\ is | dream\ of | aspiring | hoping\ for
      | (?:studying|preparing|saving|signed\ up)\ for | working\ towards? | no\ longer
      | sonho | (?:meu\ )?objetivo\ e | (?:planos\ de|planejo)(?=\ \w*[aei]r\b)
      | espero | ainda\ nao | nao\ (?:fui|estou|\w{{3,}}[oi])
      | ^aprender | ^to\ become | considering | on\ my\ (?:\w+\ )?list | meta\ de | procuro
      | planning\ to | interested\ in | (?:currently|am|i'm|started|still|now)\ (?:learning|studying)
      | ^(?:learning|studying)(?!\ (?:and|&|management|design)) | ^seeking | ^looking\ for
      | quero | pretendo | gostaria | desejo | almejo | busco | preciso\ aprender
      | vou\ (?:aprender|estudar)
      | interesse\ (?:em|por) | interessad[oa]\ em | vontade\ de | aprendendo | estudando | em\ busca\ de
    )(?!\w)""",
    re.VERBOSE,
)
# These cover the next few words: "without downtime, using Kubernetes".
_NARROW = re.compile(r"\b(?:not|nao|nem|nor|none|nenhuma?|except|exceto|instead of|em vez de)\b(?!-)")
_WITHOUT = re.compile(r"\b(?:sem|without)\b")
# In Portuguese "no" is "in the", and follows a noun or a verb: "deploy no Kubernetes".
_ENGLISH_NO = re.compile(r"(?:^|(?<=[,;:(–—-]) ?|\b(?:with|have|has|had|and|but|is|are) )no\b(?![-.]| ?sql)")
_NOT_ONLY = re.compile(r" (?:only|just|so|apenas|somente)\b")
_TURN = (
    r"[;)]|\b(?:but|however|though|although|whereas|mas|porem|contudo|entretanto|embora|only|apenas"
    r"|somente)\b"
    r"|(?:,|\band|\be) (?:i|eu|tenho|possuo|sou|uso|domino|have|am|\w{3,}ei)\b|, (?:strong|solid"
    r"|expert|forte)"
)
_WIDE_END = re.compile(_TURN)
_NARROW_END = re.compile(rf"{_TURN}|,|\b(?:using|usando|utilizando|by|via|and)\b|(?<!nao) e\b")
_NOUN_END = re.compile(rf"{_NARROW_END.pattern}|\b(?:to|para|on|in|through|em|n[oa]s?)\b")
_OTHER_SUBJECT = re.compile(r"\b(?:when|where|so that|so|quando|onde) (?!i |eu |we )(?:\w+ ){1,4}$")
_SAYS_NOTHING_MORE = re.compile(
    rf"(?:\W|\b(?:{_KNOWING}|used?|worked|tried|touched|with|it|them|yet|any|at all|in production"
    rf"|professionally"
    r"|done|taken|held|got|fiz|sei|tenho|tirei|possuo|conheco|learn|usar|mexer|usei|utilizei|trabalhei"
    r"|aprender|com|isso|ainda|nenhuma?|em producao|ativo|informad[oa])\b)*"
)


def affirmed(statement: str, *, english: bool = True) -> str:
    """The statement with its denied and wished-for stretches blanked out, letter for letter."""
    folded = plain(statement)
    letters = list(statement)
    cues = [(_WIDE, _WIDE_END), (_NARROW, _NARROW_END), (_WITHOUT, _NOUN_END)]
    cues += [(_ENGLISH_NO, _NOUN_END)] if english else []
    for cue, ending in cues:
        for match in cue.finditer(folded):
            if _NOT_ONLY.match(folded, match.end()) or letters[match.end() - 1] == " ":
                continue
            turn = ending.search(folded, match.end())
            start, end = match.start(), turn.start() if turn else len(folded)
            is_of_others = _OTHER_SUBJECT.search(folded, max(0, start - 60), start)
            if (
                _SAYS_NOTHING_MORE.fullmatch(folded, match.end(), end) and not is_of_others
            ):  # "Docker: never used it"
                start = _start_of_subject(folded, start)
            letters[start:end] = " " * (end - start)
    return "".join(letters)


def _start_of_subject(folded: str, cue: int) -> int:
    before = re.sub(
        r"(?:\W|\b(?:which|that|que|i|eu|have|ainda|but|mas)\b)*$", "", folded[max(0, cue - 200) : cue]
    )
    return max(0, cue - 200) + max(before.rfind(mark) for mark in ",;") + 1
