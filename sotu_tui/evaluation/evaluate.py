"""From a retriever and gold queries to a report."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from sotu_tui.basics import Progress
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.other_systems import catalog_file
from sotu_tui.discovery.ranker import tool_ranker
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation import cautions, sections
from sotu_tui.evaluation.calibration import Calibrator
from sotu_tui.evaluation.cases import RETURNED_TOP, ReportCase
from sotu_tui.evaluation.catalog_changes import stored_fingerprints
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.checkpoint import Checkpoint
from sotu_tui.evaluation.diagnosers import DIAGNOSERS
from sotu_tui.evaluation.experiments.adaptive_k import adaptive_summary, run_adaptive_k
from sotu_tui.evaluation.gates import GateSet
from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.evaluation.gold_names import with_own_names
from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.evaluation.grouping import group_failures
from sotu_tui.evaluation.outcomes import Outcome, run_queries
from sotu_tui.evaluation.report import Report, load_report
from sotu_tui.evaluation.settings import EXPERIMENTS, EvaluationSettings
from sotu_tui.evaluation.split import catalog_texts, is_held_out, leaked_ids
from sotu_tui.evaluation.summary import Experiments
from sotu_tui.evaluation.sweep import Sweep
from sotu_tui.evaluation.token_limit import advise
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.models import validate
from sotu_tui.retrievers.base import Retriever
from sotu_tui.retrievers.budget import within_budget
from sotu_tui.search.settings import SemanticSettings
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.memory.memory import Memory


def evaluate(
    system: "Catalog | Memory | Retriever | Callable[..., Any]",
    gold: GoldSet | StrPath | Iterable[Mapping[str, Any]],
    *,
    k: int | Iterable[int] | None = None,
    focus_k: int | None = None,
    experiments: Iterable[str] = (),
    progress: Progress | None = None,
    settings: Mapping[str, Any] | None = None,
    semantic: Mapping[str, Any] | None = None,
    gates: str | Iterable[str] = (),
    baseline: Report | StrPath | None = None,
    catalog: "Catalog | StrPath | Sequence[Any] | None" = None,
) -> Report:
    """Score a catalog, a memory, or a function `f(query[, k, mode, history, catalog])` over a sweep of K.

    `progress` is called with (done, total); raising from it cancels. `settings` takes the keys of
    `[evaluation]` and of the ranker's own table in sotu.toml. `catalog` describes a function's tools.
    """
    from sotu_tui.memory.memory import Memory

    ranking = dict(settings or {})
    own = {name: ranking.pop(name) for name in EvaluationSettings.model_fields if name in ranking}
    chosen = validate(EvaluationSettings, own, field="settings").with_sweep(k, focus_k)
    baseline = baseline or chosen.baseline
    checks = GateSet(
        ([gates] if isinstance(gates, str) else list(gates)) or chosen.gates,
        baseline if baseline is None or isinstance(baseline, Report) else load_report(baseline),
        chosen,
    )
    queries = gold if isinstance(gold, GoldSet) else load_gold(gold)
    is_memory = isinstance(getattr(system, "__self__", system), Memory)  # its `search` counts too
    subject = Subject.implied(names_memory=is_memory or queries.subject.is_private)
    if catalog is not None and not isinstance(catalog, Catalog):
        from sotu_tui.discovery.readers.loading import load_catalog

        catalog = load_catalog(catalog)
    with ExitStack() as opened:
        retriever = system
        if not isinstance(retriever, Retriever):
            retriever = opened.enter_context(_as_retriever(system, ranking, semantic, catalog))
        known = getattr(retriever, "catalog", catalog)
        evaluation = Evaluation(retriever, queries, chosen, subject, catalog=known, experiments=experiments)
        report = evaluation.report(evaluation.run(progress), progress)
    checks.apply(report)
    return report


def _as_retriever(
    system: object, settings: Mapping[str, Any], semantic: Mapping[str, Any] | None, catalog: Catalog | None
) -> Retriever:
    from sotu_tui.memory.memory import Memory

    models = None if semantic is None else validate(SemanticSettings, semantic, field="semantic")
    if catalog is not None and not callable(system):
        raise InputError(
            "catalog= is only for evaluating a function of your own", field="catalog", mend="Leave it out"
        )
    if isinstance(system, Catalog):
        return tool_ranker(system, validate(DiscoverySettings, settings, field="settings"), semantic=models)
    if isinstance(system, Memory):
        merged = system.settings.model_dump(exclude_unset=True) | dict(settings)
        return system.ranker(validate(type(system.settings), merged, field="settings"), models)
    if not callable(system):
        mend = "Pass a function, or what load_catalog() or open_memory() returns"
        raise InputError(f"This is a {type(system).__name__}, not a catalog or a retriever", mend=mend)
    if settings or semantic:
        field = f"settings.{next(iter(settings))}" if settings else "semantic"
        raise InputError("This does not apply to a function", field=field, mend="Leave it out")
    from sotu_tui.retrievers.function import FunctionRetriever

    if not catalog:
        return FunctionRetriever(system)
    return FunctionRetriever(system, items=catalog.items, catalog=catalog_file(catalog))


class Evaluation:
    """Making one checks what it is given, so that a mistake is told before any query is asked."""

    def __init__(
        self,
        retriever: Retriever,
        gold: GoldSet,
        settings: EvaluationSettings,
        subject: Subject,
        *,
        catalog: Catalog | None = None,
        edited_queries: Iterable[str] = (),
        experiments: Iterable[str] = (),
        inject_typos: float = 0,
    ) -> None:
        self._retriever = within_budget(retriever, settings.budget)
        self._catalog = catalog
        self._gold = gold = with_own_names(gold, retriever.items)
        self._settings = settings
        self._subject = subject
        self._catalog_version = (catalog.version if catalog else None) or gold.tool_catalog_version
        self._leaked = leaked_ids(gold, [*catalog_texts(catalog or ()), *edited_queries])
        self._experiments = _known_experiments(experiments) | ({"typo"} if inject_typos else set())
        self._inject_typos = inject_typos
        if not gold.queries:
            raise InputError("There are no gold queries", mend="Add a query and its expected tool")
        if not any(retriever.answers(query.id, query.query) for query in gold):
            mend = f"Its query ids must be the gold file's, such as '{gold.queries[0].id}'"
            raise InputError("The saved run ranks none of the gold queries", mend=mend)
        if retriever.can.rank_new_queries and not any(query.query for query in gold):
            mend = "Score a saved run with --run, or give the texts with 'sotu memory eval --queries FILE'"
            raise InputError("TREC qrels hold no query text to rank", path=gold.path, mend=mend)
        if "typo" in self._experiments and (retriever.items is None or not retriever.can.rank_new_queries):
            problem = "The typo experiment needs a live retriever, and a catalog for its vocabulary"
            raise InputError(problem, mend="Name one with --catalog, and leave out --run")

    def run(self, progress: Progress | None = None, checkpoint: Checkpoint | None = None) -> list[Outcome]:
        queries, ks = self._gold.queries, self._settings.sweep
        self._retriever.prepare(progress)
        return run_queries(self._retriever, queries, ks, progress=progress, checkpoint=checkpoint)

    def report(self, outcomes: Sequence[Outcome], progress: Progress | None = None) -> Report:
        settings, retriever = self._settings, self._retriever
        ks, focus = settings.sweep, settings.focus
        sweep = Sweep(outcomes, retriever, settings.context_budget)
        calibrator = Calibrator([each for each in outcomes if each.query.is_answered], focus)
        typo = None
        mended: Mapping[str, Mapping[str, str]] = {}
        if "typo" in self._experiments:
            from sotu_tui.evaluation.experiments.typo import run_typo

            inject, seed = self._inject_typos, settings.seed
            typo, mended = run_typo(retriever, self._catalog, outcomes, focus, inject, seed, progress)
        adaptive = run_adaptive_k(outcomes, sweep, ks, focus) if "adaptive-k" in self._experiments else None
        cases = self._cases(outcomes, sweep, calibrator, mended, progress)
        dataset = sections.dataset(self._gold, sweep, retriever.items, self._catalog_version)
        mismatches = cautions.mismatches(outcomes, retriever, self._subject, focus, dataset.unknown_tools)
        return Report(
            dataset_version=dataset.dataset_version,
            tool_catalog_version=dataset.tool_catalog_version,
            dataset=dataset,
            catalog_fingerprints=stored_fingerprints(self._catalog),
            baseline_k48=sections.baseline(sweep),
            legacy_k48=sections.legacy(sweep),
            by_k={str(k): sweep.row(k) for k in ks},
            intervals={str(k): sweep.intervals(k) for k in ks},
            recommended=sections.recommended(sweep, cases, ks, settings.recall_target),
            token_limit=advise(outcomes, sweep, retriever, settings) if self._subject.has_schemas else None,
            adaptive=adaptive_summary(outcomes, sweep, ks),
            iteration=sections.iteration(sweep, focus),
            ci_gates=sections.ci_gates(sweep, focus),
            split={
                "tuning": sections.part(sweep, [not case.held_out for case in cases], focus),
                "held_out": sections.part(sweep, [case.held_out for case in cases], focus),
            },
            leakage=sections.leakage(sweep, cases, ks, focus),
            causes={Cause(group.name): len(group.cases) for group in group_failures(cases, "cause")},
            failed_calls=sum(outcome.error is not None for outcome in outcomes),
            calibration=calibrator.summary(),
            experiments=Experiments(typo, adaptive),
            cases=cases,
            focus_k=focus,
            failure_count=sum(case.failed for case in cases),
            subject=self._subject,
            retriever=retriever.label,
            settings={"ranker": retriever.ranker, "retriever": None, "evaluation": settings.as_recorded()},
            warnings=[*self._gold.warnings, *mismatches],
        )

    def _cases(
        self,
        outcomes: Sequence[Outcome],
        sweep: Sweep,
        calibrator: Calibrator,
        mended: Mapping[str, Mapping[str, str]],
        progress: Progress | None,
    ) -> list[ReportCase]:
        k, retriever = self._settings.focus, self._retriever
        diagnoser = DIAGNOSERS[self._subject](
            retriever, self._gold, k, ask_again=retriever.can.answer_cheaply
        )
        unknown = [None] * len(outcomes)
        confidences = iter(unknown if calibrator.confidences is None else calibrator.confidences.tolist())
        tokens = [None if math.isnan(count) else int(count) for count in sweep.tokens(k).tolist()]
        placements = sweep.placements(k)
        per_k = {} if retriever.prefix_stable else {at: sweep.placements(at) for at in self._settings.sweep}
        cases = []
        for index, outcome in enumerate(outcomes):
            query, ranking, placement = outcome.query, outcome.ranking(k), placements[index]
            failed = placement.fails(query, k)
            diagnosis = diagnoser.diagnose(outcome, mended_by=mended.get(query.id)) if failed else None
            if failed and progress:
                progress(len(outcomes), len(outcomes))  # so that it can still be cancelled
            cases.append(
                ReportCase.of(
                    query,
                    placement,
                    returned_top=tuple(ranking.names[: min(k, RETURNED_TOP)]),
                    failed=failed,
                    missing=tuple(placement.missing(query, k)) if failed else (),
                    top_score=ranking.top_score,
                    score_gap=ranking.score_gap,
                    confidence=next(confidences) if query.is_answered else None,
                    low_confidence=ranking.low_confidence,
                    schema_tokens=tokens[index],
                    cause=diagnosis.cause if diagnosis else None,
                    reason=diagnosis.reason if diagnosis else "",
                    texts=dict(diagnosis.texts) or None if diagnosis else None,
                    error=ranking.error,
                    held_out=is_held_out(query),
                    leaked=query.id in self._leaked,
                    per_k={at: column[index] for at, column in per_k.items()} or None,
                )
            )
        return cases


def _known_experiments(names: Iterable[str]) -> set[str]:
    wanted = {names} if isinstance(names, str) else set(names)
    for name in sorted(wanted.difference(EXPERIMENTS)):
        mend = did_you_mean(name, EXPERIMENTS) or f"Use one of: {', '.join(EXPERIMENTS)}"
        raise InputError(f"There is no experiment '{name}'", mend=mend)
    return wanted
