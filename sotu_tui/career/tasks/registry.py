"""The sixteen career tasks, with the user's own."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sotu_tui.career.fallbacks.fit import MATCHER
from sotu_tui.career.tasks import extraction, guidance
from sotu_tui.tasks.registry import Registry

# Each fallback on the full-length cases. docs/tasks.md gives the method.
_ACCURACY = {
    "ats_review": 0.28,
    "career_advice": 0.17,
    "domain_classification": 0.07,
    "github_profile_analysis": 0.53,
    "github_repo_analysis": 0.34,
    "job_extraction": 0.19,
    "lattes_extraction": 0.14,
    "match_explanation": 0.12,
    "portfolio_gap_analysis": 0.09,
    "profile_item_extraction": 0.12,
    "public_exam_extraction": 0.31,
    "radar_explanation": 0.32,
    "resume_extraction": 0.38,
    "resume_tailor": 0.35,
    "source_enrichment": 0.37,
    "wishlist_builder": 0.12,
}


def career_tasks(files: Iterable[Path] = ()) -> Registry:
    tasks = (replace(task, accuracy=_ACCURACY[task.id]) for task in (*extraction.TASKS, *guidance.TASKS))
    return Registry(tuple(tasks), files, MATCHER)
