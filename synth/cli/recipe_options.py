"""The options of `synth generate` that shape its questions, and the configs that they make."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.options import together
from synth.cli.settings import checked, setting
from synth.errors import InputError

if TYPE_CHECKING:
    from synth.model.config import EvolutionConfig, FiltrationConfig, StylingConfig
    from synth.observer import Observer

CUSTOM_WEIGHT = 2.0
USUAL_VARIATION = "0.15"


class _Sentence(click.types.StringParamType):
    """In a variable, several are given a line each, since each has spaces in it."""

    envvar_list_splitter = "\n"


recipe_options = together(
    setting(
        "--evolutions",
        metavar="KIND=WEIGHT,...",
        help="The mix of kinds: direct, reasoning, multi-context, constrained, concretizing, comparative, "
        "hypothetical, in-breadth, unanswerable.  [default: direct=2,reasoning=3,multi-context=2,constrained=3]",
    ),
    setting("--num-evolutions", type=int, metavar="N", help="Rewrites in a row for each question.  [default: 1]"),
    setting(
        "--custom-evolution",
        type=_Sentence(),
        multiple=True,
        metavar="NAME=INSTRUCTION",
        help="A kind of your own. Repeatable.",
    ),
    setting("--scenario", help="Who asks the questions."),
    setting("--task", help="What the application under test does."),
    setting("--input-format", help="How questions should look."),
    setting("--expected-output-format", help="How answers should look."),
    setting(
        "--persona", type=_Sentence(), multiple=True, metavar="TEXT[=WEIGHT]", help="One sort of asker. Repeatable."
    ),
    setting(
        "--examples",
        type=click.Path(path_type=Path, exists=True, dir_okay=False),
        metavar="FILE",
        help="Real questions to imitate: a .txt file with one on each line, or a dataset.",
    ),
    setting("--variation", metavar="NAME[=SHARE],...", help="Roughen a share of the questions: terse, typos, emoji."),
    setting("--language", help="The goldens' language, by name or code.  [default: that of each source]"),
    setting(
        "--quality-threshold", type=click.FloatRange(0, 1), metavar="SCORE", help="Least score kept.  [default: 0.5]"
    ),
    setting(
        "--max-quality-retries",
        type=int,
        metavar="N",
        help="Most repairs of one wording.  [default: 3; 0 with --batch]",
    ),
)


def evolution_config(options: dict[str, Any], observer: "Observer") -> "EvolutionConfig":
    from synth.model.config import DEFAULT_MIX, CustomEvolution, Evolution, EvolutionConfig

    custom = {}
    for entry in filter(str.strip, options["custom_evolution"]):
        name, _, instruction = entry.partition("=")
        if not instruction.strip():
            raise InputError(f"Write --custom-evolution as NAME=INSTRUCTION; '{entry}' has no instruction.")
        kind = checked(CustomEvolution, flag="custom-evolution", name=name, instruction=instruction)
        custom[kind.name] = kind
    weights: dict[Any, Any] = DEFAULT_MIX | dict.fromkeys(custom.values(), CUSTOM_WEIGHT)
    if options["evolutions"] is not None:
        weights = {}
        for name, weight in _pairs(options["evolutions"], "1").items():
            if not (named := Evolution.named(name) or custom.get(name)):
                raise InputError(f"'{name}' in --evolutions is not a kind. Use {', '.join([*Evolution, *custom])}.")
            weights[named] = weight
    if unused := [name for name, kind in custom.items() if kind not in weights]:
        observer.notice(f"Not in --evolutions, so not used: {', '.join(unused)}.")
    return checked(EvolutionConfig, evolutions=weights, num_evolutions=options["num_evolutions"])


def styling_config(options: dict[str, Any], observer: "Observer") -> "StylingConfig":
    from synth.model.config import StylingConfig

    return checked(
        StylingConfig,
        **{name: options[name] for name in ("scenario", "task", "input_format", "expected_output_format")},
        personas=_personas(options["persona"]),
        examples=_examples(options["examples"], observer) if options["examples"] else None,
        variation=_pairs(options["variation"] or "", USUAL_VARIATION),
    )


def filtration_config(options: dict[str, Any]) -> "FiltrationConfig":
    from synth.model.config import FiltrationConfig

    retries = options["max_quality_retries"]
    return checked(
        FiltrationConfig,
        critic_model=options["critic"],
        # In a batch a repair takes three more rounds, and a spare candidate costs about the same and takes none.
        max_quality_retries=0 if retries is None and options.get("batch") else retries,
        synthetic_input_quality_threshold=options["quality_threshold"],
    )


def _pairs(text: str, usual: str) -> dict[str, str]:
    entries = (entry.partition("=") for entry in re.split("[,;]", text) if entry.strip())
    return {name.strip().lower(): value.strip() or usual for name, _, value in entries}


def _personas(entries: Iterable[str]) -> dict[str, str]:
    weighted = (re.fullmatch(r"(?s)(.*?)(?:=\s*(-?[\d.]+)\s*)?", entry) for entry in entries if entry.strip())
    return {found[1]: found[2] or "1" for found in weighted if found}


def _examples(path: Path, observer: "Observer") -> list[str]:
    from synth.cli.inputs import dataset_at
    from synth.ingest.builder import UnreadableError
    from synth.ingest.readers.text import decode

    if path.suffix.lower() != ".txt":
        return [golden.question for golden in dataset_at(path, observer) if golden.counts]
    try:
        questions = list(filter(str.strip, decode(path.read_bytes()).splitlines()))
    except (UnreadableError, UnicodeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    if not questions:
        raise InputError(f"{path} holds no questions. Put one on each line.")
    return questions
