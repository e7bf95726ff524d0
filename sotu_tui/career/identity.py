"""When two captures are the same job, whichever portal they came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

from sotu_tui.career.text.levels import SENIORITY_WORDS, Seniority
from sotu_tui.memory.items import UNCONFIRMED, MemoryItem, distinct
from sotu_tui.prose.statements import plain

_TRACKING = re.compile(
    r"utm_\w*|trk\w*|tracking\w*|ref(?:id|errer|erer)?|src|source|origin|from|[a-z]*clid"
    r"|jobboardsource|lipi|ebp"
    r"|gh_src|lever-\w+|mc_\w+|_\w+|position|pagenum|originalsubdomain|alternatechannel|campaign"
    r"|medium|share\w*|tk"
)
_URL = re.compile(r"https?://[^\s<>\"')]+")
_WORK_MODE = r"remot[oae]|hibrid[oa]|hybrid|presencial|on ?site|home office|100%"
_NOT_OF_THE_ROLE = re.compile(
    rf"\((?:[ao]|as|[mfwdx](?:/[mfwdx])+)\)|/a\b|\b(?:{_WORK_MODE}|vaga|pessoa|clt|pj|de|da|do|em"
    rf"|of|the|nivel)\b"
)
_LEGAL_FORM = re.compile(r"(?:[ ,]+(?:ltda|s[./ ]?a|inc|llc|ltd|gmbh|corp|co|me|eireli|epp)\b\.?)+$")
_TITLE_PARTS = re.compile(r" [-–—|@·•] | (?:at|na|no) (?=[A-ZÀ-Ý])")
_LABELLED = r"(?:^|[.;|] )(?:{}) ?: ?(.+?)(?=\. |[;|]|$)"
_COMPANY = re.compile(_LABELLED.format("empresa|company|employer"), re.IGNORECASE | re.MULTILINE)
_LOCATION = re.compile(_LABELLED.format("local|localiza..o|location|cidade"), re.IGNORECASE | re.MULTILINE)
_GRADES = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


@dataclass(frozen=True, slots=True)
class JobIdentity:
    role: frozenset[str]
    seniority: frozenset[Seniority]
    company: str
    city: str
    urls: frozenset[str]


def canonical_url(url: str) -> str:
    """Without its scheme, `www`, tracking parameters, fragment and closing slash."""
    try:
        parts = urlsplit(url.strip() if "//" in url else f"//{url.strip()}")
        host = (parts.hostname or "").removeprefix("www.")
    except ValueError:
        return url.strip()
    if host.endswith("linkedin.com") and (
        job := re.search(r"(?:/view/(?:[^/?]*-)?|currentJobId=)(\d+)", url)
    ):
        return f"linkedin.com/jobs/view/{job[1]}"
    kept = sorted(pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0].lower()))
    route = f"#{parts.fragment}" if "/" in parts.fragment else ""
    return f"{host}{parts.path.rstrip('/')}{'?' if kept else ''}{urlencode(kept)}{route}"


def identify(item: MemoryItem) -> JobIdentity:
    """The company is the one that the content labels, or else the last part of "Role - Company"."""
    parts = [part for part in _TITLE_PARTS.split(item.title) if _role_words(part) or _seniority(part)]
    labelled = _COMPANY.search(item.content)
    names_company = len(parts) > 1 and _role_words(parts[-1])
    company = _company_key(labelled[1] if labelled else parts[-1] if names_company else "")
    role = " ".join(part for place, part in enumerate(parts) if not place or _company_key(part) != company)
    place = _LOCATION.search(item.content)
    city = re.split(r"[,/(]| - ", re.sub(_WORK_MODE, "", plain(place[1])).strip(" -,(/"))[0] if place else ""
    links = (*item.source_refs, item.source, item.source_id or "")
    urls = frozenset(canonical_url(link) for link in links if _URL.match(link) or link.startswith("www."))
    city = "" if city.strip(" .)") in ("brasil", "brazil") else city.strip(" .)")
    return JobIdentity(_role_words(role), _seniority(role), company, city, urls)


def same_job(first: JobIdentity, second: JobIdentity) -> str | None:
    """Why the two are one job, if they are."""
    if first.company and second.company and first.company != second.company:
        return None
    if first.seniority and second.seniority and first.seniority != second.seniority:
        return None
    if (shared := first.urls & second.urls) and first.role & second.role:
        return f"Same address without tracking parameters ({min(shared)})"
    if first.city and second.city and first.city != second.city:
        return None
    is_alike = (first.role, first.seniority, first.company) == (second.role, second.seniority, second.company)
    return "Same role, seniority and company" if is_alike and first.company and first.role else None


class Opportunities:
    """The known jobs, looked up by what a capture could share with them."""

    def __init__(self, items: Iterable[MemoryItem]) -> None:
        self._known: dict[str, tuple[MemoryItem, JobIdentity]] = {}
        self._ids_by_key: dict[object, list[str]] = {}
        for item in items:
            if item.kind == "opportunity":
                self._note(item)

    def capture(self, item: MemoryItem, now: datetime) -> MemoryItem:
        """The item itself if the job is new, or else the known one, updated."""
        identity = identify(item)
        for key in _keys(identity):
            for known, known_identity in map(self._known.__getitem__, self._ids_by_key.get(key, ())):
                if reason := same_job(known_identity, identity):
                    return self._note(_merged(known, item, reason, now))
        return self._note(item)

    def _note(self, item: MemoryItem) -> MemoryItem:
        identity = identify(item)
        self._known[item.id] = item, identity
        for key in _keys(identity):
            self._ids_by_key.setdefault(key, []).append(item.id)
        return item


def _keys(identity: JobIdentity) -> list[object]:
    return [*sorted(identity.urls), (identity.role, identity.company)]


def _merged(known: MemoryItem, new: MemoryItem, reason: str, now: datetime) -> MemoryItem:
    """Nothing that either capture said is lost."""
    refs: dict[str, str] = {}
    for ref in distinct(
        (known.source, *known.source_refs, new.source, *new.source_refs, new.source_id or "")
    ):
        refs.setdefault(canonical_url(ref) if _URL.match(ref) else ref, ref)
    said = plain(known.content)
    lines = filter(str.strip, new.content.split("\n"))
    added = [
        line for line in lines if not re.search(rf"(?<!\w){re.escape(plain(line.strip()))}(?![\w+#])", said)
    ]
    tags = distinct((*known.tags, *new.tags))
    merged = replace(
        known,
        content="\n".join(filter(None, [known.content, *added])),
        source_refs=tuple(refs.values()),
        confidence=max(known.confidence, new.confidence),
        tags=tuple(tag for tag in tags if tag.casefold() != UNCONFIRMED or not known.confirmed),
    )
    if merged == known:
        return known
    return replace(merged, deduplication_reason=f"{reason}: “{new.title}” from {new.source}.", updated_at=now)


def _seniority(text: str) -> frozenset[Seniority]:
    folded = plain(text).replace("pl/sql", "").replace("/", " / ")
    return frozenset(level for level, pattern in SENIORITY_WORDS.items() if pattern.search(folded))


def _role_words(text: str) -> frozenset[str]:
    folded = _NOT_OF_THE_ROLE.sub(" ", plain(text)).replace("pl/sql", "plsql").replace("/", " / ")
    for pattern in SENIORITY_WORDS.values():
        folded = pattern.sub(" ", folded)
    words = re.findall(r"[\w+#]+", re.sub(r"\b(back|front|full)[- ]", r"\1", folded))
    # "Desenvolvedora" and "Engenheira" name the same job as their masculine forms.
    return frozenset(_GRADES.get(word) or re.sub(r"(?<=\w{4})[ao]s?$", "", word) for word in words)


def _company_key(name: str) -> str:
    return re.sub(r"\W", "", _LEGAL_FORM.sub("", re.sub(r"\(.*\)", "", plain(name)).strip(" .")))
