"""Fallbacks that read what a person wants, and what they rule out."""

import re
from collections.abc import Iterator

from sotu_tui.career.fallbacks.fit import add_fit, note_results, posting_in
from sotu_tui.career.fallbacks.labels import domains_in
from sotu_tui.career.fallbacks.patterns import CONTRACT, MONEY, currency_of, labelled, listed, sums_in
from sotu_tui.career.fallbacks.postings import PLACE, places_named, salaries
from sotu_tui.career.text.concepts import list_items
from sotu_tui.career.text.credentials import is_not_held
from sotu_tui.career.text.occupations import names_occupation
from sotu_tui.career.text.resume import is_a_name, resume_facts
from sotu_tui.prose.statements import plain, text_lines
from sotu_tui.tasks.draft import Draft, matches
from sotu_tui.tasks.material import WISH, Sentence
from sotu_tui.tasks.words import WORK_MODELS, keys_in, words_in, work_models_in

_ROLES = labelled(
    "(?:target|desired|preferred) (?:roles?|positions?|jobs?|titles?)|roles?|positions?|cargos?"
    "|cargos desejados|objetivo|goal"
)
_PLACES = labelled(
    "(?:preferred )?locations?|based in|where|onde|cit(?:y|ies)|loca(?:l|is|lizacao|lidade|l de trabalho)"
    "|cidades?"
)
_ROLE_AFTER = re.compile(
    r"\b(?:(?:work|working|jobs?|roles?|positions?|career) (?:as|in)|become"
    r"|(?:move|switch|change|transition)(?: from [^,.]{1,60}?)? (?:to|into)"
    r"|(?:trabalhar|atuar) (?:como|com|na area de)|(?:vagas?|cargos?|emprego)(?: \w+)? (?:de|como)"
    r"|(?:migrar|mudar|transicao)(?: d[aeo] [^,.]{1,60}?)? para|quero ser|me tornar|also consider"
    r"|possibly as) (?:an? |uma? )?([^,.;?!]+)"
)
_ROLE_BEFORE = re.compile(
    r"\b(?:looking for|seeking|want)(?! to| is) (?:an? )?([^,.;]{1,60}?) (?:jobs?|roles?|positions?)\b"
    r"|^(?!(?:i|my|an?|the|only|any)\b)(\w+(?: \w+){0,2}) (?:jobs|roles|positions)\b(?! ?:)"
)
_BARE_ROLE = re.compile(r"^((?:[^,.;: ]+ ?){1,5})(?:[,.;]|$)")
_BARE_PLACES = re.compile(r"(?:(?:[A-ZÀ-Ý][\w-]+|d[aeo]s?)(?:,? or |,? ou |, | |\.?$))+")
# What is or was so, and what other people do, is no wish.
_NARRATES = re.compile(
    r"^(?:\w+: )?(?:(?:my|our|meus?|minhas?) (?!goal|aim|dream|target|ideal|pref|minimum|objetivo|meta"
    r"|sonho|pretens)"
    r"|(?:i|we) (?:earn|make|lived|was|worked|used to|have been)\b|currently|today|hoje|atualmente|ganho"
    r"|fui|ja )|^(?:there is|nao ha) |.*\b(?:suggest\w*|tell(?:s|ing) me|sugere\w*|dizem|a friend|um amigo"
    r"|uma amiga)\b"
)
_ASKS = re.compile(
    rf"{WISH.pattern}|^[\w ]{{1,25}}: |\b(?:need|must|has to|minimum|at least|avoid|rule out|interested"
    r"|ideal\w*|open to"
    r"|accept|would (?:\w+ )?(?:take|move|work|consider|go)|suits?|is out|please|no \w+ (?:jobs?|work|roles?)"
    r"|pretensao|preciso|aceito|descarto|evito|minimo|pelo menos|tem que|topo)\b"
    r"|^(?:\S+ ){0,5}\S+$"
)
_PERSONAL = re.compile(
    r"(?:eu |i )?(?:gosto|adoro|posso|moro|tenho disponib|disponib|like|love|enjoy|live|can (?:start|move"
    r"|relocate)|am (?:available|moving|free)|available|references?|referencias)\w*\b"
)
_PLACE_ALONE = re.compile(r"(?:[A-ZÀ-Ý][\w.]+ ?){1,3}(?:, |/| - )[A-Z]{2}")
_LONG_NOTE_SENTENCES = 12
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,]\d)? ?(?:k|mil)\b")
_ROLE_END = re.compile(
    r" (?:in|near|at|with|for|paying|because|if|porque|se|em|perto|com|que|no|na) | (?:too|also|tambem)\b"
)
_REFUSING = re.compile(
    r"^(?:(?:i|eu|do|not|\w+n't|cannot|never|no|nao|nunca|sem|nem|without|except|exceto|avoid\w*"
    r"|evit\w+|dislike"
    r"|hate|would|take|consider|a|want|like|accept|quero|aceito|gosto|posso|nada|de|to|any|work|trabalho"
    r"|trabalhar|in|em|com|with|any\w+|everything|but|other than|rule out|excluding|stay away from|interested"
    r"|descarto|recuso"
    r"|dispenso|tudo,?|qualquer \w+,?|menos|distancia|longe|mais|mudar para|move to|fully|totalmente) )+"
)
_NO_THING = re.compile(
    r"(?:gostaria|would|go back|voltar|sair|mind|know|sei|as|even|however|since|because|pois|mesmo)\b"
    r"|(?:\S+ ){7}"
)
_IS_OUT = re.compile(r"([\w -]{3,30}?) (?:(?:is|are) out\b(?! of (?!the q))|está fora|nem pensar)")
_QUALIFIES = re.compile(r" (?:as an?|in an?|at an?|como|no|na|em) ")
_WIDEST_PAY_GAP = 3
_LIMIT = re.compile(
    r"\b(?:cannot|can't|unable|do not want|don't want|avoid|can only|only available"
    r"|nao (?:posso|quero|aceito|consigo)|evito|so (?:posso|consigo))\b"
)


