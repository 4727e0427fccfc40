"""A generation's bench, packed for a worker."""

from copy import copy
from functools import partial
from typing import Any

from synth.cluster.crew import ForAll, Order
from synth.generate.batch import Bench
from synth.generate.contexts import GivenContexts
from synth.generate.recipe import Recipe
from synth.generate.roles import Role
from synth.ingest.corpus import Corpus
from synth.llm.pool import ModelPool
from synth.model.config import Evolution


def order_for(bench: Bench, pool: ModelPool, writer: str, critic: str) -> Order[Bench]:
    settings = {name: value for name, value in vars(bench.recipe).items() if not isinstance(value, Role)}
    return Order.of(pool, [writer, critic], partial(_unpack, writer, critic, settings, _as_far_as_needed(bench)))


def _unpack(
    writer: str, critic: str, settings: dict[str, Any], corpus: Corpus | None, pool: ModelPool, _: ForAll
) -> Bench:
    return Bench(Recipe(writer=Role(pool.get(writer)), critic=Role(pool.get(critic)), **settings), corpus)


def _as_far_as_needed(bench: Bench) -> Corpus | None:
    """A shard brings its own chunks. The critic needs others only to rule out an answer, or from a given context."""
    if not bench.corpus:
        return None
    if Evolution.UNANSWERABLE not in bench.recipe.weights and not isinstance(bench.corpus, GivenContexts):
        return Corpus([])
    corpus = copy(bench.corpus)
    vars(corpus).pop("linker", None)  # the planner's, and large
    return corpus
