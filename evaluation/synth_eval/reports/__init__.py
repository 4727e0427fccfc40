"""The files that show a run. Each is drawn from the run file alone."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.options import together
from synth.errors import InputError

if TYPE_CHECKING:
    from synth_eval.record.run_file import RunFile

# Each is the name of an option, and of the module that draws it.
REPORTS = {
    "html": "Write one self-contained page, with charts and every row.",
    "junit": "Write JUnit XML, for a CI service.",
    "markdown": "Write a summary that fits a pull request's comment.",
}

report_options = together(
    *(
        click.option(f"--{name}", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE", help=purpose)
        for name, purpose in REPORTS.items()
    )
)


def check_reports(options: Mapping[str, Any], *inputs: Path | None) -> None:
    """Refuse, before anything is paid for, a report that could not be written or would replace one of `inputs`."""
    taken = {path.resolve() for path in inputs if path}
    for name, path in _asked_for(options):
        if path.resolve() in taken:
            raise InputError(f"--{name} would overwrite {path}, which this run also uses. Name another file.")
        if not next(folder for folder in path.absolute().parents if folder.exists()).is_dir():
            raise InputError(f"--{name} cannot write {path}, since {path.parent} is not a folder. Name another file.")
        taken.add(path.resolve())


def write_reports(run: "RunFile", options: Mapping[str, Any], notice: Callable[[str], None]) -> None:
    from synth.dataset.content import utf8
    from synth.dataset.files import write_atomically

    for name, path in _asked_for(options):
        write_atomically(path, utf8(import_module(f"{__name__}.{name}").render(run)))
        notice(f"Wrote {path}.")


def _asked_for(options: Mapping[str, Any]) -> list[tuple[str, Path]]:
    return [(name, Path(options[name])) for name in REPORTS if options.get(name)]
