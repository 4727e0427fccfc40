"""The meter, less obliging: its critic rejects 30% of candidates, and its judge splits every sentence into claims."""

import asyncio
import random
from typing import Any

from tools import meter

REJECTED = 0.3


class HarshInventor(meter.Inventor):
    def value(self, schema: Any, path: str = "", name: str = "") -> Any:
        if name == "supported":
            return random.Random(self.key + path).random() >= REJECTED
        lists = [option for option in schema.get("anyOf", ()) if option.get("type") == "array"]
        return super().value(lists[0] if lists else schema, path, name)


if __name__ == "__main__":
    meter.Inventor = HarshInventor
    asyncio.run(meter.main())
