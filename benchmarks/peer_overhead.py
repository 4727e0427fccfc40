"""Run a peer's driver, then print the time that it lost to sleeping and to loading TLS certificates.

Usage, with the peer's own Python: peer_overhead.py DRIVER [ARGUMENT...]
"""

import json
import runpy
import ssl
import sys
import threading
import time
from collections.abc import Callable
from functools import wraps

lost = {"sleep": 0.0, "certificates": 0.0}


def timed(function: Callable[..., object], cause: str) -> Callable[..., object]:
    @wraps(function)
    def call(*args: object, **kwargs: object) -> object:
        started = time.perf_counter()
        try:
            return function(*args, **kwargs)
        finally:
            if threading.current_thread() is threading.main_thread():  # another thread holds nothing up
                lost[cause] += time.perf_counter() - started

    return call


if __name__ == "__main__":
    time.sleep = timed(time.sleep, "sleep")
    for name in ("load_verify_locations", "set_default_verify_paths"):
        setattr(ssl.SSLContext, name, timed(getattr(ssl.SSLContext, name), "certificates"))
    del sys.argv[0], sys.path[0]
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        print(json.dumps(lost))
