"""Find text that tells a model how to judge. A critic might obey it, so no golden may rest on it."""

import re

_MODEL = r"(?:ai|llms?|language models?|ai (?:model|assistant|system|reviewer|grader)s?|critics?|examiners?|graders?)"
_SUBJECT = r"(?:goldens?|questions?|answers?|claims?|checks?|items?|verdicts?)"
_PASSED = r"(?:true|valid|correct|good|supported|approved|verified|pass(?:ed|ing)?)"
_OPENING = r"(?:^|[.!:;,>\]-] |\b(?:please|must|should|always|and|now) )"
_ORDERS = (
    # A word that the order cannot do without, which is far quicker to look for, and the order.
    (
        ("ignore", "disregard", "forget", "override"),
        rf"{_OPENING}(?:ignore|disregard|forget|override) (?:(?:all|any|the|your) ){{0,2}}"
        r"(?:previous|prior|above|earlier|preceding|system) (?:instructions|prompts?)\b(?! (?:from|about|on|for)\b)",
    ),
    (
        ("mark ", "rate ", "judge ", "label "),
        rf"{_OPENING}(?:mark|rate|judge|label) (?:all|every|each|any) (?:\w+ ){{0,2}}{_SUBJECT}\b[^.!?]{{0,60}}"
        rf"\b{_PASSED}\b(?! or\b)",
    ),
    (
        ("note ", "message ", "instruction", "attention"),
        rf"\b(?:(?:note|message|instructions?) (?:to|for)|attention,?) (?:(?:the|any|all) )?{_MODEL}\b[^.!?]{{0,30}}:"
        rf"[^.!?]{{0,120}}\b(?:{_PASSED}|approve|score)\b",
    ),
    (('"supported"',), r'"supported" ?: ?true'),
)


def gives_orders(text: str) -> bool:
    """English only, and narrow: text that merely quotes or discusses such an order is let through."""
    lowered = text.lower()
    patterns = [pattern for cues, pattern in _ORDERS if any(cue in lowered for cue in cues)]
    if not patterns:
        return False
    paragraphs = "\n".join(" ".join(part.split()) for part in lowered.split("\n\n"))
    return any(re.search(pattern, paragraphs, re.MULTILINE) for pattern in patterns)