def build_wishlist(draft: Draft) -> None:
    sentences = _wishes(draft)
    refusals = [refused for sentence in sentences for refused in _refusals(sentence)]
    ruled_out = {
        model for refused in refusals if len(refused.split()) <= 3 for model in work_models_in(refused)
    }
    for role, sentence in _roles(sentences):
        draft.add("target_roles", role, sentence)
    for sentence in sentences:
        for model in work_models_in(sentence.stated):
            if model not in ruled_out:
                draft.add("work_models", model, sentence)
        for refused in _refusals(sentence):
            draft.add("exclusions", refused, sentence)
    draft.add_matches("contracts", CONTRACT, sentences)
    draft.add_matches("salary", MONEY, sentences)
    draft.add_matches("salary", _THOUSANDS, sentences)
    for place, sentence in _places(sentences):
        draft.add("locations", place, sentence)
    draft.warn("needs_confirmation")


def explain_radar(draft: Draft) -> None:
    wishes = _wishes(draft)
    offered = draft.material.sentences(*draft.material.confirmed("job"))
    offered_keys = [keys_in(sentence.stated) for sentence in offered]

    def add_if_offered(field: str, text: str, sentence: Sentence) -> None:
        if (
            keys_in(text)
            and any(keys_in(text) <= keys for keys in offered_keys)
            and (field != "conflicts" or _stand_together(text, offered))
        ):
            draft.add(field, text, sentence)

    models = [found for pattern in WORK_MODELS.values() for found in matches(pattern, wishes)]
    for text, sentence in (*_roles(wishes), *_places(wishes), *models, *matches(CONTRACT, wishes)):
        add_if_offered("reasons", text, sentence)
    for sentence in wishes:
        draft.found("preferences")
        for refused in _refusals(sentence):
            add_if_offered("conflicts", refused, sentence)
    wanted = {model for text, _ in models for model in work_models_in(text)}
    given = {model for sentence in offered for model in work_models_in(sentence.stated)}
    if wanted and given and wanted.isdisjoint(given):
        draft.warn("work_model_mismatch")
    if _pays_too_little(offered, wishes):
        draft.warn("pay_below_wish")
    if draft.material.confirmed("person"):
        add_fit(draft, "matched", "gaps")
    elif posting_in(draft.material).requirements:
        draft.found("requirements")


def _stand_together(text: str, sentences: list[Sentence]) -> bool:
    """ "Boarding schools" is not in "the school board"."""
    wanted = [word.key for word in words_in(text)]
    for sentence in sentences:
        found = [word.key for word in words_in(sentence.stated) if word.key in wanted]
        if any(found[place : place + len(wanted)] == wanted for place in range(len(found))):
            return True
    return False


