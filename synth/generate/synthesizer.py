"""Generation from Python, under DeepEval's names."""

import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from synth.dataset.files import path_in, save_goldens
from synth.dataset.workspace import workspace
from synth.errors import InputError
from synth.generate.contexts import checked_contexts
from synth.generate.file_store import FileStore
from synth.generate.job import Job
from synth.generate.pipeline import Store
from synth.generate.results import KeptResults
from synth.generate.sources import Contexts, Documents, Goldens, Scratch, Source
from synth.llm.pool import CallSettings
from synth.model.config import (
    ContextConstructionConfig,
    ConversationalStylingConfig,
    EvolutionConfig,
    FiltrationConfig,
    StylingConfig,
)
from synth.model.golden import AnyGolden, ConversationalGolden, Golden
from synth.model.run import Rejection, Summary
from synth.observer import Observer
from synth.sync import blocking

if TYPE_CHECKING:
    from pandas import DataFrame

StrPath = str | os.PathLike[str]
Config = TypeVar("Config")
Sort = TypeVar("Sort", Golden, ConversationalGolden)


class Run(TypedDict, total=False):
    """What every `generate_*` method also takes."""

    num_goldens: int | None
    """An exact count, in place of the `max_goldens_per_*` limit."""
    output: StrPath | None
    """A dataset to save to, which is then resumed and topped up as by the command. Else no file is written."""


