"""The Batch API's own requests: files up, batches made and polled, results down."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
import openai
from pydantic import BaseModel, ValidationError

from synth.errors import ProviderError, RefusedError
from synth.llm.call import TransientError
from synth.llm.calling import LONGEST_WAIT, TRANSIENT_TRIES, backoff
from synth.llm.http import HttpTransport

Result = TypeVar("Result")
Shape = TypeVar("Shape", bound=BaseModel)

CHAT = "/v1/chat/completions"
SECONDS_FOR_A_FILE = 1800
MOST_PAGES = 100


class Named(BaseModel):
    id: str


class Batch(Named):
    status: str
    input_file_id: str | None = None
    output_file_id: str | None = None
    error_file_id: str | None = None
    errors: Any = None
    request_counts: dict[str, int] | None = None

    @property
    def over(self) -> bool:
        return self.status in ("completed", "failed", "expired", "cancelled")


class Page(BaseModel):
    data: list[Batch]
    has_more: bool = False


class UnknownError(ProviderError):
    """The provider has no such batch, file or route."""


class BatchApi:
    def __init__(self, http: HttpTransport) -> None:
        self.http = http

    async def upload(self, lines: bytes) -> str:
        form = {
            "body": {"purpose": "batch"},
            "files": [("file", ("synth.jsonl", lines, "application/jsonl"))],
            "options": {"headers": {"Content-Type": "multipart/form-data"}},
        }
        return (await self._patiently(lambda: self._shaped(Named, "post", "/files", **form))).id

    async def create(self, file: str) -> str:
        tries = count()

        async def once() -> str:
            # A request that seemed to fail may have made the batch all the same.
            if next(tries) and (made := await self.made_from(file)):
                return made
            body = {"input_file_id": file, "endpoint": CHAT, "completion_window": "24h"}
            return (await self._shaped(Named, "post", "/batches", body=body)).id

        return await self._patiently(once)

    async def made_from(self, file: str) -> str | None:
        query: dict[str, object] = {"limit": 100}
        for _ in range(MOST_PAGES):
            page = await self._patiently(lambda: self._shaped(Page, "get", "/batches", options={"params": query}))
            if made := next((batch.id for batch in page.data if batch.input_file_id == file), None):
                return made
            if not (page.has_more and page.data):
                break
            query["after"] = page.data[-1].id
        return None

    async def poll(self, batch: str) -> Batch:
        return await self._patiently(lambda: self._shaped(Batch, "get", f"/batches/{quote(batch, safe='')}"))

    async def results(self, file: str) -> dict[str, Any]:
        """By `custom_id`, since they come in any order."""
        response = await self._patiently(lambda: self._request("get", f"/files/{quote(file, safe='')}/content"))
        results = {}
        for line in response.content.splitlines():
            with suppress(ValueError, LookupError, TypeError):  # its request will be found to have no result
                result = json.loads(line)
                results[result["custom_id"]] = result
        return results

    async def _shaped(self, shape: type[Shape], method: str, path: str, **arguments: Any) -> Shape:
        try:
            return shape.model_validate(self.http.json_in(await self._request(method, path, **arguments)))
        except ValidationError:
            raise TransientError(f"{self.http.address}{path} did not answer as the Batch API does") from None

    async def _request(self, method: str, path: str, **arguments: Any) -> httpx2.Response:
        async def sending() -> Any:
            try:
                return await getattr(self.http.client, method)(path, cast_to=httpx2.Response, **arguments)
            except openai.NotFoundError:
                raise UnknownError(f"{self.http.address} has no {path}. Without a Batch API, omit --batch.") from None

        try:
            timeout = SECONDS_FOR_A_FILE if path.startswith("/files") else self.http.timeout
            return await self.http.exchange(sending(), timeout, {})
        except RefusedError as error:
            raise ProviderError(f"The batch was refused: {error}.") from None

    async def _patiently(self, call: Callable[[], Awaitable[Result]]) -> Result:
        tries = 0
        while True:
            try:
                return await call()
            except TransientError as error:
                if (tries := tries + 1) == TRANSIENT_TRIES:
                    raise ProviderError(
                        f"The Batch API failed {tries} times: {error}. Run this again to go on."
                    ) from None
                await asyncio.sleep(min(error.rates.wait or backoff(tries), LONGEST_WAIT))
