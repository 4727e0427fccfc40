"""Less wasted CPU, in a command that owns its process and runs none of the user's code."""

import atexit
import gc
import os

COLLECT_EVERY = 50_000


def spare_the_collector() -> None:
    """Nearly all that imports make lives to the end, and looking it over takes a fifth of a short run's CPU."""
    gc.set_threshold(COLLECT_EVERY)
    atexit.register(gc.freeze)


def spare_idle_threads() -> None:
    """Before numpy is imported: its linear algebra starts a thread a core, and each spins while it waits for work."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
