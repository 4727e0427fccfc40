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
from synth.cli.options import call_options
from synth.cli.settings import ConfiguredCommand, setting
from synth.errors import InputError
from synth_eval.cli.app_options import judge_options
from synth_eval.reports import check_reports, report_options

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


@command.command("run", cls=_SharedLine, context_settings={"ignore_unknown_options": True})
@click.argument("for_pytest", nargs=-1, type=click.UNPROCESSED, metavar="[PATH]... [PYTEST OPTIONS]")
@click.option("-n", "--num-processes", metavar="N|auto", help="Run the tests in parallel processes.")
@setting("-r", "--repeat", type=click.IntRange(1, 100), metavar="N", help="Runs of each case. Turns the cache off.")
@click.option("-c", "--use-cache", is_flag=True, help="Reuse results for an unchanged case, metric and judge.")
@setting("-i", "--ignore-errors", is_flag=True, help="List errored results, but do not fail for them.")
@click.option("-s", "--skip-on-missing-params", is_flag=True, help="Skip a metric whose field is missing.")
@click.option("-id", "--identifier", metavar="LABEL", help="The run's name in its reports.")
@click.option("-m", "--mark", metavar="EXPRESSION", help="Run only the tests with these pytest markers.")
@click.option(
    "-d",
    "--display",
    type=click.Choice(["all", "passing", "failing"]),
    help="Cases to list.  [default: first failures]",
)
@click.option("-x", "--exit-on-first-failure", is_flag=True, help="Stop at the first failure.")
@click.option("-w", "--show-warnings", is_flag=True, help="Show pytest's summary of warnings.")
@judge_options
@setting("--plan", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE", help="A test plan, for its gates.")
@setting("--min-pass-rate", type=click.FloatRange(0, 1), metavar="SHARE", help="Of the cases.  [default: 1]")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path, dir_okay=False), metavar="RUN", help="Save the run as JSON."
)
@report_options
@call_options
@setting("--no-cache", is_flag=True, help="Neither read nor write the cache in .synth/.")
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
            raise InputError(f"This needs {package}. Install it with: pip install 'synth-goldens[pytest]'")
    if processes and not re.fullmatch("[0-9]+|auto|logical", processes):
        raise InputError(f"-n takes a number of processes, or auto, and not '{processes}'.")
    if not 0 <= (options["min_pass_rate"] or 0) <= 1:
        raise InputError("--min-pass-rate must be from 0 to 1.")
    tests = [Path(each) for each in for_pytest if each.endswith(".py")]
    if options["output"] and options["output"].suffix in (".py", ".toml", ".jsonl"):
        raise InputError(f"-o names the run file to write, which {options['output']} cannot be. Name a .json file.")
    check_reports(options, options["output"], options["plan"], *tests)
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


run.params = [each for each in run.params if each.name != "questions_per_call"]
