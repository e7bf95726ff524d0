"""Evaluating a workspace: its inputs, the run, the gates and the saved report."""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.checkpoint import Checkpoint
from sotu_tui.evaluation.evaluate import Evaluation
from sotu_tui.evaluation.gates import GateSet
from sotu_tui.evaluation.inputs import Input, InputRole, file_digest
from sotu_tui.evaluation.outcomes import Outcome
from sotu_tui.evaluation.report import Report, check_can_save, load_report
from sotu_tui.evaluation.settings import EvaluationSettings
from sotu_tui.evaluation.trec_export import write_qrels, write_run
from sotu_tui.files.guard import check_write, real_path
from sotu_tui.files.roles import Role
from sotu_tui.files.wording import listed
from sotu_tui.files.writing import append_line, write_atomic
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.operations.fixing.edits import origin_texts
from sotu_tui.privacy.masking import public_spec
from sotu_tui.subjects import Subject
from sotu_tui.workspace import assembly
from sotu_tui.workspace.overlay import read_edits
from sotu_tui.workspace.reports import save_report
from sotu_tui.workspace.settings import with_value
from sotu_tui.workspace.trust_actions import retriever_scripts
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
    budget = (options.budget or settings.budget) if subject.has_schemas else None
    settings = settings.model_copy(update={"budget": budget})
    stored = settings if subject.uses_stored_gates else EvaluationSettings(gates=settings.memory_gates)
    if settings.gates and not (stored.gates or options.gates or workspace.catalog_paths):
        workspace.notify_once("The gates in sotu.toml are for tools. For memory, name them memory_gates.")
    baseline = _open_baseline(workspace, options, stored.baseline)
    named_by, makes_baseline = None if options.gates else workspace.settings_path, bool(options.save_baseline)
    gates = GateSet(
        options.gates or stored.gates, baseline, settings, named_by=named_by, makes_baseline=makes_baseline
    )
    out = workspace.report_path(subject) if options.save else None
    _check_outputs(out, options, subject)
    inputs = record_inputs(workspace, subject)

    report, outcomes = _evaluate(workspace, subject, options, settings, inputs, progress)
    gates.apply(report)
    for warning in report.warnings:
        workspace.notify(warning)
    if baseline or options.gates or stored.gates:
        _warn_of_unshipped_fixes(workspace, subject)
    if options.export_qrels:
        write_qrels(options.export_qrels, [outcome.query for outcome in outcomes], private=subject.is_private)
    if options.export_run:
        write_run(options.export_run, outcomes, max(settings.sweep), private=subject.is_private)
    _write_ci_files(report, options)
    if out and baseline and baseline.path and baseline.path.resolve() == out.resolve() and not report.passed:
        workspace.notify(
            f"{out} is also the baseline, so it is left as it was. Use --out to keep this report."
        )
    elif out:
        save_report(workspace, report, out)
    return report


def _warn_of_unshipped_fixes(workspace: Workspace, subject: Subject) -> None:
    """Another system gets the overlay only here, so its gate could pass on text that it never ships."""
    from sotu_tui.operations.fixing.shipping import unshipped_tools

    if assembly.is_built_in(workspace, subject) or not assembly.edit_kinds(workspace, subject):
        return
    if names := unshipped_tools(workspace):
        workspace.notify(
            f"The gates were checked with fixes that are in {workspace.overlay_path.name} but not in your "
            f"catalog, for {listed(names, 3)}. To check the tools that you ship, add --no-overlay."
        )


def _check_outputs(out: Path | None, options: EvaluationOptions, subject: Subject) -> None:
    """Before any query is asked."""
    if out:
        check_can_save(out)
    earlier = check_can_save(options.save_baseline) if options.save_baseline else None
    if earlier and (other := Subject.named(earlier.get("subject"), subject)) is not subject:
        problem = f"This is a report about {other}, so it is not overwritten"
        raise InputError(problem, path=options.save_baseline, mend="Name another file")
    exports = [
        (options.export_qrels, Role.QRELS),
        (options.export_run, Role.RUN_EXPORT),
        (options.junit, Role.JUNIT),
        (options.markdown, Role.SUMMARY),
    ]
    for path, role in exports:
        if path:
            check_write(path, role)
    named = [real_path(path) for path in (out, options.save_baseline, *(path for path, _ in exports)) if path]
    if twice := next((path for path in named if named.count(path) > 1 and not path.is_char_device()), None):
        raise InputError("Two outputs would go to this file", path=twice, mend="Give each its own name")


