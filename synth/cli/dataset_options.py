"""Options that the commands on datasets share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.options import backing_options, chunks_option, together
from synth.cli.settings import setting
from synth.errors import InputError

if TYPE_CHECKING:
    from synth.dataset.staleness.library import Library
    from synth.ingest.folders import File
    from synth.model.document import Skipped
    from synth.observer import Observer

DEFAULT_BRANCH = "goldens/update"

file_argument = click.argument("file", type=click.Path(path_type=Path))

docs_options = together(backing_options("The documents' folder, as it was given to generate."), chunks_option)

repo_options = together(
    setting("--repo", required=True, metavar="PATH_OR_URL", help="A git repo: a folder, a URL, or a remote's name."),
    setting("--path", default="goldens.yaml", show_default=True, metavar="FILE", help="The dataset, inside the repo."),
)


def document_files(options: dict[str, Any], dataset: Path) -> "list[File | Skipped]":
    from synth.ingest.folders import find_files

    return find_files(options["docs"], options["include"], options["exclude"], dataset)


def load_library(options: dict[str, Any], dataset: Path, observer: "Observer") -> "Library":
    import asyncio

    from synth.dataset.staleness.library import read_library
    from synth.dataset.workspace import workspace
    from synth.llm.cache import Cache

    if not options["docs"] and not options["chunks_file"]:
        raise InputError("Name the documents' folder with --docs, or give --chunks FILE.")
    entries = document_files(options, dataset)
    cache = None if options["no_cache"] else Cache(workspace(Path()) / "cache.sqlite")
    try:
        return asyncio.run(read_library(entries, options["chunks_file"], cache, observer))
    finally:
        if cache:
            cache.close()
