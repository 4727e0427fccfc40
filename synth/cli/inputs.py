"""Read what a command's arguments name."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from synth.cli.options import context_config
from synth.errors import InputError

if TYPE_CHECKING:
    from synth.ingest.corpus import Corpus
    from synth.llm.pool import ModelPool
    from synth.model.golden import AnyGolden
    from synth.observer import Observer


def dataset_at(path: Path, observer: "Observer") -> "list[AnyGolden]":
    from synth.dataset.files import check_exists, load_goldens

    check_exists(path)
    if not (goldens := load_goldens(path, observer.notice)):
        raise InputError(f"{path} holds no goldens.")
    return goldens


async def backing_corpus(options: dict[str, Any], dataset: Path, pool: "ModelPool") -> "Corpus | None":
    """The documents that `--docs` names, if any."""
    if not options["docs"]:
        return None
    from synth.generate.sources import Documents

    return (await Documents(options["docs"], context_config(options), dataset=dataset).load(pool)).corpus
