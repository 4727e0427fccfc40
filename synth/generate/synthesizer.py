"""Generation from Python, under DeepEval's names."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from synth.dataset.workspace import workspace
from synth.errors import InputError
from synth.generate.file_store import FileStore
from synth.generate.job import Job
from synth.generate.pipeline import Store
from synth.llm.pool import CallSettings
from synth.model.config import ContextConstructionConfig, EvolutionConfig, FiltrationConfig, StylingConfig
from synth.model.golden import Golden
from synth.model.run import Rejection, Summary
from synth.observer import Observer
from synth.sync import run_sync

StrPath = str | os.PathLike[str]


class Synthesizer:
    """Writes verified goldens. `model` is a model string, or an object with `async a_generate(prompt)`.

    After a call, also one that raised, `synthetic_goldens` holds every golden accepted so far, and `summary` and
    `rejections` describe that call.
    """

    def __init__(
        self,
        model: Any = None,
        async_mode: bool = True,
        max_concurrent: int | None = None,
        filtration_config: FiltrationConfig | None = None,
        evolution_config: EvolutionConfig | None = None,
        styling_config: StylingConfig | None = None,
        *,
        cost_tracking: bool = False,
        seed: int = 0,
        language: str | None = None,
    ) -> None:
        if max_concurrent is not None and max_concurrent < 1:
            raise InputError("max_concurrent must be 1 or more.")
        self.model = model
        self.max_concurrent = max_concurrent if async_mode else 1
        self.filtration_config = filtration_config or FiltrationConfig()
        self.evolution_config = evolution_config or EvolutionConfig()
        self.styling_config = styling_config or StylingConfig()
        self.cost_tracking = cost_tracking
        self.seed = seed
        self.language = language
        self.synthetic_goldens: list[Golden] = []
        self.rejections: list[Rejection] = []
        self.summary: Summary | None = None

    def generate_goldens_from_docs(
        self,
        document_paths: StrPath | Iterable[StrPath],
        include_expected_output: bool = True,
        max_goldens_per_context: int = 2,
        context_construction_config: ContextConstructionConfig | None = None,
        *,
        num_goldens: int | None = None,
        output: StrPath | None = None,
    ) -> list[Golden]:
        """Return `num_goldens` goldens, or fewer with a logged warning that gives the reasons.

        No file is written unless `output` names a dataset, which is then resumed and topped up as by the command.
        """
        return run_sync(
            self.a_generate_goldens_from_docs(
                document_paths,
                include_expected_output,
                max_goldens_per_context,
                context_construction_config,
                num_goldens=num_goldens,
                output=output,
            )
        )

    async def a_generate_goldens_from_docs(
        self,
        document_paths: StrPath | Iterable[StrPath],
        include_expected_output: bool = True,
        max_goldens_per_context: int = 2,
        context_construction_config: ContextConstructionConfig | None = None,
        *,
        num_goldens: int | None = None,
        output: StrPath | None = None,
    ) -> list[Golden]:
        paths = [document_paths] if isinstance(document_paths, str | os.PathLike) else document_paths
        cache_file = workspace(Path(output).resolve().parent) / "cache.sqlite" if output else None
        job = Job(
            paths=[Path(path) for path in paths],
            count=num_goldens,
            goldens_per_context=max_goldens_per_context,
            model=self.model,
            seed=self.seed,
            language=self.language,
            contexts=context_construction_config or ContextConstructionConfig(),
            evolution=self.evolution_config,
            styling=self.styling_config,
            filtration=self.filtration_config,
            calls=CallSettings(concurrency=self.max_concurrent, cache_file=cache_file),
            observer=Observer(),
        )
        with FileStore(Path(output)) if output else nullcontext(Store()) as store:
            try:
                await job.run(store)
            finally:
                added = self._keep(job, include_expected_output)
        if self.summary and self.summary.written < self.summary.requested:
            job.observer.notice(" ".join([self.summary.shortfall(), *self.summary.notes]))
        if self.summary and self.cost_tracking:
            job.observer.notice(self.summary.usage.brief())
        return _as_asked([golden for golden in store.goldens if golden.counts], include_expected_output) + added

    def _keep(self, job: Job, include_expected_output: bool) -> list[Golden]:
        self.summary = job.summary()
        self.rejections = job.generation.rejections if job.generation else []
        added = _as_asked(job.generation.added if job.generation else [], include_expected_output)
        self.synthetic_goldens += added
        return added


def _as_asked(goldens: list[Golden], include_expected_output: bool) -> list[Golden]:
    """The answer is written either way, since a question is verified by answering it."""
    return goldens if include_expected_output else [g.model_copy(update={"expected_output": None}) for g in goldens]
