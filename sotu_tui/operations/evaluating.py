"""Evaluating a workspace: its inputs, the run, the gates and the saved report."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.checkpoint import Checkpoint
from sotu_tui.evaluation.evaluate import Evaluation
from sotu_tui.evaluation.gates import check_baseline, parse_gate
from sotu_tui.evaluation.inputs import Input, InputRole, file_digest
from sotu_tui.evaluation.outcomes import Outcome
from sotu_tui.evaluation.report import Report, load_report
from sotu_tui.evaluation.settings import EvaluationSettings
from sotu_tui.evaluation.summary import Gates
from sotu_tui.evaluation.trec_export import write_qrels, write_run
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.operations.fixing.edits import origin_texts
from sotu_tui.privacy.masking import public_spec
from sotu_tui.retrievers.specs import parse_spec
from sotu_tui.subjects import Subject
from sotu_tui.workspace import assembly
from sotu_tui.workspace.overlay import read_edits
from sotu_tui.workspace.reports import check_can_save, save_report
from sotu_tui.workspace.workspace import Workspace

_CHECKPOINT_SECONDS = 24 * 3600


def run_evaluation(
    workspace: Workspace,
    subject: Subject = Subject.TOOLS,
    options: EvaluationOptions | None = None,
    *,
    progress: Progress | None = None,
) -> Report:
    """Evaluate, check the gates, and save the report where the workspace keeps it, if anywhere."""
    options = options or EvaluationOptions()
    settings = workspace.settings.evaluation.with_sweep(options.k, options.focus_k)
    # The gates of sotu.toml are about tools.
    stored = settings if subject == "tools" else EvaluationSettings()
    named_by = None if options.gates else workspace.settings_path
    gates = [parse_gate(text, settings, path=named_by) for text in options.gates or stored.gates]
    baseline = _open_baseline(workspace, options.baseline, stored.baseline)
    if baseline and set(baseline.ks).isdisjoint(settings.sweep):
        mend = f"Evaluate at one of its own: --k {','.join(map(str, baseline.ks))}" if baseline.ks else None
        raise InputError("The baseline has no K in common with this sweep", path=baseline.path, mend=mend)
    out = workspace.report_path(subject) if options.save else None
    if out:
        check_can_save(out)
    inputs = record_inputs(workspace, subject)
    _check_exports(options, inputs, out)

    report, outcomes = _evaluate(workspace, subject, options, settings, inputs, progress)
    checks = [gate.check(report) for gate in gates]
    checks += check_baseline(report, baseline, settings) if baseline else []
    report.gates = Gates(all(check.passed for check in checks), checks)
    for warning in report.warnings:
        workspace.notify(warning)
    if options.export_qrels:
        write_qrels(options.export_qrels, [outcome.query for outcome in outcomes], private=subject.is_private)
    if options.export_run:
        write_run(options.export_run, outcomes, max(settings.sweep), private=subject.is_private)
    if out and baseline and baseline.path and baseline.path.resolve() == out.resolve() and not report.passed:
        workspace.notify(
            f"{out} is also the baseline, so it is left as it was. Use --out to keep this report."
        )
    elif out:
        save_report(workspace, report, out)
    return report


def record_inputs(workspace: Workspace, subject: Subject) -> list[Input]:
    """Taken before the files are read, so that a change during the run leaves the report stale."""
    is_tools, is_built_in = subject == "tools", assembly.is_built_in(workspace, subject)
    settings_path = workspace.settings_path
    calibration = assembly.calibration_path(workspace, subject)
    named: list[tuple[InputRole, Path | None]] = [
        *(("catalog", path) for path in workspace.catalog_paths if is_tools),
        ("examples", workspace.examples_path if is_tools else None),
        ("memory", None if is_tools else workspace.memory_path),
        ("gold", workspace.gold_path(subject)),
        ("run", workspace.files[subject].run),
        ("overlay", workspace.overlay_path if is_built_in else None),
        ("settings", settings_path if settings_path and settings_path.exists() else None),
        ("calibration", calibration if calibration.exists() else None),
    ]
    return [Input.of(role, path) for role, path in named if path]


def _evaluate(
    workspace: Workspace,
    subject: Subject,
    options: EvaluationOptions,
    settings: EvaluationSettings,
    inputs: list[Input],
    progress: Progress | None,
) -> tuple[Report, list[Outcome]]:
    gold = assembly.open_gold(workspace, subject)
    if gold.subject == "memory" and subject == "tools" and assembly.is_built_in(workspace, subject):
        raise InputError(
            "These queries expect memories, not tools", path=gold.path, mend="Use 'sotu memory eval'"
        )
    has_catalog = subject == "tools" and workspace.catalog_paths
    edits = [edit for edit in read_edits(workspace.overlay_path) if _is_about(edit.target, subject)]
    is_built_in = assembly.is_built_in(workspace, subject)
    if options.per_k and not is_built_in:
        section = "retriever" if subject == "tools" else "memory_retriever"
        outside = workspace.retriever_settings(subject).model_copy(update={"per_k": True})
        workspace = replace(workspace, settings=workspace.settings.model_copy(update={section: outside}))
    with assembly.open_retriever(workspace, subject) as retriever:
        evaluation = Evaluation(
            retriever,
            gold,
            settings,
            subject=subject,
            catalog=assembly.open_catalog(workspace) if has_catalog else None,
            edited_queries=origin_texts(edits, gold) if is_built_in else (),
            experiments=options.experiments,
            inject_typos=options.inject_typos,
        )
        with resumable(workspace, subject, inputs, fresh=options.fresh) as checkpoint:
            outcomes = evaluation.run(progress, checkpoint)
            report = evaluation.report(outcomes, progress)
    report.inputs = inputs
    report.settings |= _ranking_settings(workspace, subject)
    return report, outcomes


def _is_about(edit_target: str, subject: Subject) -> bool:
    return edit_target.startswith("memory.weights.") == (subject == "memory")


def _ranking_settings(workspace: Workspace, subject: Subject) -> dict[str, object]:
    if not assembly.is_built_in(workspace, subject):
        spec = _live_spec(workspace, subject)
        return {"ranker": None, "retriever": spec and public_spec(spec)}
    settings = assembly.effective_settings(workspace)
    name, section = ("discovery", settings.discovery) if subject == "tools" else ("memory", settings.memory)
    return {"ranker": section.ranker, "retriever": None, name: section.model_dump()}


def _live_spec(workspace: Workspace, subject: Subject) -> str | None:
    return None if workspace.files[subject].run else workspace.retriever_settings(subject).spec


@contextmanager
def resumable(
    workspace: Workspace, subject: Subject, inputs: Sequence[Input], *, fresh: bool = False
) -> Iterator[Checkpoint | None]:
    """An outside retriever's answers outlive an interruption, for as long as nothing they rest on changes."""
    if (spec := _live_spec(workspace, subject)) is None:
        yield None
        return
    folders = dict.fromkeys(filter(None, (Path.cwd(), workspace.root)))
    code = [file_digest(script) for folder in folders for script in parse_spec(spec).scripts(folder)]
    basis = repr((spec, subject, list(folders), code, [(each.role, each.sha256) for each in inputs]))
    folder = user_cache_path("sotu") / "checkpoints"
    _forget_old(folder)
    checkpoint = Checkpoint(
        folder / f"{hashlib.sha256(basis.encode(errors='replace')).hexdigest()[:24]}.jsonl"
    )
    if fresh:
        checkpoint.discard()
    if checkpoint.resumed:
        workspace.notify(
            f"Resuming with {checkpoint.resumed:,} answers from an interrupted run; --fresh asks again."
        )
    try:
        yield checkpoint
    except BaseException:
        if kept := checkpoint.resumed + checkpoint.written:
            workspace.notify(f"Stopped. {kept:,} answers are kept: run it again within a day to go on.")
        raise
    checkpoint.discard()


def _forget_old(folder: Path) -> None:
    for path in folder.glob("*.jsonl"):
        try:
            if time.time() - path.stat().st_mtime > _CHECKPOINT_SECONDS:
                path.unlink()
        except OSError:
            continue


def _open_baseline(workspace: Workspace, typed: Path | None, stored: str | None) -> Report | None:
    if typed:
        return load_report(typed)
    return load_report(workspace.root / stored) if workspace.root and stored else None


def _check_exports(options: EvaluationOptions, inputs: Sequence[Input], out: Path | None) -> None:
    taken = {recorded.path: f"the {recorded.role} file" for recorded in inputs}
    for name, path in (("report", out), ("qrels", options.export_qrels), ("run", options.export_run)):
        if path is not None:
            if path.resolve() in taken:
                problem = f"The {name} would overwrite {taken[path.resolve()]}"
                raise InputError(problem, path=path, mend="Name another file")
            taken[path.resolve()] = f"the {name}"
