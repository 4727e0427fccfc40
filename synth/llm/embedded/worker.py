"""The child process that fetches and serves the embedded model. It ends when its parent's pipe closes."""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from synth.errors import InputError, ProviderError, SynthError
from synth.llm.embedded.weights import ensure_gguf
from synth.observer import Observer

CONTEXT_TOKENS = 8192
PREFIX_CACHE_MIB = 1536


class Parent(Observer):
    """Events go up as JSON lines, on a pipe that the runtime's own printing cannot reach."""

    def __init__(self) -> None:
        self.pipe = os.dup(1)
        os.dup2(2, 1)

    def send(self, *event: object) -> None:
        os.write(self.pipe, json.dumps(event).encode() + b"\n")

    def notice(self, message: str) -> None:
        self.send("notice", message)

    def progress(self, label: str, done: int, total: int, detail: str = "") -> None:
        self.send("progress", label, done, total, detail)


def usable_cores() -> int:
    """Physical cores within this process's affinity and quota: more threads than that collapse the speed."""
    from loky import cpu_count

    return int(cpu_count(only_physical_cores=True))


def serve(gguf: Path, key: str) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(gguf)
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = params.endpoint_slots = False
    params.verbosity = 1
    params.n_ctx = CONTEXT_TOKENS
    params.n_parallel = 1
    params.cache_ram_mib = PREFIX_CACHE_MIB
    params.n_gpu_layers = -1  # as many as fit, where the wheel has a GPU backend
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = usable_cores()
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise InputError(
            f"Cannot load the model {gguf}. If the file is damaged, delete it and run this again."
        ) from error


def exit_with_parent() -> None:
    while os.read(0, 1):
        pass
    os._exit(0)


def main() -> None:
    parent = Parent()
    order = json.loads(sys.stdin.buffer.readline())
    watcher = threading.Thread(target=exit_with_parent, daemon=True)
    watcher.start()
    try:
        server = serve(ensure_gguf(order["model"], parent), order["key"])
    except SynthError as error:
        parent.send("error", error.exit_code, str(error))
    except OSError as error:
        parent.send("error", ProviderError.exit_code, f"Cannot set up the embedded model: {error}.")
    else:
        parent.send("ready", server.listening_address)
        watcher.join()


if __name__ == "__main__":
    main()
