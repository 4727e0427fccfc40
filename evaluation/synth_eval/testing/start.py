"""Turn the plugin on. Its flags are read by the command's own parser, so that they mean the same in both."""

import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import pytest
from rich.console import Console

from synth.cli.main import synth
from synth.cli.options import call_settings
from synth.cli.terminal import Terminal
from synth.errors import SynthError
from synth.llm.pool import CallSettings
from synth_eval.cli.app_options import over_plan
from synth_eval.cli.run_options import check_outputs
from synth_eval.cli.test import run
from synth_eval.judge.session import FAULT_TRIES
from synth_eval.plan import load_plan
from synth_eval.testing.gathering import Gathering
from synth_eval.testing.scoring import Scoring
from synth_eval.testing.suite import Suite


def start(config: pytest.Config) -> None:
    if config.option.collectonly or config.option.help:
        return
    try:
        with run.make_context("run", shlex.split(config.option.synth_args or ""), click.Context(synth)) as ctx:
            _start(config, ctx.params)
    except click.ClickException as error:
        raise pytest.UsageError(error.format_message()) from error
    except (SynthError, OSError) as error:
        raise pytest.UsageError(str(error)) from error


def _start(config: pytest.Config, options: dict[str, Any]) -> None:
    worker = getattr(config, "workerinput", None)
    for name in ("output", "html", "junit", "markdown"):
        options[name] = options[name] and options[name].absolute()  # a test may change the folder
    check_outputs(options)
    plan = load_plan(options["plan"])
    for name, planned in {"judge": plan.judge, "repeat": plan.repeat, **dict(plan.gate)}.items():
        options[name] = over_plan(name, options, planned)
    repeat = options["repeat"] or 1
    Suite.hyperparameters = plan.hyperparameters | Suite.hyperparameters
    suite = Suite(
        _calls(options, worker["workercount"] if worker else 1),
        _past_capture(config),
        overruled_judge=None if options["judge"] == plan.judge else plan.judge,
        cache_home=None if options["no_cache"] or repeat > 1 else Path.cwd(),
        use_cache=options["use_cache"],
        ignore_errors=options["ignore_errors"],
        skip_on_missing_fields=options["skip_on_missing_params"],
    )
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    patch.setattr(Suite, "current", suite)
    if judge := options["judge"] or options["model"]:
        patch.setenv("SYNTH_JUDGE", judge)  # so that it reaches `measure` and `evaluate` too
    config.pluginmanager.register(Scoring(suite, repeat))
    if worker:
        return
    gates = plan.gates().model_copy(update={name: options[name] for name in ("min_pass_rate", "ignore_errors")})
    config.pluginmanager.register(Gathering(gates, options))


def _calls(options: dict[str, Any], processes: int) -> CallSettings:
    """Each process gets an equal part of every limit."""
    calls = call_settings(options | {"no_cache": True})
    return replace(
        calls,
        budget=calls.budget and calls.budget / processes,
        max_calls=calls.max_calls and calls.max_calls // processes,
        rpm=calls.rpm and calls.rpm / processes,
        concurrency=calls.concurrency and max(1, calls.concurrency // processes),
        fault_tries=FAULT_TRIES,
        resident=True,
    )


def _past_capture(config: pytest.Config) -> Terminal:
    """Where the text goes, and a model's download, must be seen while pytest holds a test's output back."""
    assert sys.__stderr__
    stream = os.fdopen(
        os.dup(sys.__stderr__.fileno()), "w", encoding=sys.__stderr__.encoding, errors="backslashreplace"
    )
    config.add_cleanup(stream.close)
    terminal = Terminal()
    terminal.err = Console(file=stream, force_interactive=False)
    return terminal
