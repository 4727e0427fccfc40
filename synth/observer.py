"""How long work tells a person what is going on. This one logs; the command line draws."""

import logging

log = logging.getLogger("synth")


class Observer:
    def notice(self, message: str) -> None:
        log.warning(message)

    def progress(self, label: str, done: int, total: int, detail: str = "") -> None:
        log.debug("%s: %d of %d %s", label, done, total, detail)
