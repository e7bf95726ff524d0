"""The consolidated profile: `career-profile.json`, made from confirmed items when the user asks."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from sotu_tui.career.text.claims import item_claims
from sotu_tui.career.text.concepts import keys_of
from sotu_tui.career.text.levels import seniority_of
from sotu_tui.errors import InputError
from sotu_tui.files.documents import dump_json, read_document
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, previous_path, write_atomic
from sotu_tui.memory.items import OUTCOMES, MemoryItem, distinct
from sotu_tui.prose.statements import plain
from sotu_tui.tasks.words import work_models_in

PROFILE_FILE = "career-profile.json"
# The fields that say what the user has; the others are wishes, and the verdicts of earlier analyses.
OWN_FIELDS = {
    "technical_skills": "skill",
    "soft_skills": "skill",
    "education_summary": "education",
    "experience_summary": "experience",
    "project_highlights": "project",
    "likely_seniority": "resume",
    "links": "portfolio",
}
_SOFT = re.compile(
    r"\b(?:comunica\w+|communication|lideranca|leadership|teamwork|trabalho em equipe|negocia\w+|negotiation"
    r"|mentori\w+|empat\w+|organiza\w+|proativ\w+|proactiv\w+|adapta\w+|oratoria|team player"
    r"|motivat\w+|learner|public speaking"
    r"|soft[ _-]?skills?)\b"
)
_CONTRACTS = {"CLT": r"clt", "PJ": r"pj", "internship": r"estagio|internship", "freelance": r"freela\w*"}
_LISTED_PREFERENCES = {
    "target_roles": r"cargos?|roles?|objetivos?|objective|posicao|positions?",
    "preferred_locations": r"loca(?:l|is|liza\w+|tions?)|cidades?|cities",
    "target_companies": r"empresas?|compan(?:y|ies)",
}
_UNWANTED = re.compile(r"\b(?:nao|not|no(?= on)|never|nunca|sem|evit\w+|avoid\w*|exceto|except)\b[^.;]*")
_GAPS = re.compile(r"\b(?:gaps?|lacunas?|missing):\s*(.+?)(?:\.\s|\.?$)", re.IGNORECASE | re.MULTILINE)
_URL = re.compile(r"https?://[^\s<>\"')]*[^\s<>\"').,;:]")
_SKILL_LABEL = re.compile(r"^(?:skill|habilidade|compet[eê]ncia) ?: ?", re.IGNORECASE)
_MOST_SUMMARIES = 12
_MOST_STRENGTHS = 8

Profile = Mapping[str, Any]


def consolidate(items: Iterable[MemoryItem]) -> dict[str, Any]:
    """Only SotuHire's fields, since it reads this file too."""
    confirmed = sorted((item for item in items if item.confirmed), key=_newest_first)

    def of(*kinds: str) -> list[MemoryItem]:
        return [item for item in confirmed if item.kind in kinds]

    skills = _by_frequency(skill for item in confirmed if item.is_own_fact for skill in _skills(item))
    soft = [skill for skill in skills if _SOFT.search(plain(skill))]
    levels = [seniority_of(item.title) for item in of("experience", "resume")]
    seniority = max((level for level in levels if level is not None), default=None)
    wishes = _UNWANTED.sub(
        "", plain(". ".join(f"{item.content}. {' '.join(item.tags)}" for item in of("preference")))
    )
    gaps = [
        gap for item in of("job_analysis") for found in _GAPS.findall(item.content) for gap in _listed(found)
    ]
    held = {plain(skill) for skill in skills}
    return {
        "target_roles": _preferences(of("preference"), "target_roles"),
        "likely_seniority": "" if seniority is None else seniority.label,
        "technical_skills": [skill for skill in skills if skill not in soft],
        "soft_skills": soft,
        "education_summary": _titles(of("education")),
        "experience_summary": _titles(of("experience")),
        "project_highlights": _titles(of("project", "github_repo")),
        "links": list(
            distinct(url for item in of("portfolio", "github_profile") for url in _URL.findall(item.content))
        ),
        "preferred_modalities": work_models_in(wishes),
        "preferred_locations": _preferences(of("preference"), "preferred_locations"),
        "preferred_contracts": [
            name for name, words in _CONTRACTS.items() if re.search(rf"\b(?:{words})\b", wishes)
        ],
        "target_companies": _preferences(of("preference"), "target_companies"),
        "recurring_gaps": [gap for gap in _by_frequency(gaps) if plain(gap) not in held][:_MOST_STRENGTHS],
        "strengths": skills[:_MOST_STRENGTHS],
    }


def read_profile(path: Path) -> dict[str, Any]:
    """Empty when there is none yet."""
    if not path.exists():
        return {}
    profile = read_document(path).value
    if not isinstance(profile, dict):
        raise InputError("This is not a profile", path=path, mend="Move it away, and make a new one")
    return profile


def write_profile(path: Path, profile: Profile) -> dict[str, Any]:
    """Unknown fields are kept, as are wishes, links and a seniority that memory lacks. So is the old file."""
    with locked(path, private=True):
        saved = read_profile(path)
        kept = {name for name in saved if name.startswith(("target_", "preferred_", "links", "likely_"))}
        merged = saved | {name: value for name, value in profile.items() if value or name not in kept}
        if isinstance(links := saved.get("links"), list):
            merged["links"] = [*links, *(link for link in profile.get("links", ()) if link not in links)]
        if saved and saved != merged:
            write_atomic(previous_path(path), dump_json(saved), Role.ARCHIVE, private=True)
        write_atomic(path, dump_json(merged), Role.PROFILE, private=True)
    return merged


def _newest_first(item: MemoryItem) -> tuple[float, str]:
    return -(item.changed_at.timestamp() if item.changed_at else 0), item.id


def _skills(item: MemoryItem) -> list[str]:
    """A skill's title and any item's tags, unless the item's own text denies them."""
    named = [tag for tag in item.topic_tags if tag.casefold() not in OUTCOMES and ":" not in tag]
    if item.kind == "skill":
        is_heading = re.search(r"skills|habilidades|competencias|tecnologias", plain(item.title))
        named += _listed(item.content) if is_heading else [_SKILL_LABEL.sub("", item.title)]
    elif item.kind not in ("project", "experience", "project_evidence", "github_repo"):
        return []
    claimed = frozenset[str]().union(*(claim.keys for claim in item_claims(item, item.id, date.max)))
    return [name for name in distinct(named) if keys_of(name) and keys_of(name) <= claimed]


def _by_frequency(names: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    counts = Counter(spellings.setdefault(plain(name), name) for name in names)
    return sorted(counts, key=lambda name: (-counts[name], plain(name)))


def _titles(items: Sequence[MemoryItem]) -> list[str]:
    return list(distinct(item.title for item in items)[:_MOST_SUMMARIES])


def _preferences(items: Sequence[MemoryItem], field: str) -> list[str]:
    pattern = re.compile(rf"\b(?:{_LISTED_PREFERENCES[field]})\b")
    about = [
        item
        for item in items
        if pattern.search(plain(item.title)) and not _UNWANTED.search(plain(item.title))
    ]
    return list(distinct(value for item in about for value in _listed(item.content)))


def _listed(text: str) -> list[str]:
    return [value for part in re.split(r"[,;\n]", text) if (value := part.strip().rstrip("."))]
