"""`synth generate`."""

import asyncio
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.options import call_options, call_settings, context_config, document_options, json_option
from synth.cli.settings import ConfiguredCommand, checked, setting
from synth.errors import InputError, ProviderError

if TYPE_CHECKING:
    from synth.generate.job import Job
    from synth.model.config import Evolution
    from synth.observer import Observer


@click.command("generate", cls=ConfiguredCommand)
@setting(
    "-n", "--num-goldens", type=click.IntRange(1), default=10, show_default=True, metavar="N", help="Goldens to hold."
)
@setting(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="goldens.jsonl",
    show_default=True,
    metavar="FILE",
    help="The dataset, .jsonl or .json.",
)
@setting(
    "--model", metavar="MODEL", help="[provider:]name[@base-url], or local.  [default: OpenAI with a key, else local]"
)
@setting("--critic", metavar="MODEL", help="The model that checks each candidate.  [default: --model]")
@setting(
    "--evolutions",
    metavar="KIND=WEIGHT,...",
    help="The mix of kinds.  [default: direct=2,reasoning=3,multi-context=2,constrained=3]",
)
@setting("--scenario", help="Who asks the questions.")
@setting("--task", help="What the application under test does.")
@setting("--input-format", help="How questions should look.")
@setting("--expected-output-format", help="How answers should look.")
@setting("--language", help="The goldens' language, by name or code.  [default: that of each source]")
@setting("--max-quality-retries", type=int, metavar="N", help="Most repairs of one candidate's wording.  [default: 3]")
@setting("--seed", type=int, default=0, show_default=True, help="Another seed asks about other sentences.")
@document_options
@call_options
@json_option
def command(output: Path, as_json: bool, **options: Any) -> int:
    """Make FILE hold N verified goldens about the documents in PATHS.

    Running it again resumes or tops up, and never alters goldens that are already there.

    \b
    Example:
      synth generate docs/ -n 50 -o goldens.jsonl --scenario "a new employee"
    """
    from synth.cli.summary import print_summary
    from synth.cli.terminal import Terminal, print_json
    from synth.generate.file_store import FileStore

    started = time.monotonic()
    terminal = Terminal()
    job = _job(options, terminal)

    def report(*, stopped: bool) -> bool:
        if not (summary := job.summary()) or not job.generation:
            return False
        if as_json:
            print_json(summary.model_dump(mode="json"))
        elif summary.added or not stopped:
            print_summary(summary, job.generation.added, output, time.monotonic() - started, stopped=stopped)
        return summary.written >= summary.requested

    try:
        with terminal, FileStore(output) as store:
            asyncio.run(job.run(store))
    except (ProviderError, KeyboardInterrupt):
        report(stopped=True)
        raise
    return 0 if report(stopped=False) else 1


def _job(options: dict[str, Any], observer: "Observer") -> "Job":
    from synth.generate.job import Job
    from synth.model.config import EvolutionConfig, FiltrationConfig, StylingConfig

    styling = {name: options[name] for name in ("scenario", "task", "input_format", "expected_output_format")}
    return Job(
        paths=options["paths"],
        chunks_file=options["chunks_file"],
        count=options["num_goldens"],
        model=options["model"],
        seed=options["seed"],
        language=options["language"],
        contexts=context_config(options),
        evolution=checked(EvolutionConfig, evolutions=_weights(options["evolutions"])),
        styling=checked(StylingConfig, **styling),
        filtration=checked(
            FiltrationConfig, critic_model=options["critic"], max_quality_retries=options["max_quality_retries"]
        ),
        calls=call_settings(options),
        observer=observer,
    )


def _weights(text: str | None) -> "dict[Evolution, str] | None":
    from synth.model.config import Evolution

    if text is None:
        return None
    weights = {}
    for entry in filter(str.strip, re.split("[,;]", text)):
        name, _, weight = entry.partition("=")
        try:
            weights[Evolution(name)] = weight.strip() or "1"
        except ValueError as error:
            raise InputError(f"'{name.strip()}' in --evolutions is not a kind. Use {', '.join(Evolution)}.") from error
    return weights
