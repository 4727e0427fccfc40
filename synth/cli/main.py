"""The command table, and the one place where a failure becomes a line and an exit code."""

import errno
import io
import sys
from importlib import import_module
from typing import NoReturn

import click

from synth.cli.text import printable
from synth.errors import SynthError

INTERRUPTED = 130

# The summaries live here so that `synth --help` imports no command.
COMMANDS = {
    "eval": ("synth_eval.cli.eval", "Score an application's outputs with metrics."),
    "test": ("synth_eval.cli.test", "Run evaluation tests with pytest, as one run with one report."),
    "compare": ("synth_eval.cli.compare", "Say whether a run is worse than another. Uses no model."),
    "metrics": ("synth_eval.cli.metrics", "List the metrics, or explain one."),
    "init": ("synth_eval.cli.init", "Write settings, a test plan, a pytest file and a CI workflow."),
    "calibrate": ("synth_eval.cli.calibrate", "Measure a judge against people's labels."),
    "redteam": ("synth_eval.cli.redteam", "Check your own application against harmless probes."),
    "generate": ("synth.cli.generate", "Make a dataset of verified goldens from documents."),
    "ingest": ("synth.cli.ingest", "Show what is read and how it is chunked. Uses no model."),
    "audit": ("synth.cli.audit", "Put any dataset to the critic, and list its faults and duplicates."),
    "report": ("synth.cli.report", "Draw a dataset as one HTML page. Uses no model."),
    "rejected": ("synth.cli.rejected", "Show the candidates that were dropped, and why."),
    "review": ("synth.cli.review", "Approve, reject and edit goldens, on a local page or from a sheet."),
    "check": ("synth.cli.check", "Find goldens that the documents no longer back. Uses no model."),
    "push": ("synth.cli.push", "Commit the approved goldens to a branch of a git repo."),
    "pull": ("synth.cli.pull", "Fetch goldens from a git repo."),
    "convert": ("synth.cli.convert", "Convert a dataset to another format, or for another tool."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(COMMANDS[cmd_name][0]).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="synth-goldens")
def synth() -> None:
    """Turn a folder of documents into verified, traceable goldens.

    \b
    Example:
      synth generate docs/ -n 20 -o goldens.jsonl
    """


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(synth.main(prog_name="synth", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except SynthError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        _fail(cause + " Free some disk space, and run this again to go on." * full, SynthError.exit_code)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted. Finished work is saved; run the same command to go on.", err=True)
        sys.exit(INTERRUPTED)


def _fail(message: str, exit_code: int) -> NoReturn:
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(exit_code)
