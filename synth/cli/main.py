"""The command table, and the one place where a failure becomes a line and an exit code."""

import difflib
import errno
import sys
from importlib import import_module
from typing import NoReturn

import click
from click.shell_completion import CompletionItem

from synth.cli.streams import steady
from synth.cli.text import printable
from synth.errors import SynthError

INTERRUPTED = 130

_FIXES: dict[int | None, str] = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT, errno.EFBIG], "Free some disk space, and run this again to go on."),
    **dict.fromkeys([errno.ENOENT, errno.EISDIR, errno.ENAMETOOLONG], "Check the path."),
    **dict.fromkeys([errno.EEXIST, errno.ENOTDIR], "Check the path: a file stands where it needs a folder."),
    **dict.fromkeys([errno.EACCES, errno.EPERM, errno.EROFS], "Check its permissions, or work in another folder."),
}

# The summaries live here so that `synth --help` imports no command.
COMMANDS = {
    "generate": ("synth.cli.generate", "Make a dataset of verified goldens from documents."),
    "review": ("synth.cli.review", "Approve, reject and edit goldens, on a page or from a sheet."),
    "push": ("synth.cli.push", "Commit the approved goldens to a branch of a git repo."),
    "pull": ("synth.cli.pull", "Fetch goldens from a git repo."),
    "check": ("synth.cli.check", "Find goldens that the documents no longer back. Uses no model."),
    "eval": ("synth_eval.cli.eval", "Score an application's outputs with metrics."),
    "compare": ("synth_eval.cli.compare", "Say whether a run is worse than another. Uses no model."),
    "init": ("synth_eval.cli.init", "Write settings, a test plan, a pytest file and a CI workflow."),
    "test": ("synth_eval.cli.test", "Run evaluation tests with pytest, as one run with one report."),
    "metrics": ("synth_eval.cli.metrics", "List the metrics, or explain one."),
    "calibrate": ("synth_eval.cli.calibrate", "Measure a judge against people's labels."),
    "redteam": ("synth_eval.cli.redteam", "Check your own application against harmless probes."),
    "ingest": ("synth.cli.ingest", "Show what is read and how it is chunked. Uses no model."),
    "rejected": ("synth.cli.rejected", "Show the candidates that were dropped, and why."),
    "audit": ("synth.cli.audit", "Put any dataset to the critic, and list its faults."),
    "report": ("synth.cli.report", "Draw a dataset as one HTML page. Uses no model."),
    "convert": ("synth.cli.convert", "Convert a dataset to another format, or for another tool."),
    "completion": ("synth.cli.completion", "Print the script for a shell's Tab completion."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(COMMANDS[cmd_name][0]).command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and args[0] not in COMMANDS:
            for close in difflib.get_close_matches(args[0], COMMANDS, 1):
                ctx.fail(f"No such command '{args[0]}'. Did you mean '{close}'?")
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [CompletionItem(name, help=COMMANDS[name][1]) for name in COMMANDS if name.startswith(incomplete)]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="synth-goldens")
def synth() -> None:
    """Turn a folder of documents into verified, traceable goldens, and score an LLM application against them.

    \b
    Examples:
      synth generate docs/ -n 20 -o goldens.jsonl
      synth eval goldens.jsonl --app my_bot:answer
    """


def main() -> NoReturn:
    sys.stdout, sys.stderr = steady(sys.stdout), steady(sys.stderr)
    try:
        sys.exit(synth.main(prog_name="synth", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        sys.exit(error.exit_code)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "synth"
        _fail(f"{error.format_message()} See {path} --help.", error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except SynthError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
        _fail(f"{cause} {_FIXES.get(error.errno, '')}", SynthError.exit_code)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted. Finished work is saved; run the same command to go on.", err=True)
        sys.exit(INTERRUPTED)


def _fail(message: str, exit_code: int) -> NoReturn:
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(exit_code)
