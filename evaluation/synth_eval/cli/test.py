"""`synth test run`."""

import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from synth.cli.main import INTERRUPTED
from synth.cli.options import call_options, no_cache_option
from synth.cli.settings import ConfiguredCommand, setting
from synth.errors import InputError
from synth_eval.cli.app_options import judge_options
from synth_eval.cli.run_options import (
    check_outputs,
    ignore_errors_option,
    listing_options,
    output_options,
    pass_rate_option,
    repeat_option,
)

# Also the name of its entry point, so that pytest loads it once whether or not that is installed.
PLUGIN = "synth_eval.pytest_plugin"
# pytest's own codes for wrong usage and for no tests, as Synth's.
_EXIT_CODES = {4: 2, 5: 1}


class _SharedLine(ConfiguredCommand):
    """A command line that also holds pytest's options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["typed"] = list(args)
        apart = []
        for arg, following in zip(args, [*args[1:], ""], strict=False):
            if re.match("-[kpW].", arg):  # or each letter of the value would be read as a flag of ours
                apart.append(arg[:2])
                arg = arg[2:]
            apart.append("--override-ini" if arg == "-o" and re.match(r"\w+=", following) else arg)
        return super().parse_args(ctx, apart)


@click.group("test")
def command() -> None:
    """Run evaluation tests with pytest.

    \b
    Example:
      synth test run evals/
    """


@command.command(
    "run",
    short_help="Run tests, and report every assert_test as one run.",
    cls=_SharedLine,
    context_settings={"ignore_unknown_options": True},
)
@click.argument(
    "for_pytest",
    nargs=-1,
    type=click.UNPROCESSED,
    shell_complete=click.Path().shell_complete,
    metavar="[PATH]... [PYTEST OPTIONS]",
)
@click.option("-n", "--num-processes", metavar="N|auto", help="Run the tests in parallel processes.")
@repeat_option("-r")
@click.option("-c", "--use-cache", is_flag=True, help="Reuse results for an unchanged case, metric and judge.")
@ignore_errors_option("-i")
@click.option("-s", "--skip-on-missing-params", is_flag=True, help="Skip a metric whose field is missing.")
@click.option("-m", "--mark", metavar="EXPRESSION", help="Run only the tests with these pytest markers.")
@listing_options
@click.option("-x", "--exit-on-first-failure", is_flag=True, help="Stop at the first failure.")
@click.option("-w", "--show-warnings", is_flag=True, help="Show pytest's summary of warnings.")
@judge_options
@setting("--plan", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE", help="A test plan, for its gates.")
@pass_rate_option()
@output_options
@call_options
@no_cache_option
@click.pass_context
def run(ctx: click.Context, /, for_pytest: tuple[str, ...], **options: Any) -> int:
    """Run the tests in PATH with pytest, and report every assert_test as one run.

    Unknown options, and all that follows --, go to pytest. It exits with 0 only if something was scored and the gate
    passed.

    \b
    Example:
      synth test run evals/ -n 4 -c --html report.html
    """
    processes = options["num_processes"]
    for module, package in [("pytest", "pytest"), *[("xdist", "pytest-xdist")] * bool(processes)]:
        if not find_spec(module):
            raise InputError(f"This needs {package}. Install it with: pip install {package}")
    if processes and not re.fullmatch("[0-9]+|auto|logical", processes):
        raise InputError(f"-n takes a number of processes, or auto, and not '{processes}'.")
    check_outputs(options, options["plan"])
    if options["plan"]:
        from synth_eval.plan import load_plan

        load_plan(options["plan"])  # so that a wrong one is refused in one line
    wanted = {
        f"--numprocesses={processes}": processes,
        f"-m={options['mark']}": options["mark"],
        "--exitfirst": options["exit_on_first_failure"],
        "--verbose": options["verbose"],
        "--disable-warnings": not options["show_warnings"],
    }
    line = [sys.executable, "-m", "pytest", "-p", PLUGIN, f"--synth-args={shlex.join(ctx.meta['typed'])}"]
    line += ["--tb=short", "-rN", *(flag for flag, given in wanted.items() if given), *for_pytest]
    # In a process of its own, as pytest could not rewrite the assertions of what is already imported here.
    with subprocess.Popen(line) as process:
        try:
            code = process.wait()
        except KeyboardInterrupt:
            process.wait()  # it heard the same Ctrl-C, and reports what was finished
            return INTERRUPTED
    return _EXIT_CODES.get(code, code)
