"""Options that mean the same on every command that has them."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.settings import Command, Decorator, checked, key_variables, setting

if TYPE_CHECKING:
    from synth.llm.pool import CallSettings
    from synth.model.config import ContextConstructionConfig


def together(*options: Decorator) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def finite(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a number.")
    return value


def completing(names: Callable[[], Iterable[str]]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """For `shell_complete`, of names that are loaded only when Tab is pressed."""
    return lambda ctx, param, typed: [name for name in names() if name.startswith(typed)]


no_cache_option = setting("--no-cache", is_flag=True, help="Neither read nor write the cache in .synth/.")

chunks_option = click.option(
    "--chunks",
    "chunks_file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Use a retriever's own chunks, unsplit, instead of documents.",
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

output_option = setting(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="goldens.jsonl",
    show_default=True,
    metavar="FILE",
    help="The dataset: .jsonl, .json, .yaml, .csv or .xlsx.",
)

_chunk_options = together(
    setting("--include", multiple=True, metavar="GLOB", help="Read only files that match. Repeatable."),
    setting("--exclude", multiple=True, metavar="GLOB", help="Leave out files that match. Repeatable."),
    setting("--chunk-size", type=int, metavar="TOKENS", help="Largest chunk.  [default: 256]"),
    setting("--chunk-overlap", type=int, metavar="TOKENS", help="Text shared by neighbouring chunks.  [default: 0]"),
    setting("--encoding", metavar="NAME|FILE", help="Count tokens with this tiktoken encoding, instead of estimating."),
    no_cache_option,
)

document_options = together(
    click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False)),
    chunks_option,
    setting("--embedder", metavar="MODEL", help="Link chunks by this model's embeddings, instead of by shared terms."),
    _chunk_options,
)


def backing_options(purpose: str) -> Callable[[Command], Command]:
    """For a command on a dataset that can also use the documents behind it."""
    docs = click.option("--docs", multiple=True, type=click.Path(path_type=Path), metavar="DIR", help=purpose)
    return together(docs, _chunk_options)


call_options = together(
    setting("--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Most calls in flight."),
    setting("--rpm", type=click.FloatRange(1), callback=finite, metavar="N", help="Most calls a minute."),
    setting("--budget", type=click.FloatRange(0), callback=finite, metavar="USD", help="Stop before spending more."),
    setting(
        "--price", multiple=True, metavar="[MODEL=]IN/OUT", help="USD for a million tokens in and out. Repeatable."
    ),
    setting(
        "--max-calls", type=click.IntRange(0), metavar="N", help="Stop before making more calls, retries included."
    ),
    setting(
        "--timeout", type=click.FloatRange(0.1), callback=finite, metavar="SECONDS", help="Longest wait for a reply."
    ),
    setting(
        "--reasoning-effort",
        type=click.Choice(["none", "minimal", "low", "medium", "high", "xhigh", "max"], case_sensitive=False),
        metavar="LEVEL",
        help="none, minimal, low, medium, high, xhigh or max.  [default: the model's own]",
    ),
    setting("-v", "--verbose", is_flag=True, help="Show each call, and why any is tried again."),
)

questions_option = setting(
    "--questions-per-call", type=click.IntRange(1, 32), metavar="N", help="Lower it for a small model."
)
cluster_option = setting(
    "--cluster", metavar="ADDRESS|local", help="Work on a Dask scheduler's workers, or on this machine's cores."
)
batch_option = setting("--batch", is_flag=True, help="Use OpenAI's Batch API: half the price, and up to a day a round.")


def context_config(options: dict[str, Any]) -> "ContextConstructionConfig":
    from synth.model.config import ContextConstructionConfig

    names = ("chunk_size", "chunk_overlap", "encoding", "embedder", "include", "exclude")
    return checked(ContextConstructionConfig, **{name: options.get(name) for name in names})


def call_settings(options: dict[str, Any]) -> "CallSettings":
    from synth.dataset.workspace import workspace
    from synth.llm.pool import CallSettings
    from synth.llm.prices import parse_prices

    names = "concurrency rpm questions_per_call budget max_calls timeout reasoning_effort verbose".split()
    return CallSettings(
        **{name: options.get(name) for name in names},
        prices=parse_prices(options.get("price") or ()),
        batch=workspace(Path()) / "batches.sqlite" if options.get("batch") else None,
        cache_file=None if options["no_cache"] else workspace(Path()) / "cache.sqlite",
        cluster=options.get("cluster") or None,
        key_variables=key_variables(),
    )
