"""The sixteen career tasks, with the user's own."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sotu_tui.career.fallbacks.fit import MATCHER
from sotu_tui.career.tasks import extraction, guidance
from sotu_tui.tasks.registry import Registry

# Each fallback on the unseen full-length cases. docs/tasks.md gives the method.
_ACCURACY = {
    "ats_review": 0.18,
    "career_advice": 0.19,
    "domain_classification": 0.12,
    "github_profile_analysis": 0.13,
    "github_repo_analysis": 0.19,
    "job_extraction": 0.21,
    "lattes_extraction": 0.14,
    "match_explanation": 0.15,
    "portfolio_gap_analysis": 0.03,
    "profile_item_extraction": 0.15,
    "public_exam_extraction": 0.11,
    "radar_explanation": 0.12,
    "resume_extraction": 0.21,
    "resume_tailor": 0.11,
    "source_enrichment": 0.21,
    "wishlist_builder": 0.03,
}


def career_tasks(files: Iterable[Path] = ()) -> Registry:
    tasks = (replace(task, accuracy=_ACCURACY[task.id]) for task in (*extraction.TASKS, *guidance.TASKS))
    return Registry(tuple(tasks), files, MATCHER)
