"""The dashboard as plain text."""

from collections.abc import Iterator

from recommender.dashboard import tables, wording
from recommender.training import report
from recommender.training.live_results import live_results


def report_text() -> str:
    return "\n\n".join(_paragraphs())


def _paragraphs() -> Iterator[str]:
    run, evaluation, trend = report.last_run(), report.live_evaluation(), report.trend()
    verdicts = [wording.quality_verdict(evaluation)]
    if evaluation and evaluation.headline:
        verdicts.append(wording.trend_verdict(evaluation, trend))
    yield "\n".join(f"{verdict.title}. {verdict.detail}" for verdict in verdicts)
    if evaluation:
        for name, label in wording.SPLITS.items():
            split = evaluation.figures["splits"][name]
            everyone = split["slices"]["everyone"]
            yield f"== Hidden: {label.lower()} ({split['hidden_ratings']:,} ratings), with 95% intervals"
            yield from map(_text, [tables.top_ten_table(everyone), tables.lengths_table(everyone)])
            yield from map(_text, [tables.predictions_table(everyone), tables.slices_table(split)])
            if "neighbours" in split:
                yield from map(_text, tables.neighbours_tables(evaluation))
    history = [tables.trend_table(trend), *tables.live_tables(live_results())[:2]]
    yield from (_text(table) for table in history if table.rows)
    yield (
        f"last_run: {{id: {run.pk}, status: {run.status}}} {run.message}".strip() if run else "last_run: none"
    )


def _text(table: tables.ResultTable) -> str:
    lines = [list(map(str, table.columns))]
    for row in table.rows:
        cells = (f"{cell.text} ({cell.interval})" if cell.interval else cell.text for cell in row.cells)
        lines.append(list(map(str, [row.label, *cells])))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join([table.caption, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)])
