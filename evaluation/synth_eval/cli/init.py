"""`synth init`."""

import json
import shlex
from importlib.resources import files
from pathlib import Path
from string import Template

import click

from synth.cli.text import printable
from synth.errors import InputError

STARTER = ("synth.toml", "evals/plan.toml", "evals/test_goldens.py", ".github/workflows/evals.yml")


@click.command("init")
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False), default="goldens.jsonl")
@click.option("--app", metavar="APP", help="Your application: module:function, an HTTP URL or model:MODEL.")
@click.option("--judge", metavar="MODEL", help="The judge to pin: [provider:]name[@base-url], or local.")
def command(file: Path, app: str | None, judge: str | None) -> int:
    """Write settings, a test plan, a pytest file and a CI workflow into this folder. Overwrites nothing.

    The tests read their goldens from FILE, by default goldens.jsonl.

    \b
    Example:
      synth init goldens.jsonl --app myapp:answer
    """
    from synth.dataset.content import format_of
    from synth.llm.endpoints import OPENAI_CRITIC, OPENAI_WRITER
    from synth_eval.cli.install_source import install_source

    format_of(file)
    if not f"{file}{app}{judge}".isprintable():
        raise InputError("FILE, --app and --judge must each be one line of plain text.")
    values = {
        "dataset": _quoted(file.as_posix()),
        "quoted_dataset": shlex.quote(file.as_posix()),
        "app": f"name = {_quoted(app)}" if app else '# name = "myapp:answer"',
        "judge": f"judge = {_quoted(judge)}" if judge else f'# judge = "{OPENAI_CRITIC}"',
        "writer": OPENAI_WRITER,
        "strong": OPENAI_CRITIC,
        "source": (source := install_source()) or "",
    }
    for name in STARTER:
        template = files("synth_eval").joinpath("starter", f"{Path(name).name}.txt").read_text("utf-8")
        written = _create(Path(name), Template(template).safe_substitute(values))
        click.echo(f"Wrote {name}." if written else f"Kept {name}, which is there already.")
    steps = [f"Make goldens: synth generate docs/ -n 40 -o {values['quoted_dataset']}"] * (not file.exists())
    steps += ["Name your application under [app] in evals/plan.toml. CI fails until you do."] * (not app)
    steps += [f"For CI, set SOURCE in {STARTER[-1]} to Synth's git URL."] * (not source)
    steps += ["Run the tests: synth test run evals --plan evals/plan.toml"]
    click.echo("\n  ".join(["\nNext:", *map(printable, steps)]), err=True)
    return 0


def _create(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(text.encode())
    except FileExistsError:
        return False
    return True


def _quoted(text: str) -> str:
    """Printable text reads the same in JSON, TOML and Python."""
    return json.dumps(text, ensure_ascii=False)
