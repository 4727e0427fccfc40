"""The files that show a run. Each is drawn from the run file alone."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synth_eval.record.run_file import RunFile

# Each is the name of an option, and of the module that draws it.
REPORTS = ("html", "junit", "markdown")


def write_reports(run: "RunFile", options: Mapping[str, Any], notice: Callable[[str], None]) -> None:
    from synth.dataset.content import utf8
    from synth.dataset.files import write_atomically

    for name, path in _asked_for(options):
        write_atomically(path, utf8(import_module(f"{__name__}.{name}").render(run)))
        notice(f"Wrote {path}.")


def _asked_for(options: Mapping[str, Any]) -> list[tuple[str, Path]]:
    return [(name, Path(options[name])) for name in REPORTS if options.get(name)]
