"""`synth calibrate`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from synth.cli.options import call_options, call_settings, completing, json_option, no_cache_option
from synth.cli.settings import ConfiguredCommand
from synth.errors import InputError
from synth_eval.cli.app_options import judge_options
from synth_eval.cli.metrics import metric_names
from synth_eval.cli.run_options import ignore_errors_option


@click.command("calibrate", cls=ConfiguredCommand)
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--metric",
    "specs",
    multiple=True,
    shell_complete=completing(metric_names),
    metavar="NAME[:key=value,...]",
    help="The one that people labelled.",
)
@click.option("--label", metavar="COLUMN", help="Where the labels are.  [default: the one column that holds some]")
@click.option("--pass-label", multiple=True, metavar="LABEL", help="One that passes; any other fails. Repeatable.")
@click.option("--field", multiple=True, metavar="FIELD=COLUMN", help="As in actual_output=reply. Repeatable.")
@click.option("--by", metavar="COLUMN", help="Also give the agreement for each value of this column.")
@judge_options
@ignore_errors_option()
@call_options
@no_cache_option
@json_option
def command(file: Path, specs: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Measure how well a judge agrees with people's labels in FILE, and find its best threshold.

    A row holds what the metric reads and a label, such as pass, Fail, yes or 0.

    \b
    Example:
      synth calibrate labelled.csv --metric faithfulness --label verdict
    """
    from synth.cli.terminal import Terminal, print_json
    from synth.dataset.spellings import Spelling
    from synth_eval.calibration.display import print_calibration
    from synth_eval.calibration.report import calibrate
    from synth_eval.calibration.rows import Labelling, labelled_rows
    from synth_eval.cli.specs import metric_from
    from synth_eval.judge.session import FAULT_TRIES, Session
    from synth_eval.metrics.metric import RateMetric
    from synth_eval.running.runner import Run

    if len(specs) != 1:
        raise InputError("Name the one metric that the labels are about, as in --metric faithfulness.")
    metric = metric_from(specs[0])
    if metric.threshold is None or metric.strict_mode:
        raise InputError("Calibrating needs plain scores and a threshold. Give a threshold, and no strict_mode.")
    how = Labelling(options["label"], options["pass_label"], options["by"], Spelling(_keys(options["field"])))
    with Terminal() as terminal:
        rows, unlabelled = labelled_rows(file, metric, how, terminal.notice)
        options["no_cache"] |= not metric.needs_judge
        calls = replace(call_settings(options), fault_tries=FAULT_TRIES)
        run = Run([row.case for row in rows], [metric], Session(calls, terminal, options["judge"] or options["model"]))
        results = asyncio.run(run.results())
    if run.stopped:
        raise run.stopped
    judged = [(row, result) for row, (result,) in zip(rows, results, strict=True)]
    found = calibrate(judged, metric.label, metric.threshold, unlabelled, run.session.usage)
    if as_json:
        print_json(found.model_dump())
    else:
        print_calibration(found, takes_max_rate=isinstance(metric, RateMetric))
    return int(found.balanced_accuracy is None or bool(found.errored and not options["ignore_errors"]))


def _keys(pairs: Sequence[str]) -> dict[str, str]:
    from synth.dataset.spellings import FIELDS

    keys = {}
    for pair in pairs:
        name, _, column = map(str.strip, pair.partition("="))
        if name not in FIELDS or not column:
            raise InputError(f"--field {pair} must be a field and then its column, as in actual_output=reply.")
        keys[column] = name
    return keys
