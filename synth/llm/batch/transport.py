"""Send a request as a line of a batch. To its caller it is only a slow call, so every pipeline works unchanged."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from synth.errors import ProviderError
from synth.llm.batch.api import CHAT, BatchApi
from synth.llm.batch.desk import Desk
from synth.llm.cache import Cache, cache_key
from synth.llm.call import Completion, Rates, Request, TransientError
from synth.llm.endpoints import Endpoint
from synth.llm.http import HttpTransport
from synth.observer import Observer


class BatchTransport(HttpTransport):
    def __init__(self, endpoint: Endpoint, timeout: float, observer: Observer, record: Path) -> None:
        super().__init__(endpoint, timeout, observer)
        self.desk = Desk(BatchApi(self), Cache(record, notice=observer.notice))
        self._asked: set[str] = set()
        self._answers: Counter[str] = Counter()
        """A request that is made again after its answer, as by `--repeat`, is new work."""
        self._unfinished = 0

    async def close(self) -> None:
        # After a whole run the usable replies are in the cache, and the others must not be served again.
        for key in () if self._unfinished else self._asked:
            self.desk.record.forget(key)
        await self.desk.close()
        await super().close()

    async def send(self, request: Request) -> Completion:
        body, endpoint = self.body(request), self.endpoint
        # Not from the body, which changes with what the run has learnt about the endpoint.
        asked = cache_key(endpoint.name, endpoint.base_url, endpoint.effort, request.attempt, *request.identity())
        key = f"{asked[:48]}-{self._answers[asked]}"
        self._unfinished += 1
        result = await self._result(key, body)
        self._unfinished -= 1
        if not isinstance(response := result.get("response"), dict):
            raise TransientError(
                f"the batch gave no reply ({self.failures.quoted(json.dumps(result))})", lost=not result
            )
        if (status := response.get("status_code")) == 200:
            completion = self.completion(response.get("body"), Rates(), body, request)
            self._answers[asked] += 1
            return completion
        raise self.failures.of(status or 500, json.dumps(response.get("body")), Rates(), body, request)

    async def _result(self, key: str, body: dict[str, Any]) -> Any:
        file = None if key in self._asked else self.desk.record.get(key)
        self._asked.add(key)
        while True:
            ending = await self.desk.ending(file or await self.desk.submit(key, _line(key, body)))
            result, file = ending.results.pop(key, {}), None
            response = result.get("response")
            if isinstance(response, dict) and response.get("status_code") == 200:
                return result
            if not ending.resubmit:
                if ending.stop:
                    raise ProviderError(ending.stop)
                return result


def _line(key: str, body: dict[str, Any]) -> bytes:
    return json.dumps({"custom_id": key, "method": "POST", "url": CHAT, "body": body}).encode() + b"\n"
