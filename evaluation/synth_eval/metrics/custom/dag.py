"""Score a case by walking a decision graph."""

from collections.abc import Sequence
from typing import Any

from synth.errors import InputError
from synth.llm.tasks import block
from synth_eval.errors import CaseError
from synth_eval.judge.checks import Check, Probe
from synth_eval.judge.judge import Judge
from synth_eval.judge.showing import field_lines
from synth_eval.metrics.base import BaseMetric
from synth_eval.metrics.custom.graph import (
    BinaryJudgementNode,
    DeepAcyclicGraph,
    JudgementNode,
    Node,
    TaskNode,
    VerdictNode,
)
from synth_eval.metrics.metric import AnswerMetric
from synth_eval.metrics.own import result_of
from synth_eval.metrics.parameters import Name, param
from synth_eval.results import Finding, Score
from synth_eval.test_case import LLMTestCase, SingleTurnParams

# The user writes the question, so this can only be what suits questions in general.
YES_THRESHOLD = 2.5
MOST_LINES = 200

_TASK_NOTE = "Give the result as the lines of output. If there is none, write the word none."


class DAGMetric(AnswerMetric):
    """The score of the leaf that a graph of your own questions leads to. Branches not taken are not run.

    If several leaves are reached, the lowest counts. A leaf's metric that names no judge uses this one's.
    """

    key, title, category = "dag", "DAG", "custom"
    needs = ()
    positional = ("name", "dag", "model", "threshold")

    name: Name = param("What to call it in results.")
    dag: Any = param("A DeepAcyclicGraph.")

    def prepare(self, given: dict[str, Any]) -> None:
        if not isinstance(self.dag, DeepAcyclicGraph):
            raise InputError("The 'dag' of a dag metric is a DeepAcyclicGraph, which is built in Python.")
        self._parents = self.dag.parents()
        named = [str(name) for node in self._parents for name in node.evaluation_params or ()]
        if unknown := set(named) - set(SingleTurnParams):
            raise InputError(f"{self.name} names the unknown field '{min(unknown)}'.")
        if any(not root.evaluation_params for root in self.dag.root_nodes if not self._parents[root]):
            raise InputError(f"Each root node of {self.name} needs evaluation_params, or it has nothing to read.")
        self._fields = list(dict.fromkeys(named))

    def required_fields(self, case: LLMTestCase) -> Sequence[str]:
        return self._fields

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        written: dict[Node, list[str]] = {}  # for each node that was run, what the tasks down to it wrote
        read: dict[Node, list[str]] = {}
        chosen: list[object] = []
        path, leaves = [], []
        for node, parents in self._parents.items():
            gated = any(isinstance(parent, JudgementNode) for parent in parents)
            if not (node in chosen if gated else not parents or written.keys() & parents):
                continue
            written[node] = list(dict.fromkeys(text for parent in parents for text in written.get(parent, ())))
            inherited = [text for parent in parents for text in read.get(parent, ())]
            shown = [*field_lines(case, node.evaluation_params or ()), *written[node]]
            shown = read[node] = shown or list(dict.fromkeys(inherited))
            if isinstance(node, TaskNode):
                text = "\n".join(await judge.write(f"{node.instructions}\n{_TASK_NOTE}", shown, "output", MOST_LINES))
                written[node].append(block(f"{node.output_label}:", text))
                path.append(Finding(node.label or node.output_label, text, "written", None))
                continue
            verdict, remark = await _decide(node, shown, judge)
            chosen.append(verdict.child)
            leaf = await _leaf(verdict, case, judge)
            leaves += [leaf] if leaf else []
            path.append(
                Finding(node.label or node.criteria, remark, str(verdict.verdict), leaf.value if leaf else None)
            )
        if not leaves:
            raise CaseError("the path through the graph ends at no score")
        lowest = min(leaves, key=lambda leaf: 2 if leaf.value is None else leaf.value)
        steps = [f"{step.place}: {step.label}" for step in path]
        reason = " ".join(filter(None, [f"Path: {' > '.join(steps)}.", lowest.reason or path[-1].text]))
        return Score(lowest.value, reason, [*path, *lowest.findings], {"path": steps})


async def _decide(node: JudgementNode, shown: list[str], judge: Judge) -> tuple[VerdictNode, str]:
    if isinstance(node, BinaryJudgementNode):
        check = Check(
            f"Answer this about the material: {node.criteria}",
            {"yes": 1, "no": 0},
            [Probe(node.criteria, YES_THRESHOLD, yes="yes", no="no")],
        )
        answer = await judge.choose(check, shown)
        return node.children[node.verdicts.index(bool(answer.value))], answer.findings[0].text
    if judge.small:
        probes = [Probe(f'{node.criteria} Is the right answer "{verdict}"?', 0) for verdict in node.verdicts]
        leans = [await judge.lean(shown, probe) for probe in probes]
        return node.children[leans.index(max(leans))], "The judge is surest of this answer."
    label, remark = await judge.pick(f"Answer this about the material: {node.criteria}", shown, tuple(node.verdicts))
    return node.children[node.verdicts.index(label)], remark


async def _leaf(verdict: VerdictNode, case: LLMTestCase, judge: Judge) -> Score | None:
    if not isinstance(verdict.child, BaseMetric):
        return None if verdict.score is None else Score(verdict.score / 10, "")
    result = await result_of(verdict.child, case, judge)
    if result.exception:
        raise result.exception
    return Score(result.score, f"{result.name}: {result.reason or ''}", result.findings)