class Synthesizer:
    """Writes verified goldens. `model` is a model string, or an object with `async a_generate(prompt)`.

    A call returns fewer goldens than asked for only with a logged warning that gives the reasons. After a call, also
    one that raised, `synthetic_goldens` and `synthetic_conversational_goldens` hold every golden accepted so far, and
    `summary` and `rejections` describe that call.
    """

    def __init__(
        self,
        model: Any = None,
        async_mode: bool = True,
        max_concurrent: int | None = None,
        filtration_config: FiltrationConfig | None = None,
        evolution_config: EvolutionConfig | None = None,
        styling_config: StylingConfig | None = None,
        conversational_styling_config: ConversationalStylingConfig | None = None,
        cost_tracking: bool = False,
        *,
        seed: int = 0,
        language: str | None = None,
    ) -> None:
        if max_concurrent is not None and max_concurrent < 1:
            raise InputError("max_concurrent must be 1 or more.")
        self.model = model
        self.max_concurrent = max_concurrent if async_mode else 1
        self.filtration_config = _or_default(filtration_config, FiltrationConfig)
        self.evolution_config = _or_default(evolution_config, EvolutionConfig)
        self.styling_config = _or_default(styling_config, StylingConfig)
        self.conversational_styling_config = _or_default(conversational_styling_config, ConversationalStylingConfig)
        self.cost_tracking = cost_tracking
        self.seed = seed
        self.language = language
        self.synthetic_goldens: list[Golden] = []
        self.synthetic_conversational_goldens: list[ConversationalGolden] = []
        self.rejections: list[Rejection] = []
        self.summary: Summary | None = None

    async def a_generate_goldens_from_docs(
        self,
        document_paths: StrPath | Iterable[StrPath],
        include_expected_output: bool = True,
        max_goldens_per_context: int = 2,
        context_construction_config: ContextConstructionConfig | None = None,
        **run: Unpack[Run],
    ) -> list[Golden]:
        """From files and folders."""
        source = _documents(document_paths, context_construction_config, max_goldens_per_context, run)
        return await self._generate(Golden, source, include_expected_output, **run)

    async def a_generate_goldens_from_contexts(
        self,
        contexts: Sequence[Sequence[str]],
        include_expected_output: bool = True,
        max_goldens_per_context: int = 2,
        source_files: Sequence[str | None] | None = None,
        **run: Unpack[Run],
    ) -> list[Golden]:
        """From ready-made contexts, each a list of chunks."""
        source = Contexts(checked_contexts(contexts, source_files), _limit(max_goldens_per_context, run))
        return await self._generate(Golden, source, include_expected_output, **run)

    async def a_generate_goldens_from_goldens(
        self,
        goldens: Iterable[AnyGolden],
        max_goldens_per_golden: int = 2,
        include_expected_output: bool = True,
        **run: Unpack[Run],
    ) -> list[Golden]:
        """Other questions on these goldens' contexts or, if they have none, more in their manner."""
        source = Goldens(_checked_goldens(goldens), _limit(max_goldens_per_golden, run))
        return await self._generate(Golden, source, include_expected_output, **run)

    async def a_generate_goldens_from_scratch(self, num_goldens: int, *, output: StrPath | None = None) -> list[Golden]:
        """From the styling alone. They have no expected output, and are marked as not grounded."""
        return await self._generate(Golden, Scratch(), True, num_goldens, output)

    async def a_generate_conversational_goldens_from_docs(
        self,
        document_paths: StrPath | Iterable[StrPath],
        include_expected_outcome: bool = True,
        max_goldens_per_context: int = 2,
        context_construction_config: ContextConstructionConfig | None = None,
        **run: Unpack[Run],
    ) -> list[ConversationalGolden]:
        source = _documents(document_paths, context_construction_config, max_goldens_per_context, run)
        return await self._generate(ConversationalGolden, source, include_expected_outcome, **run)

    async def a_generate_conversational_goldens_from_contexts(
        self,
        contexts: Sequence[Sequence[str]],
        include_expected_outcome: bool = True,
        max_goldens_per_context: int = 2,
        source_files: Sequence[str | None] | None = None,
        **run: Unpack[Run],
    ) -> list[ConversationalGolden]:
        source = Contexts(checked_contexts(contexts, source_files), _limit(max_goldens_per_context, run))
        return await self._generate(ConversationalGolden, source, include_expected_outcome, **run)

    async def a_generate_conversational_goldens_from_goldens(
        self,
        goldens: Iterable[AnyGolden],
        max_goldens_per_golden: int = 2,
        include_expected_outcome: bool = True,
        **run: Unpack[Run],
    ) -> list[ConversationalGolden]:
        source = Goldens(_checked_goldens(goldens), _limit(max_goldens_per_golden, run))
        return await self._generate(ConversationalGolden, source, include_expected_outcome, **run)

    async def a_generate_conversational_goldens_from_scratch(
        self, num_goldens: int, *, output: StrPath | None = None
    ) -> list[ConversationalGolden]:
        return await self._generate(ConversationalGolden, Scratch(), True, num_goldens, output)

    generate_goldens_from_docs = blocking(a_generate_goldens_from_docs)
    generate_goldens_from_contexts = blocking(a_generate_goldens_from_contexts)
    generate_goldens_from_goldens = blocking(a_generate_goldens_from_goldens)
    generate_goldens_from_scratch = blocking(a_generate_goldens_from_scratch)
    generate_conversational_goldens_from_docs = blocking(a_generate_conversational_goldens_from_docs)
    generate_conversational_goldens_from_contexts = blocking(a_generate_conversational_goldens_from_contexts)
    generate_conversational_goldens_from_goldens = blocking(a_generate_conversational_goldens_from_goldens)
    generate_conversational_goldens_from_scratch = blocking(a_generate_conversational_goldens_from_scratch)

    def save_as(self, file_type: str, directory: StrPath, file_name: str | None = None, quiet: bool = False) -> str:
        """Save every golden made so far, and give the file's path. `file_name` has no extension."""
        if file_name and ("." in file_name or Path(file_name).name != file_name):
            raise InputError(
                "file_name takes no dots or folders: its extension is file_type, and its folder directory."
            )
        path = path_in(Path(directory), file_name, file_type.lstrip("."))
        save_goldens(path, self._made())
        if not quiet:
            Observer().notice(f"Saved {len(self._made())} goldens to {path}.")
        return str(path)

    def to_pandas(self) -> "DataFrame":
        """A row for each golden made so far."""
        try:
            from pandas import DataFrame
        except ImportError as error:
            raise InputError("to_pandas needs pandas: pip install pandas.") from error
        return DataFrame([dict.fromkeys(type(each).model_fields) | each.model_dump() for each in self._made()])

    def _made(self) -> list[AnyGolden]:
        if not self.synthetic_goldens and not self.synthetic_conversational_goldens:
            raise InputError("There are no goldens yet. Call one of the generate methods first.")
        return [*self.synthetic_goldens, *self.synthetic_conversational_goldens]

    async def _generate(
        self,
        sort: type[Sort],
        source: Source,
        with_answers: bool,
        num_goldens: int | None = None,
        output: StrPath | None = None,
    ) -> list[Sort]:
        conversations = sort is ConversationalGolden
        cache_file = workspace(Path(output).resolve().parent) / "cache.sqlite" if output else None
        results = KeptResults()
        job = Job(
            source=source,
            count=num_goldens,
            conversations=conversations,
            model=self.model,
            seed=self.seed,
            language=self.language,
            evolution=self.evolution_config,
            styling=self.conversational_styling_config.as_styling() if conversations else self.styling_config,
            filtration=self.filtration_config,
            calls=CallSettings(concurrency=self.max_concurrent, cache_file=cache_file),
            observer=Observer(),
            earlier=self.synthetic_conversational_goldens if conversations else self.synthetic_goldens,
            results=results,
        )

        def as_asked(goldens: Iterable[AnyGolden]) -> list[Sort]:
            # The answer is written either way, since a question is verified by answering it.
            blank = {} if with_answers else {"expected_outcome" if conversations else "expected_output": None}
            return [each.model_copy(update=blank) for each in goldens if isinstance(each, sort) and each.counts]

        with FileStore(Path(output)) if output else nullcontext(Store()) as store:
            try:
                await job.run(store)
            finally:
                goldens = as_asked(results.goldens if job.generation else ())
                self.rejections = results.rejections
                self._keep(job, goldens)
        self._report(job.observer)
        return goldens

    def _report(self, observer: Observer) -> None:
        if self.summary and self.summary.written < self.summary.requested:
            observer.notice(" ".join([self.summary.shortfall(), *self.summary.notes]))
        if self.summary and self.cost_tracking:
            observer.notice(self.summary.usage.brief())

    def _keep(self, job: Job, goldens: Sequence[AnyGolden]) -> None:
        earlier: list[AnyGolden] = [*self.synthetic_goldens, *self.synthetic_conversational_goldens]
        known = {(each.id, each.question) for each in earlier}
        added = [each for each in goldens if (each.id, each.question) not in known]
        self.summary = job.summary()
        self.synthetic_goldens += [each for each in added if isinstance(each, Golden)]
        self.synthetic_conversational_goldens += [each for each in added if isinstance(each, ConversationalGolden)]


def _documents(
    paths: StrPath | Iterable[StrPath], config: ContextConstructionConfig | None, each: int, run: Run
) -> Documents:
    dataset = Path(output) if (output := run.get("output")) else None
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return Documents(
        [Path(path) for path in listed],
        _or_default(config, ContextConstructionConfig),
        per_context=_at_least_one(each),
        dataset=dataset,
    )


def _limit(most_each: int, run: Run) -> int | None:
    return _at_least_one(most_each) if run.get("num_goldens") is None else None


def _at_least_one(most_each: int) -> int:
    if not isinstance(most_each, int) or most_each < 1:
        raise InputError("max_goldens_per_context and max_goldens_per_golden must be whole numbers, 1 or more.")
    return most_each


def _or_default(config: Config | None, shape: type[Config]) -> Config:
    if config is not None and not isinstance(config, shape):
        raise InputError(f"Expected a synth.{shape.__name__}, and got a {type(config).__name__}.")
    return shape() if config is None else config


def _checked_goldens(goldens: Iterable[AnyGolden]) -> list[AnyGolden]:
    listed = list(goldens)
    if not all(isinstance(each, AnyGolden) for each in listed):
        raise InputError("goldens must be synth.Golden or synth.ConversationalGolden objects.")
    return listed
