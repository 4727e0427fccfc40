"""Run files and reports are shared, and errors often quote the request that failed. Keys are taken out of them."""

import json
import os
import re
from collections.abc import Iterable
from urllib.parse import quote

# Anything shorter could as well be an ordinary word.
SHORTEST_SECRET = 8
MASK = "[secret, masked]"

_SECRET_NAME = re.compile(r"(?:authorization|auth|key|token|secret|password|cookie)$", re.IGNORECASE)


def secrets_among(named: Iterable[tuple[str, str]]) -> list[str]:
    """Of variables, headers or parameters, the values whose names say that they are secret. A scheme is left off."""
    values = (value.split()[-1] for name, value in named if value.strip() and _SECRET_NAME.search(name))
    return [value for value in values if len(value) >= SHORTEST_SECRET]


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        in_json = json.dumps(secret)[1:-1]
        for spelling in (secret, in_json, in_json.replace("/", "\\/"), quote(secret, safe="")):
            text = text.replace(spelling, MASK)
    return text


def masked_error(text: str, secrets: Iterable[str] = ()) -> str:
    """Also without the keys that the environment holds, which is where other people's code finds them."""
    return masked(text, [*secrets, *secrets_among(os.environ.items())])
