"""How sure a model is. A margin is the log-probability of one answer minus that of its opposite."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from synth.errors import ReplyError
from synth.llm.call import Choice, Completion

# Strings are matched whole, so that text which only looks like a verdict is passed over.
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"(?:\s*:\s*(true|false|\d+))?')
_LEAST_CHANCE = 0.01


def yes_margin(completion: Completion) -> float:
    """Of the reply's first word."""
    margin = _margin(completion.choices[0].likely, "yes", "no") if completion.choices else None
    if margin is None:
        raise ReplyError("the reply is neither yes nor no")
    return margin


def flag_margins(completion: Completion) -> dict[str, list[float]]:
    """For each key of a JSON reply that holds true or false, the margin at each place where it does."""
    margins = defaultdict(list)
    for key, value, choice in _values(completion):
        if not value.isdigit() and (margin := _margin(choice.likely, "true", "false")) is not None:
            margins[key].append(margin)
    return margins


def weighted_number(completion: Completion, key: str, written: int, scale: range) -> float:
    """The mean of the numbers that the model might have written for `key`, each weighted by its probability."""
    choice = next((choice for name, _, choice in _values(completion) if name == key), None)
    if choice is None or _bare(choice.token) != str(written):
        return written
    chances: dict[int, float] = defaultdict(float)
    for token, logprob in choice.likely.items():
        if _bare(token).isdecimal() and int(_bare(token)) in scale and math.exp(logprob) >= _LEAST_CHANCE:
            chances[int(_bare(token))] += math.exp(logprob)
    if 10 in scale and 10 not in chances and written > 5:
        chances.pop(1, None)  # where each digit is a token, this 1 may be the start of 10
    return sum(number * chance for number, chance in chances.items()) / sum(chances.values()) if chances else written


def _values(completion: Completion) -> Iterator[tuple[str, str, Choice]]:
    """Each key of a JSON reply that holds a flag or a whole number, with that value and its first token."""
    text = "".join(choice.token for choice in completion.choices)
    ends = list(accumulate(len(choice.token) for choice in completion.choices))
    for found in _STRING.finditer(text, max(0, text.rfind("</think>"))):
        if found[2]:
            yield found[1], found[2], completion.choices[bisect_right(ends, found.start(2))]


def _bare(token: str) -> str:
    return token.strip(' \n":').lower()


def _margin(likely: dict[str, float], word: str, opposite: str) -> float | None:
    yes, no = (
        sum(math.exp(logprob) for token, logprob in likely.items() if _bare(token) == answer)
        for answer in (word, opposite)
    )
    if not yes and not no:
        return None
    # A word missing from the list is at most as likely as the last one on it, or as all that the list leaves out.
    chances = [math.exp(logprob) for logprob in likely.values()]
    floor = max(min(*chances, 1 - sum(chances)), 1e-12)
    return math.log(yes or floor) - math.log(no or floor)