def advise(draft: Draft) -> None:
    material = draft.material
    facts = [fact for source in draft.input("context") for fact in resume_facts(material.text(source))]
    names = {fact.text for fact in facts if fact.line == 1 and is_a_name(fact) and not domains_in(fact.text)}
    lines = [line for source in draft.input("context") for line in text_lines(material.text(source))]
    headings = {
        line.text for line in lines if line.is_table_head or (line.depth and not names_occupation(line.text))
    }
    told = "\n".join(fact.text for fact in facts if fact.kind != "preference")
    for sentence in material.sentences(*material.confirmed("person", "preference")):
        is_own = sentence.source in draft.input("context")
        if _LIMIT.search(plain(sentence.text)):
            draft.add("constraints", sentence.text, sentence)
        elif sentence.is_wish and sentence.source.origin == "input":
            draft.add("goals", sentence.text, sentence)
        elif not (sentence.is_wish or sentence.is_contact_line or sentence.text in names):
            stated = sentence.stated.split("  ")[0]
            is_fact = not is_own or all(
                item in told for item in list_items(sentence.text.partition(": ")[2] or sentence.text)
            )
            if len(words_in(stated)) > 1 and is_fact and not _is_no_strength(sentence, headings):
                draft.add("strengths", stated, sentence)
    for role, sentence in _roles(_wishes(draft)):
        draft.add("research", role, sentence)
        draft.found("goals")
    add_fit(draft, "lead_with", "next_steps", "next_steps")
    if material.confirmed("job"):
        draft.found("target_posting")
    note_results(draft, material.confirmed("person"))


def _is_no_strength(sentence: Sentence, headings: set[str]) -> bool:
    """A heading, an aside, a place, or something that has lapsed or is not yet there."""
    is_aside = (
        _PERSONAL.match(plain(sentence.text))
        or sentence.text.startswith("(")
        or _PLACE_ALONE.fullmatch(sentence.text)
    )
    return bool(sentence.text in headings or is_aside or is_not_held(sentence.text))


def _wishes(draft: Draft) -> list[Sentence]:
    sources = draft.material.confirmed("preference", "person")
    wishes = [sentence for sentence in draft.material.sentences(*sources) if sentence.is_wish]
    if len(wishes) <= _LONG_NOTE_SENTENCES:
        return wishes
    return [one for one in wishes if not _NARRATES.match(plain(one.text)) and _ASKS.search(plain(one.text))]


def _places(wishes: list[Sentence]) -> Iterator[tuple[str, Sentence]]:
    for text, sentence in matches(_PLACES, wishes):
        yield from ((place, sentence) for place in listed(text))
    for sentence in wishes:
        found = PLACE.findall(sentence.stated)
        if _BARE_PLACES.fullmatch(sentence.stated) and re.search(
            " or | ou ", sentence.stated
        ):  # "Lyon or Nantes."
            found += [name for name in listed(sentence.stated) if not _names_work(name)]
        named = (name for name in places_named(sentence.stated) if not any(name in one for one in found))
        yield from ((place, sentence) for place in (*found, *named))


def _names_work(text: str) -> bool:
    return bool(
        domains_in(text) or names_occupation(text) or work_models_in(text) or CONTRACT.match(plain(text))
    )


def _pays_too_little(offered: list[Sentence], wishes: list[Sentence]) -> bool:
    """Sums far apart are taken to be for different periods, such as a month and a year."""
    pay, wish = (
        next((text for text, _ in found), "") for found in (salaries(offered), matches(MONEY, wishes))
    )
    most, least = max(sums_in(pay), default=0), min(sums_in(wish), default=0)
    return currency_of(pay) == currency_of(wish) and most < least <= most * _WIDEST_PAY_GAP


def _roles(sentences: list[Sentence]) -> Iterator[tuple[str, Sentence]]:
    for sentence in sentences:
        folded, places = plain(sentence.wished), places_named(sentence.wished)
        found = [one for pattern in (_ROLES, _ROLE_AFTER, _ROLE_BEFORE) for one in pattern.finditer(folded)]
        # A list of wishes may have no verb: "Pastry chef, in Lyon".
        bare = None if found or WISH.search(folded) else _BARE_ROLE.match(folded)
        for match in [bare] if bare and domains_in(bare[1]) else found:
            start, end = match.span(match.lastindex or 0)
            cut = _ROLE_END.search(folded, start, end)
            for role in listed(sentence.wished[start : cut.start() if cut else end].split("  ")[0]):
                if role in places:  # "jobs in Lyon"
                    continue
                terms = (
                    word for word in role.split() if not (work_models_in(word) or CONTRACT.match(plain(word)))
                )
                yield " ".join(terms), sentence


def _refusals(sentence: Sentence) -> Iterator[str]:
    """The things that a sentence rules out, without the words that rule them out."""
    blanked = "".join(
        one if kept == " " else "\0" for one, kept in zip(sentence.text, sentence.wished, strict=True)
    )
    for stretch in filter(None, map(str.strip, blanked.split("\0"))):
        opening = _REFUSING.match(plain(stretch))
        thing = stretch[opening.end() if opening else 0 :]
        cut = _QUALIFIES.search(plain(thing))
        things = listed(re.sub(r" nem | nor ", ", ", thing[: cut.start() if cut else None]))
        yield from (one for one in things if not _NO_THING.match(plain(one)))
    if out := _IS_OUT.match(sentence.text):
        yield out[1]
