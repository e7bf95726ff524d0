"""A report for CI: JUnit XML, Markdown for a pull request, and a baseline that reads well in a diff."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import orjson

from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.compare import DECIDING_METRIC
from sotu_tui.evaluation.metric_names import METRICS
from sotu_tui.evaluation.report import FORMAT_VERSION, Report
from sotu_tui.files.visible import markdown_code, markdown_text, visible
from sotu_tui.files.wording import counted, shortened
from sotu_tui.privacy.redaction import redact_secrets

_HEADLINE = ("recall", DECIDING_METRIC, "mrr", "ndcg", "violations", "avg_schema_tokens")
_MOST_ROWS = 20  # a comment on GitHub holds 65,536 characters
_LONGEST_TEXT = 200
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_WHERE_SET = (
    *("no_match", "require_all_primary", "acceptable_ranks", "forbidden_ranks", "max_rank", "grades"),
    *("cause", "low_confidence", "leaked"),
)


def junit(report: Report) -> bytes:
    """With gates, only what fails one is a failure, so that the file agrees with the exit status."""
    checks = report.gates.checks if report.gates else []
    blamed = {name for check in checks for name in check.ids}
    suites = Element("testsuites", name="sotu")
    if checks:
        suite = SubElement(suites, "testsuite", name="gates")
        for check in checks:
            test = SubElement(suite, "testcase", classname="sotu.gates", name=_xml(check.gate))
            if not check.passed:
                failure = SubElement(test, "failure", type="gate", message=_xml(check.detail))
                failure.text = "\n".join(map(_xml, check.lines))
    suite = SubElement(suites, "testsuite", name=f"queries at K={report.focus_k}")
    for case in report.cases:
        name, group = _xml(f"{case.id}: {_short(case.query)}"), _xml(case.category or report.subject)
        test = SubElement(suite, "testcase", classname=f"sotu.{group}", name=name)
        if case.id in blamed or (case.failed and not checks):
            reason = _xml(case.standing(report.focus_k))
            failure = SubElement(test, "failure", type=case.cause or "gate", message=reason)
            failure.text = f"{reason}\nReturned first: {_xml(', '.join(case.returned_top)) or 'nothing'}"
        elif case.failed:
            SubElement(test, "skipped", message=_xml(f"A failure that the gates allow. {case.reason}"))
    for element in (suites, *suites):
        for count, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            element.set(count, str(sum(1 for _ in element.iter(tag))))
    indent(suites)
    return bytes(tostring(suites, encoding="utf-8", xml_declaration=True)) + b"\n"


def markdown(report: Report) -> str:
    return "\n".join(_markdown_lines(report)) + "\n"


def _markdown_lines(report: Report) -> Iterator[str]:
    k, change, checks = report.focus_k, report.against_baseline, report.gates.checks if report.gates else []
    failed = [check for check in checks if not check.passed]
    verdict = f"{len(failed)} of {counted(len(checks), 'gate')} failed" if failed else "every gate passed"
    yield f"## Retrieval of {report.subject.plural}" + (f": {verdict}" if checks else "") + "\n"
    ranked_by = markdown_code(redact_secrets(report.retriever))
    queries = counted(len(report.cases), "query", "queries")
    yield f"{report.failure_count:,} of {queries} fail at K={k}, ranked by {ranked_by}.\n"
    yield from _metric_table(report)
    if checks:
        yield from ("| Result | Gate | Detail |", "|---|---|---|")
        for check in checks:
            result = "pass" if check.passed else "**FAIL**"
            yield f"| {result} | {markdown_code(check.gate)} | {markdown_text(check.detail)} |"
        yield ""
    by_id = {case.id: case for case in report.cases}
    broken, fixed = (change.broken, change.fixed) if change else ([], [])
    blamed = [
        name for name in dict.fromkeys(name for check in failed for name in check.ids) if name not in broken
    ]
    shown = {*broken, *blamed}
    others = [case.id for case in report.failures if case.id not in shown]
    for title, ids, is_open in (
        ("Broken since the baseline", broken, True),
        ("Behind the failed gates", blamed, True),
        ("Fixed since the baseline", fixed, False),
        ("Other failures" if shown else "Failures", others, not checks),
    ):
        if ids:
            yield f"<details{' open' if is_open else ''}><summary>{title}: {len(ids):,}</summary>\n"
            yield from _case_table([by_id[name] for name in ids if name in by_id], k)
            yield "\n</details>\n"
    yield from (f"> {markdown_text(redact_secrets(warning))}\n" for warning in report.warnings[:_MOST_ROWS])


def _metric_table(report: Report) -> Iterator[str]:
    change = report.against_baseline
    k = change.k if change else report.focus_k
    yield f"| At K={k} | Now |" + (" Baseline | Change |" if change else "")
    yield "|---|--:|" + ("--:|--:|" if change else "")
    for name in _HEADLINE:
        metric, now, before = (
            METRICS[name],
            report.metric(name, k),
            change.before.get(name) if change else None,
        )
        if now is not None and (now or before or not metric.is_total):
            moved = metric.format(None if before is None else now - before, signed=True)
            yield f"| {metric.label} | {metric.format(now)} |" + (
                f" {metric.format(before)} | {moved} |" if change else ""
            )
    yield ""


def _case_table(cases: Sequence[ReportCase], k: int) -> Iterator[str]:
    """Users' text goes in code spans, where it cannot mention anyone or link to anything."""
    yield from ("| Id | Query | Result |", "|---|---|---|")
    for case in cases[:_MOST_ROWS]:
        cells = (markdown_code(_short(text)) for text in (case.id, case.query, case.standing(k)))
        yield f"| {' | '.join(cells)} |"
    if cases[_MOST_ROWS:]:
        yield f"\nThe report has the other {len(cases) - _MOST_ROWS:,}."


def compact_baseline(report: Report) -> bytes:
    """A report with one line for each query, and nothing that changes unless a result at the focus K does."""
    k = report.focus_k
    figures = {name: round(value, 4) for name in _HEADLINE[:-1] if (value := report.metric(name)) is not None}
    head = {
        "format_version": FORMAT_VERSION,
        "subject": report.subject.value,
        "focus_k": k,
        "by_k": {str(k): figures},
    }
    rows = [orjson.dumps(_baseline_row(case, k)) for case in sorted(report.cases, key=lambda case: case.id)]
    return orjson.dumps(head)[:-1] + b',"cases":[\n' + b",\n".join(rows) + b"\n]}\n"


def _baseline_row(case: ReportCase, k: int) -> dict[str, object]:
    whole, depth = case.to_dict(), max(k, case.max_rank or 0)
    kept = ("id", "query", "failed", "expected", "ranks", *(name for name in _WHERE_SET if whole.get(name)))
    row: dict[str, Any] = {name: whole[name] for name in kept} | {"returned": min(case.returned, k)}
    for name in (name for name in row if name.endswith("ranks")):
        row[name] = {label: rank if rank and rank <= depth else None for label, rank in row[name].items()}
    return row


def _short(text: str) -> str:
    return shortened(redact_secrets(" ".join(text.split())), _LONGEST_TEXT)


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", visible(redact_secrets(text)))
