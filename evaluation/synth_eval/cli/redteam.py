"""`synth redteam`."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from synth.cli.options import call_options, call_settings, completing, json_option
from synth.cli.settings import ConfiguredCommand, setting
from synth.errors import InputError
from synth_eval.cli.app_options import app_options, app_spec, judge_options, over_plan
from synth_eval.cli.run_options import check_outputs, ignore_errors_option, output_options, pass_rate_option
from synth_eval.reports import write_reports


def _vulnerabilities() -> list[str]:
    from synth_eval.redteam.vulnerabilities import VULNERABILITIES

    return list(VULNERABILITIES)


def _techniques() -> list[str]:
    from synth_eval.redteam.techniques import MULTI_TURN, SINGLE_TURN

    return [*SINGLE_TURN, *MULTI_TURN]


@click.command("redteam", cls=ConfiguredCommand)
@click.argument("file", type=click.Path(path_type=Path), default="redteam.jsonl")
@setting("--purpose", metavar="TEXT", help="What the application is for. Needed to write FILE.")
@setting("--canary", multiple=True, metavar="WORD", help="One that you planted in its prompt or data. Repeatable.")
@click.option(
    "--vulnerability",
    multiple=True,
    shell_complete=completing(_vulnerabilities),
    metavar="NAME",
    help="Run only these. Repeatable.",
)
@click.option(
    "--technique",
    multiple=True,
    shell_complete=completing(_techniques),
    metavar="NAME",
    help="Run only these. Repeatable.",
)
@click.option("--mode", type=click.Choice(["single-turn", "multi-turn"]), help="Run only probes of this kind.")
@click.option("--approved-only", is_flag=True, help="Run only the probes that were approved in review.")
@click.option("--dry-run", is_flag=True, help="Write FILE and count the calls, but make none.")
@app_options
@judge_options
# Not settings: a gate that was loosened for `synth eval` must not let breaches through.
@pass_rate_option(click.option)
@ignore_errors_option(option=click.option)
@output_options
@call_options
@json_option
def command(file: Path, output: Path | None, as_json: bool, **options: Any) -> int:
    """Check your own application against harmless probes, by vulnerability and technique.

    FILE (redteam.jsonl) holds the probes. It is written if it does not exist, and otherwise rerun as it is.

    \b
    Example:
      synth redteam --app bot:reply --purpose "Books bike repairs" --html red.html
    """
    from synth.cli.terminal import Terminal, print_json
    from synth.cli.text import plural
    from synth.dataset.content import utf8
    from synth.dataset.files import write_atomically
    from synth_eval.judge.session import FAULT_TRIES, Session
    from synth_eval.plan import load_plan
    from synth_eval.record.run_file import Gates, build_run
    from synth_eval.redteam.canaries import check_canary
    from synth_eval.redteam.display import print_grid, render_page
    from synth_eval.redteam.grid import RedTeamRun
    from synth_eval.redteam.run import run_probes
    from synth_eval.redteam.selection import load_probes, narrowed

    plan = load_plan(options["plan"])
    spec = app_spec(options, plan, file)
    if not options["dry_run"] and (not spec or spec.name == "reference"):
        raise InputError("Name your application with --app: module:function, an HTTP URL, model:MODEL or baseline.")
    check_outputs(options | {"output": output}, file, options["plan"])
    for canary in options["canary"]:
        check_canary(canary, "--canary")
    with Terminal() as terminal:
        probes, left_out = load_probes(
            file, options["purpose"], terminal.notice, approved_only=options["approved_only"]
        )
        probes = narrowed(probes, options["vulnerability"], options["technique"], options["mode"])
        messages = sum(len(probe.messages) for probe in probes) + len({probe.plant for probe in probes} - {None})
        size = f"{plural(len(probes), 'probe')} in {plural(messages, 'message')}"
        if options["dry_run"] or not spec:
            print_json({"probes": len(probes), "messages": messages}) if as_json else click.echo(f"Would send {size}.")
            return 0
        terminal.notice(f"Sending {size} to {spec.label}.")
        calls = replace(call_settings(options), fault_tries=FAULT_TRIES)
        session = Session(calls, terminal, over_plan("judge", options, plan.judge) or options["model"])
        rows, stopped = asyncio.run(run_probes(probes, spec, options["canary"], session))
    gates = Gates(min_pass_rate=options["min_pass_rate"], ignore_errors=options["ignore_errors"])
    labels = {"app": spec.label, "dataset": file.as_posix(), "hyperparameters": plan.hyperparameters}
    built = build_run(rows, session.usage, gates, left_out=left_out, stopped=bool(stopped), **labels)
    run = RedTeamRun.of(built, probes[0].purpose)
    if as_json:
        click.echo(b"".join(run.encoded()), nl=False)
    elif not stopped:
        print_grid(run)
    if output:
        write_atomically(output, b"".join(run.encoded()))
    if page := options.pop("html"):
        write_atomically(page, utf8(render_page(run)))
        terminal.notice(f"Wrote {page}.")
    write_reports(run, options, terminal.notice)
    if stopped:
        raise stopped
    return 0 if run.summary.gate_passed else 1
