"""The nodes of a decision graph, and the checks that make it one."""

from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from synth.errors import InputError
from synth_eval.metrics.base import BaseMetric
from synth_eval.test_case import SingleTurnParams


@dataclass(eq=False)
class VerdictNode:
    """Where a judgement leads: to a score from 0 to 10, or on to a node or a metric."""

    verdict: str | bool
    score: int | None = None
    child: "Node | BaseMetric | None" = None

    def __post_init__(self) -> None:
        if (self.score is None) == (self.child is None):
            raise InputError("A VerdictNode needs either a score or a child, and not both.")
        if self.score is not None and not 0 <= self.score <= 10:
            raise InputError("A VerdictNode's score must be from 0 to 10.")
        if not isinstance(self.child, Node | BaseMetric | None):
            raise InputError("A VerdictNode's child must be a task, a judgement or a metric.")


@dataclass(eq=False)
class TaskNode:
    """Writes a text, which the nodes below it see under `output_label`."""

    instructions: str
    output_label: str
    children: "list[Node]" = field(default_factory=list)
    evaluation_params: list[SingleTurnParams] | None = None
    label: str | None = None

    def add_node(self, child: "Node") -> "Node":
        self.children.append(child)
        return child

    def check(self) -> None:
        if not self.children or not all(isinstance(child, Node) for child in self.children):
            raise InputError("A TaskNode's children must be one or more tasks or judgements.")

    @property
    def next_nodes(self) -> "list[Node]":
        return self.children


@dataclass(eq=False)
class JudgementNode:
    criteria: str
    children: list[VerdictNode] = field(default_factory=list)
    evaluation_params: list[SingleTurnParams] | None = None
    label: str | None = None

    def __post_init__(self) -> None:
        if self.children:
            self.check()

    def add_verdict(
        self, verdict: str | bool, *, score: int | None = None, then: "Node | BaseMetric | None" = None
    ) -> VerdictNode:
        self.children.append(VerdictNode(verdict, score, then))
        return self.children[-1]

    def check(self) -> None:
        raise NotImplementedError

    @property
    def verdicts(self) -> list[Any]:
        return [getattr(child, "verdict", None) for child in self.children]

    @property
    def next_nodes(self) -> "list[Node]":
        return [verdict.child for verdict in self.children if isinstance(verdict.child, Node)]


class BinaryJudgementNode(JudgementNode):
    """A yes-or-no question."""

    def check(self) -> None:
        if sorted(map(repr, self.verdicts)) != ["False", "True"]:
            raise InputError("A BinaryJudgementNode needs two VerdictNodes: one for True and one for False.")


class NonBinaryJudgementNode(JudgementNode):
    """A question whose answers are its children's verdicts."""

    def check(self) -> None:
        named = {verdict for verdict in self.verdicts if isinstance(verdict, str) and verdict.strip()}
        if not named or len(named) < len(self.children):
            raise InputError("A NonBinaryJudgementNode needs VerdictNodes whose verdicts are distinct strings.")


Node = TaskNode | JudgementNode


@dataclass(eq=False)
class DeepAcyclicGraph:
    root_nodes: list[Node]

    def __post_init__(self) -> None:
        self.parents()

    def parents(self) -> dict[Node, list[Node]]:
        """Each node with those that lead to it, parents first."""
        if not self.root_nodes or not all(isinstance(root, Node) for root in self.root_nodes):
            raise InputError("A graph's root_nodes must be one or more tasks or judgements.")
        parents: dict[Node, list[Node]] = {root: [] for root in self.root_nodes}
        for node in (found := list(parents)):
            node.check()
            for child in node.next_nodes:
                if child not in parents:
                    found.append(child)
                parents.setdefault(child, []).append(node)
        try:
            return {node: parents[node] for node in TopologicalSorter(parents).static_order()}
        except CycleError as error:
            raise InputError("The graph has a cycle: a node leads back to itself.") from error
