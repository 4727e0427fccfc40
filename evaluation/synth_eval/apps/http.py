"""An HTTP endpoint as the application: one POST of JSON for each answer."""

import asyncio
import base64
import json
import os
import re
import uuid
from collections.abc import Sequence

import httpx2

from synth.errors import InputError
from synth.model.interaction import Turn
from synth_eval.apps.base import App, AppError, messages_of
from synth_eval.apps.spec import AppSpec
from synth_eval.apps.templates import PLACEHOLDER, filled, value_at
from synth_eval.masking import masked, masked_error, secrets_among

LARGEST_REPLY = 16 * 2**20
# These say that the request was not taken up, so sending it again repeats nothing.
_BUSY = (429, 503)
_WAITS = (0.5, 2.0)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class HttpApp(App):
    def __init__(self, spec: AppSpec) -> None:
        self.spec = spec
        self.timeout = spec.timeout
        used = set(PLACEHOLDER.findall(json.dumps(spec.request, default=str)))
        if spec.request is not None and (used - {"input", "messages", "thread_id"} or not used - {"thread_id"}):
            raise InputError("The plan's app.request needs {{input}} or {{messages}}, and may have {{thread_id}}.")
        self.variables: list[str] = []
        headers = {name: _VARIABLE.sub(self._variable, value).strip() for name, value in spec.headers.items()}
        if wrong := [name for name, value in headers.items() if not re.fullmatch(r"[ -~]*", name + value)]:
            raise InputError(f"The header {wrong[0]} holds characters that HTTP does not allow.")
        try:
            address = httpx2.URL(spec.name)
        except httpx2.InvalidURL:
            address = httpx2.URL()
        if not address.host:
            raise InputError("The application's address must look like http://host:port/path.")
        login = base64.b64encode(f"{address.username}:{address.password}".encode()).decode()
        in_address = [("password", address.password), ("auth", login), *address.params.multi_items()]
        self.secrets = secrets_among([*headers.items(), *in_address])
        self.client = httpx2.AsyncClient(
            headers=httpx2.Headers({"content-type": "application/json"} | {n.lower(): v for n, v in headers.items()}),
            timeout=None,
            limits=httpx2.Limits(max_connections=None),
            trust_env=address.host not in ("localhost", "127.0.0.1", "::1"),
        )

    def _variable(self, variable: re.Match[str]) -> str:
        if not (value := os.environ.get(variable[1], "").strip()):
            raise InputError(f"The plan's app.headers need the variable {variable[1]}. Set it.")
        self.variables.append(value)
        return value

    async def aclose(self) -> None:
        await self.client.aclose()

    async def _call(self, turns: Sequence[Turn], thread_id: str | None) -> object:
        values = {
            "input": turns[-1].content,
            "messages": messages_of(turns),
            "thread_id": thread_id or uuid.uuid4().hex,
        }
        plain = values if thread_id or len(turns) > 1 else {"input": values["input"]}
        body = json.dumps(plain if self.spec.request is None else filled(self.spec.request, values), default=str)
        response, text = await self._post(body)
        for wait in _WAITS:
            if response.status_code in _BUSY:
                asked = response.headers.get("retry-after", "")
                await asyncio.sleep(int(asked) if asked.isdecimal() else wait)
                response, text = await self._post(body)
        if not response.is_success:
            raise AppError(f"The application answered {response.status_code}: {self._quoted(text)}")
        return self._read(masked(text, self.secrets), response.headers.get("content-type", ""))

    def _quoted(self, text: str) -> str:
        return " ".join(masked_error(text, [*self.secrets, *self.variables]).split())[:200]

    async def _post(self, body: str) -> tuple[httpx2.Response, str]:
        data = bytearray()
        try:
            async with self.client.stream("POST", self.spec.name, content=body) as response:
                async for piece in response.aiter_bytes():
                    data += piece
                    if len(data) > LARGEST_REPLY:
                        raise AppError(f"The application's reply is over {LARGEST_REPLY >> 20} MiB.")
        except httpx2.HTTPError as error:
            raise AppError(f"No reply from {self.spec.label}: {type(error).__name__}: {error}") from error
        return response, data.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")

    def _read(self, text: str, kind: str) -> object:
        try:
            found = json.loads(text)
        except (ValueError, RecursionError):
            if self.spec.reply or re.search("json|event-stream", kind):
                raise AppError(f"The application's reply is not JSON: {self._quoted(text)}") from None
            return text
        if self.spec.reply:
            return {field: value_at(found, path) for field, path in self.spec.reply.items()}
        known = isinstance(found, dict) and found.keys() & {"actual_output", "retrieval_context", "tools_called"}
        if "json" in kind and not known and not isinstance(found, str):
            has = f"has the keys {list(found)[:10]}" if isinstance(found, dict) else "is no object"
            raise AppError(f"The reply {has}. Return actual_output, or give its path in the plan's app.reply.")
        return found if known or "json" in kind else text
