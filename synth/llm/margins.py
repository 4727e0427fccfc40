"""How sure a model is: the log-probability of one answer minus that of its opposite."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

from synth.errors import ReplyError
from synth.llm.call import Completion

# Strings are matched whole, so that text which only looks like a verdict is passed over.
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"(?:\s*:\s*(true|false))?')


def yes_margin(completion: Completion) -> float:
    """Of the reply's first word."""
    margin = _margin(completion.choices[0].likely, "yes", "no") if completion.choices else None
    if margin is None:
        raise ReplyError("the reply is neither yes nor no")
    return margin


def flag_margins(completion: Completion) -> dict[str, list[float]]:
    """For each key of a JSON reply that holds true or false, the margin at each place where it does."""
    text = "".join(choice.token for choice in completion.choices)
    ends = list(accumulate(len(choice.token) for choice in completion.choices))
    margins = defaultdict(list)
    for found in _STRING.finditer(text, max(0, text.rfind("</think>"))):
        if found[2]:
            likely = completion.choices[bisect_right(ends, found.start(2))].likely
            if (margin := _margin(likely, "true", "false")) is not None:
                margins[found[1]].append(margin)
    return margins


def _margin(likely: dict[str, float], word: str, opposite: str) -> float | None:
    yes, no = (
        sum(math.exp(logprob) for token, logprob in likely.items() if token.strip(' \n":').lower() == answer)
        for answer in (word, opposite)
    )
    if not yes and not no:
        return None
    # A word missing from the list is at most as likely as the last one on it, or as all that the list leaves out.
    chances = [math.exp(logprob) for logprob in likely.values()]
    floor = max(min(*chances, 1 - sum(chances)), 1e-12)
    return math.log(yes or floor) - math.log(no or floor)
