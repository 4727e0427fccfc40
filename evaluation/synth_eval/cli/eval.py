"""`synth eval`."""

import asyncio
import gc
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from synth.cli.options import call_options, call_settings, json_option
from synth.cli.settings import ConfiguredCommand, setting
from synth.errors import InputError

# Rows and results live to the end, and at Python's usual pace, searching them for garbage takes a third of a run.
COLLECT_EVERY = 100_000


@click.command("eval", cls=ConfiguredCommand)
@click.argument("file", type=click.Path(path_type=Path))
@setting("--metric", "specs", multiple=True, metavar="NAME[:key=value,...]", help="See `synth metrics`. Repeatable.")
@setting(
    "--judge", metavar="MODEL", help="[provider:]name[@base-url], or local.  [default: OpenAI with a key, else local]"
)
@setting("--model", metavar="MODEL", help="The judge, if --judge is not set.")
@setting(
    "--min-pass-rate", type=click.FloatRange(0, 1), default=1.0, metavar="SHARE", help="Of the cases.  [default: 1]"
)
@setting("--ignore-errors", is_flag=True, help="List errored results, but do not fail for them.")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path, dir_okay=False), metavar="RUN", help="Save the run as JSON."
)
@call_options
@setting("--no-cache", is_flag=True, help="Neither read nor write the cache in .synth/.")
@json_option
def command(file: Path, specs: tuple[str, ...], output: Path | None, as_json: bool, **options: Any) -> int:
    """Score the rows of FILE, which hold an application's outputs.

    It exits with 0 only if something was scored, and no row failed or errored.

    \b
    Example:
      synth eval answers.jsonl --metric faithfulness:threshold=0.8 --metric "contains:keywords=refund|days"
    """
    from synth.cli.terminal import Terminal
    from synth.dataset.files import write_atomically
    from synth_eval.cli.rows import load_cases
    from synth_eval.cli.specs import metric_from
    from synth_eval.display import print_results
    from synth_eval.judge.session import FAULT_TRIES, Session
    from synth_eval.run_file import Row, build_run
    from synth_eval.runner import Run
    from synth_eval.summary import Gates

    if not specs:
        raise InputError("Name a metric, as in --metric answer_relevancy. `synth metrics` lists them.")
    if not 0 <= options["min_pass_rate"] <= 1:
        raise InputError("--min-pass-rate must be from 0 to 1.")
    if output and output.resolve() == file.resolve():
        raise InputError(f"-o would overwrite the dataset {file}. Name another file for the run.")
    gc.set_threshold(COLLECT_EVERY)
    metrics = [metric_from(spec) for spec in specs]
    with Terminal() as terminal:
        cases = load_cases(file, metrics, terminal.notice)
        options["no_cache"] |= not any(metric.needs_judge for metric in metrics)
        calls = replace(call_settings(options), fault_tries=FAULT_TRIES)
        run = Run(cases, metrics, Session(calls, terminal, options["judge"] or options["model"]))
        rows = asyncio.run(run.rows())
    gate = {name: options[name] for name in ("ignore_errors", "min_pass_rate")}
    saved_run = build_run(list(map(Row.of, rows)), run.session.usage, Gates(**gate), stopped=bool(run.stopped))
    summary = saved_run.summary
    saved = b"".join(saved_run.encoded()) if as_json or output else b""
    if as_json:
        click.echo(saved, nl=False)
    elif not run.stopped:
        print_results(rows, summary, run.session.usage)
    if output:
        write_atomically(output, saved)
    if run.stopped:
        raise run.stopped
    return 0 if summary.gate_passed else 1


command.params = [each for each in command.params if each.name != "questions_per_call"]
