"""The closed labels that several tasks give: field of work, seniority and work model."""

from collections.abc import Sequence

from sotu_tui.career.fallbacks.domains import DOMAINS, domain_cues, domains_in
from sotu_tui.career.text.levels import Seniority, seniorities_in
from sotu_tui.prose.statements import plain
from sotu_tui.runs.results import About
from sotu_tui.tasks.definition import OutputField
from sotu_tui.tasks.draft import Draft
from sotu_tui.tasks.material import Sentence
from sotu_tui.tasks.words import WORK_MODELS


def work_models_in(text: str) -> list[str]:
    return [name for name, pattern in WORK_MODELS.items() if pattern.search(plain(text))]


def domain_field(about: About, name: str = "primary_domain", *, many: bool = False) -> OutputField:
    # A model may know an occupation that the cues do not, so only a contradiction strikes the label.
    return OutputField(
        name, "A field of work.", "label", about, many, DOMAINS, lambda t: domains_in(t) or DOMAINS
    )


def seniority_field(about: About) -> OutputField:
    def stated(text: str) -> list[str]:
        return [level.label for level in seniorities_in(text)]

    choices = tuple(level.label for level in Seniority)
    return OutputField("seniority", "The seniority that is stated.", "label", about, False, choices, stated)


def work_model_field(about: About, name: str = "work_model", *, many: bool = False) -> OutputField:
    return OutputField(
        name, "Where the work is done.", "label", about, many, tuple(WORK_MODELS), work_models_in
    )


def ranked_domains(sentences: Sequence[Sentence]) -> list[tuple[str, int, Sentence]]:
    """Each field of work with its count of cues and the sentence that shows it best."""
    by_sentence = [(domain_cues(one.stated), one) for one in sentences]
    return [
        (domain, len(cues), max(by_sentence, key=lambda pair: len(pair[0].get(domain, ())))[1])
        for domain, cues in domain_cues("\n".join(one.stated for one in sentences)).items()
    ]


def add_domain(draft: Draft, sentences: Sequence[Sentence]) -> None:
    for domain, _, sentence in ranked_domains(sentences)[:1]:
        draft.add("primary_domain", domain, sentence)