def _write_ci_files(report: Report, options: EvaluationOptions) -> None:
    from sotu_tui.evaluation.ci_files import compact_baseline, junit, markdown

    private = report.subject.is_private
    if options.junit:
        write_atomic(options.junit, junit(report), Role.JUNIT, private=private)
    if options.markdown and str(options.markdown) == os.environ.get("GITHUB_STEP_SUMMARY"):
        append_line(
            options.markdown, markdown(report).encode(), Role.SUMMARY
        )  # the step may have written more
    elif options.markdown:
        write_atomic(options.markdown, markdown(report), Role.SUMMARY, private=private)
    if options.save_baseline:
        write_atomic(options.save_baseline, compact_baseline(report), Role.REPORT, private=private)


def record_inputs(workspace: Workspace, subject: Subject) -> list[Input]:
    """Taken before the files are read, so that a change during the run leaves the report stale."""
    settings_path = workspace.settings_path
    calibration = assembly.calibration_path(workspace, subject)
    named: list[tuple[InputRole, Path | None]] = [
        *((subject.source_role, path) for path in workspace.source_paths(subject)),
        ("examples", workspace.examples_path if "example" in subject.edit_kinds else None),
        ("gold", workspace.gold_path(subject)),
        ("queries", workspace.files[subject].queries),
        ("run", workspace.files[subject].run),
        ("overlay", workspace.overlay_path if assembly.edit_kinds(workspace, subject) else None),
        ("settings", settings_path if settings_path and settings_path.exists() else None),
        ("calibration", calibration if calibration.exists() else None),
    ]
    inputs = [Input.of(role, path) for role, path in named if path]
    # An overlay that is left out counts as absent, so the report does not pass for one that used it.
    unused = () if workspace.uses_overlay else ("overlay",)
    return [replace(each, sha256=None) if each.role in unused else each for each in inputs]


def _evaluate(
    workspace: Workspace,
    subject: Subject,
    options: EvaluationOptions,
    settings: EvaluationSettings,
    inputs: list[Input],
    progress: Progress | None,
) -> tuple[Report, list[Outcome]]:
    gold = assembly.open_gold(workspace, subject)
    takes_edits = assembly.capabilities(workspace, subject).take_edits
    # Gold is about tools unless it says otherwise, so only the other mismatch can be told.
    if takes_edits and gold.subject is not subject and gold.subject.is_private:
        problem = f"These queries expect {gold.subject.plural}, not {subject.plural}"
        raise InputError(problem, path=gold.path, mend=f"Use '{gold.subject.eval_command}'")
    edits = [edit for edit in read_edits(workspace.overlay_path) if Subject.of_edit(edit.target) is subject]
    if options.per_k:
        asked_again = with_value(workspace.settings, f"{subject.retriever_section}.per_k", True)
        workspace = replace(workspace, settings=asked_again)
    with assembly.open_retriever(workspace, subject) as retriever:
        evaluation = Evaluation(
            retriever,
            gold,
            settings,
            subject,
            catalog=assembly.catalog_of(workspace, subject),
            edited_queries=origin_texts(edits, gold) if assembly.edit_kinds(workspace, subject) else (),
            experiments=options.experiments,
            inject_typos=options.inject_typos,
        )
        with resumable(workspace, subject, inputs, fresh=options.fresh) as checkpoint:
            outcomes = evaluation.run(progress, checkpoint)
            report = evaluation.report(outcomes, progress)
    report.inputs = inputs
    if retriever.ranker:
        ranked_with = assembly.effective_settings(workspace).ranker_settings(subject)
        report.settings[subject.section] = ranked_with.model_dump()
    elif spec := _live_spec(workspace, subject):
        report.settings["retriever"] = public_spec(spec)
    return report, outcomes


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
    code = [file_digest(script) for script in retriever_scripts(workspace, subject)]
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
            workspace.notify(f"Stopped. {kept:,} answers are kept: run it again within a day to resume.")
        raise
    checkpoint.discard()


def _forget_old(folder: Path) -> None:
    for path in folder.glob("*.jsonl"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _CHECKPOINT_SECONDS:
                path.unlink()


def _open_baseline(workspace: Workspace, options: EvaluationOptions, stored: str | None) -> Report | None:
    """A baseline that this run is asked to replace is not checked against."""
    path = options.baseline or (workspace.root / stored if workspace.root and stored else None)
    is_replaced = path and options.save_baseline and real_path(path) == real_path(options.save_baseline)
    return load_report(path) if path and (options.baseline or not is_replaced) else None
