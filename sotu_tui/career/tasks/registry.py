"""The sixteen career tasks, with the user's own."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sotu_tui.career.fallbacks.fit import MATCHER
from sotu_tui.career.tasks import extraction, guidance
from sotu_tui.tasks.registry import Registry

# Each fallback on the full-length cases. docs/tasks.md gives the method.
_ACCURACY = {
    "ats_review": 0.45,
    "career_advice": 0.22,
    "domain_classification": 0.12,
    "github_profile_analysis": 0.75,
    "github_repo_analysis": 0.44,
    "job_extraction": 0.23,
    "lattes_extraction": 0.17,
    "match_explanation": 0.2,
    "portfolio_gap_analysis": 0.14,
    "profile_item_extraction": 0.16,
    "public_exam_extraction": 0.48,
    "radar_explanation": 0.42,
    "resume_extraction": 0.47,
    "resume_tailor": 0.48,
    "source_enrichment": 0.47,
    "wishlist_builder": 0.18,
}


def career_tasks(files: Iterable[Path] = ()) -> Registry:
    tasks = (replace(task, accuracy=_ACCURACY[task.id]) for task in (*extraction.TASKS, *guidance.TASKS))
    return Registry(tuple(tasks), files, MATCHER)
