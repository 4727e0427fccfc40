"""Start the embedded server for a run, talk to it like any endpoint, and stop it."""

import asyncio
import json
import os
import secrets
import subprocess
import sys
import tempfile
from typing import IO, Any

from synth.errors import InputError, ProviderError, RefusedError
from synth.llm.call import Completion, Request, TransientError
from synth.llm.http import HttpTransport


class EmbeddedTransport(HttpTransport):
    process: subprocess.Popen[bytes] | None = None

    async def open(self) -> None:
        key = secrets.token_urlsafe(32)
        self.log: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115  (lives until close)
        self.process = subprocess.Popen(
            # -P: a module in the user's folder must not shadow one that the worker imports.
            [sys.executable, "-P", "-m", "synth.llm.embedded.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env={**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"},
            start_new_session=True,
        )
        assert self.process.stdin
        assert self.process.stdout
        # Through the pipe, since other users can read a process's arguments.
        self.process.stdin.write(json.dumps({"model": self.endpoint.name, "key": key}).encode() + b"\n")
        self.process.stdin.flush()
        while line := await asyncio.to_thread(self.process.stdout.readline):
            match json.loads(line):
                case ["notice", message]:
                    self.observer.notice(message)
                case ["progress", *state]:
                    self.observer.progress(*state)
                case ["error", exit_code, message]:
                    raise (InputError if exit_code == InputError.exit_code else ProviderError)(message)
                case ["ready", address]:
                    self.connect(f"{address}/v1", key)
                    return
        raise self._crash()

    async def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.log.close()
        await super().close()

    def body(self, request: Request) -> dict[str, Any]:
        sampling = {"max_tokens": request.max_tokens, "temperature": request.temperature, "seed": request.seed % 2**31}
        return super().body(request) | sampling | {"model": "local", "chat_template_kwargs": {"enable_thinking": False}}

    async def send(self, request: Request) -> Completion:
        if request.images:
            raise RefusedError("the embedded model cannot read images; name a model with vision")
        try:
            return await super().send(request)
        except TransientError:
            if self.process and self.process.poll() is not None:
                raise self._crash() from None
            raise

    def _crash(self) -> ProviderError:
        self.log.seek(0)
        last_words = self.log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return ProviderError(f"The embedded model stopped ({last_words or 'is there enough free memory?'}).")
