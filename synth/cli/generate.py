"""`synth generate`."""

import asyncio
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.collector import spare_idle_threads, spare_the_collector
from synth.cli.inputs import dataset_at
from synth.cli.options import (
    batch_option,
    call_options,
    call_settings,
    cluster_option,
    context_config,
    document_options,
    json_option,
    output_option,
    questions_option,
)
from synth.cli.recipe_options import evolution_config, filtration_config, recipe_options, styling_config
from synth.cli.settings import ConfiguredCommand, setting
from synth.errors import InputError, ProviderError

if TYPE_CHECKING:
    from synth.generate.job import Job
    from synth.generate.sources import Source
    from synth.observer import Observer


@click.command("generate", cls=ConfiguredCommand)
@setting(
    "-n", "--num-goldens", type=click.IntRange(1), default=10, show_default=True, metavar="N", help="Goldens to hold."
)
@output_option
@setting(
    "--model", metavar="MODEL", help="[provider:]name[@base-url], or local.  [default: OpenAI with a key, else local]"
)
@setting("--critic", metavar="MODEL", help="The model that checks each candidate.  [default: --model]")
@click.option(
    "--from-goldens",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Ask new questions on this dataset's contexts, instead of documents.",
)
@click.option(
    "--scratch", is_flag=True, help="Invent questions, with no answers, from --scenario, --task or --examples."
)
@setting("--conversations", is_flag=True, help="Write scenarios for conversations, instead of single questions.")
@click.option(
    "--dry-run", is_flag=True, help="Show the plan and what it would cost. Calls no model and writes nothing."
)
@recipe_options
@setting("--seed", type=int, default=0, show_default=True, help="Another seed asks about other sentences.")
@document_options
@questions_option
@call_options
@cluster_option
@batch_option
@json_option
def command(output: Path, as_json: bool, **options: Any) -> int:
    """Make FILE hold N verified goldens about the documents in PATHS.

    Running it again resumes or tops up, and never alters goldens that are already there.

    \b
    Example:
      synth generate docs/ -n 50 -o goldens.jsonl --scenario "a new employee"
    """
    spare_the_collector()
    if not options["embedder"]:  # whose vectors do have work for them
        spare_idle_threads()
    from synth.cli.summary import print_summary
    from synth.cli.terminal import Terminal, print_json
    from synth.generate.file_store import FileStore

    started = time.monotonic()
    terminal = Terminal()
    if options["dry_run"]:
        return _dry_run(output, as_json, options)
    job = _job(output, options, terminal)

    def report(*, stopped: bool) -> bool:
        if not (summary := job.summary()):
            return False
        if as_json:
            print_json(summary.model_dump(mode="json"))
        elif summary.added or not stopped:
            samples = list(job.results.first_of_kind.values())
            print_summary(summary, samples, output, time.monotonic() - started, stopped=stopped)
        return summary.written >= summary.requested

    try:
        with terminal, FileStore(output) as store:
            asyncio.run(job.run(store))
    except (ProviderError, KeyboardInterrupt):
        report(stopped=True)
        raise
    return 0 if report(stopped=False) else 1


def _dry_run(output: Path, as_json: bool, options: dict[str, Any]) -> int:
    from synth.cli.summary import print_estimate
    from synth.cli.terminal import Terminal, print_json
    from synth.dataset.files import each_golden
    from synth.generate.pipeline import Store

    with Terminal() as terminal:
        if options["embedder"]:
            terminal.notice("A dry run calls no embedder: it links chunks by their terms, and omits that cost.")
        job = _job(output, options | {"embedder": None, "no_cache": True}, terminal)
        estimate = asyncio.run(job.estimate(Store(each_golden(output, terminal.notice))))
    if as_json:
        print_json(estimate.model_dump(mode="json"))
    else:
        print_estimate(estimate, output)
    return 0


def _job(output: Path, options: dict[str, Any], observer: "Observer") -> "Job":
    from synth.generate.job import Job

    return Job(
        source=_source(output, options, observer),
        count=options["num_goldens"],
        conversations=options["conversations"],
        model=options["model"],
        seed=options["seed"],
        language=options["language"],
        evolution=evolution_config(options, observer),
        styling=styling_config(options, observer),
        filtration=filtration_config(options),
        calls=call_settings(options),
        observer=observer,
    )


def _source(output: Path, options: dict[str, Any], observer: "Observer") -> "Source":
    from synth.generate.sources import Documents, Goldens, Scratch

    if sum(map(bool, (options["paths"] or options["chunks_file"], options["from_goldens"], options["scratch"]))) > 1:
        raise InputError("Give one source: documents or --chunks, --from-goldens, or --scratch.")
    if options["from_goldens"]:
        return Goldens(dataset_at(options["from_goldens"], observer), None)
    if options["scratch"]:
        return Scratch()
    return Documents(options["paths"], context_config(options), options["chunks_file"], dataset=output)
