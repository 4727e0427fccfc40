"""`synth eval`."""

import asyncio
import gc
import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.options import batch_option, call_options, call_settings, cluster_option, completing, json_option
from synth.cli.settings import ConfiguredCommand, setting
from synth_eval.cli.app_options import app_options, app_spec, judge_options, over_plan
from synth_eval.cli.metrics import metric_names
from synth_eval.cli.run_options import (
    check_outputs,
    ignore_errors_option,
    listing_options,
    output_options,
    pass_rate_option,
    repeat_option,
)
from synth_eval.reports import write_reports

if TYPE_CHECKING:
    from synth_eval.metrics.metric import Metric
    from synth_eval.plan import Plan
    from synth_eval.record.run_file import Gates, RunFile

# Rows and results live to the end, and at Python's usual pace, searching them for garbage takes a third of a run.
COLLECT_EVERY = 100_000


@click.command("eval", cls=ConfiguredCommand)
@click.argument("file", type=click.Path(path_type=Path))
@setting(
    "--metric",
    "specs",
    multiple=True,
    metavar="NAME[:key=value,...]",
    shell_complete=completing(lambda: [*metric_names(), "all"]),
    help="See `synth metrics`, or say all. Repeatable.  [default: a few that fit the rows]",
)
@judge_options
@setting("--approved-only", is_flag=True, help="Leave out goldens that nobody has approved.")
@repeat_option()
@pass_rate_option()
@ignore_errors_option()
@listing_options
@output_options
@app_options
@call_options
@batch_option
@cluster_option
@json_option
def command(file: Path, **options: Any) -> int:
    """Put the goldens in FILE to an application, and score its answers.

    Rows that hold their outputs need no --app. It exits with 0 only if something was scored and the gate passed.

    \b
    Examples:
      synth eval goldens.jsonl --app my_bot:answer -o run.json
      synth eval answers.jsonl --metric faithfulness:threshold=0.8
    """
    from synth.cli.terminal import Terminal
    from synth_eval.apps.answers import Answers, kept_answers
    from synth_eval.cli.rows import check_answered, check_fit, load_items
    from synth_eval.judge.session import FAULT_TRIES, Session
    from synth_eval.plan import load_plan
    from synth_eval.record.run_file import build_run
    from synth_eval.running.shard import Job, run_shard

    plan = load_plan(options["plan"])
    check_outputs(options, file, options["plan"])
    gates, app = _gates(plan, options), app_spec(options, plan, file)
    metrics, everything = _metrics(plan, options)
    repeat = over_plan("repeat", options, plan.repeat) or 1
    job = Job(metrics, app, repeat, "all" if everything else None if metrics else "default")
    judge = over_plan("judge", options, plan.judge) or options["model"]
    gc.set_threshold(COLLECT_EVERY)
    terminal = Terminal()
    loaded = load_items(file, terminal.notice, to_ask=bool(app), approved_only=options["approved_only"])
    if loaded.left_out:
        terminal.notice(f"Left out {', '.join(f'{count:,} {why}' for why, count in loaded.left_out.items())}.")
    check_fit(loaded.items, metrics, plan.mode, file)
    if not app:
        check_answered(loaded.items, metrics, file, choosing=bool(job.choose))
    uncached = job.repeat > 1 or not (app or job.choose or any(metric.needs_judge for metric in metrics))
    calls = replace(call_settings(options | {"no_cache": options["no_cache"] or uncached}), fault_tries=FAULT_TRIES)
    labels = {"identifier": options["identifier"], "hyperparameters": plan.hyperparameters}
    named = (str(file.resolve()), app and app.model_dump_json(exclude={"timeout"}), labels)
    keeps = app or job.repeat > 1
    with kept_answers(*named, resume=not options["no_cache"]) if keeps else nullcontext(Answers()) as answers:
        if answers.known:
            terminal.notice(
                f"Going on from an interrupted run, with {len(answers.known):,} of its answers. --no-cache asks afresh."
            )
        with terminal, redirect_stdout(sys.stderr):  # what an application prints is no part of the result
            shard = asyncio.run(run_shard(loaded.items, job, Session(calls, terminal, judge), answers))
        loaded.items.clear()
        labels |= {"dataset": file.name, "app": app and app.label}
        run = build_run(shard.rows, shard.usage, gates, left_out=loaded.left_out, stopped=bool(shard.stopped), **labels)
        _save(run, options)
        write_reports(run, options, terminal.notice)
        if not shard.stopped:
            answers.complete()
    _show(run, options)
    if shard.stopped:
        raise shard.stopped
    return 0 if run.summary.gate_passed else 1


def _metrics(plan: "Plan", options: dict[str, Any]) -> "tuple[list[Metric[Any]], bool]":
    """The plan's and then those typed, and whether all that apply are wanted too."""
    from synth_eval.cli.specs import metric_from

    specs = over_plan("specs", options, () if plan.metrics else None)
    named = [metric_from(spec) for spec in specs if spec.lower() != "all"]
    return [*plan.built_metrics(pin_judge=False), *named], len(named) < len(specs)


def _gates(plan: "Plan", options: dict[str, Any]) -> "Gates":
    given = {name: over_plan(name, options, planned) for name, planned in plan.gate}
    return plan.gates().model_copy(update=given)


def _save(run: "RunFile", options: dict[str, Any]) -> None:
    from synth.dataset.files import write_atomically

    if options["output"]:
        write_atomically(options["output"], run.encoded())


def _show(run: "RunFile", options: dict[str, Any]) -> None:
    from synth_eval.reports.terminal import print_run

    if options["as_json"]:
        sys.stdout.buffer.writelines(run.encoded())
        sys.stdout.buffer.flush()
    elif not run.stopped:
        print_run(run, options["display"])
