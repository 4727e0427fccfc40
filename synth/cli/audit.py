"""`synth audit`."""

import asyncio
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.dataset_options import file_argument
from synth.cli.inputs import backing_corpus, dataset_at
from synth.cli.options import backing_options, call_options, call_settings, json_option, questions_option
from synth.cli.settings import ConfiguredCommand, setting
from synth.errors import InputError

if TYPE_CHECKING:
    from synth.model.audit import Audit
    from synth.model.golden import AnyGolden
    from synth.observer import Observer

MOST_SHOWN = 50


@click.command("audit", cls=ConfiguredCommand)
@file_argument
@setting("--critic", metavar="MODEL", help="The model that checks.  [default: --model]")
@setting("--model", metavar="MODEL", help="Stands in for --critic.  [default: OpenAI with a key, else local]")
@click.option(
    "-o",
    "--output",
    "copy",
    type=click.Path(path_type=Path),
    metavar="NEW",
    help="Save a copy of the dataset, with the evidence that --docs found for goldens not yet approved.",
)
@backing_options("Documents in which to find evidence for goldens that have none. Repeatable.")
@questions_option
@call_options
@json_option
def command(file: Path, copy: Path | None, as_json: bool, **options: Any) -> int:
    """Put every golden in FILE to the critic, and list its faults and the duplicates. FILE is only read.

    It exits 1 if any golden is invalid.

    \b
    Example:
      synth audit deepeval-goldens.json --docs docs/
    """
    from synth.cli.terminal import Terminal, print_json
    from synth.dataset.files import check_name

    if copy:
        check_name(copy)
        if copy.exists() or not options["docs"]:
            raise InputError("-o saves the evidence found: give --docs too, and name a file that does not exist yet.")
    with Terminal() as terminal:
        goldens = dataset_at(file, terminal)
        result = asyncio.run(_audit(file, goldens, options, terminal))
    if copy:
        _save_with_evidence(copy, goldens, result)
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        _print(goldens, result, copy)
    return 0 if all(each.valid for each in result.goldens) else 1


async def _audit(file: Path, goldens: "list[AnyGolden]", options: dict[str, Any], observer: "Observer") -> "Audit":
    from synth.generate.audit import audit
    from synth.generate.roles import Role
    from synth.llm.endpoints import default_models
    from synth.llm.pool import ModelPool, destination
    from synth.model.audit import Audit

    async with ModelPool(call_settings(options), observer) as pool:
        critic = Role(pool.get(options["critic"] or options["model"] or default_models()[1]))
        corpus = await backing_corpus(options, file, pool)
        observer.notice(f"Checking with {destination(critic.model)}.")
        if critic.small and any(golden.evolutions for golden in goldens):
            observer.notice("Of the kinds, the embedded critic can check only multi-context and unanswerable.")
        if not corpus and (unbacked := sum(not (each.context or each.evidence) for each in goldens if each.answer)):
            observer.notice(f"{unbacked:,} of the answers have no context to be checked against. Give --docs for that.")
        audited = await audit(goldens, critic, corpus, concurrency=pool.concurrency, observer=observer)
        return Audit(goldens=audited, usage=pool.ledger.usage)


def _save_with_evidence(path: Path, goldens: "list[AnyGolden]", result: "Audit") -> None:
    from synth.dataset.files import save_goldens

    for golden, audited in zip(goldens, result.goldens, strict=True):
        # An approval covers the evidence, and would lapse.
        if audited.found_evidence and not golden.approved:
            golden.evidence = audited.found_evidence
            golden.context = golden.context or audited.found_context
            golden.source_file = golden.source_file or audited.found_evidence[0].source
    save_goldens(path, goldens)


def _print(goldens: "list[AnyGolden]", result: "Audit", copy: Path | None) -> None:
    from synth.cli.terminal import console, print_card, say
    from synth.cli.text import plural

    out = console()
    invalid = [(number, each) for number, each in enumerate(result.goldens, 1) if not each.valid]
    for number, audited in invalid[:MOST_SHOWN]:
        say(out, f"Golden {number}{f' ({audited.id})' if audited.id else ''}", "bold")
        faults = [("Fault", f"{why}: {detail}") for why, detail in zip(audited.reasons, audited.details, strict=True)]
        print_card(out, [("Question", audited.input), ("Answer", goldens[number - 1].answer), *faults])
    if invalid[MOST_SHOWN:]:
        say(out, f"{len(invalid) - MOST_SHOWN:,} more are invalid; --json lists them all.")
    tally = f"{len(goldens) - len(invalid):,} of {plural(len(goldens), 'golden')} valid."
    say(out, tally, "bold yellow" if invalid else "bold green")
    reasons = Counter(reason for _, each in invalid for reason in each.reasons)
    found = sum(bool(each.found_evidence) for each in result.goldens)
    kept = f"saved in {copy}, but for approved ones" if copy else "-o NEW saves it"
    print_card(
        out,
        [
            ("Faults", ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())),
            ("Evidence", f"found for {plural(found, 'golden')}; {kept}" if found else None),
            ("Used", result.usage.brief()),
        ],
    )
