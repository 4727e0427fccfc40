"""An application in words. It can be pickled, and is the `[app]` table of a plan."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from synth.model.config import ContextConstructionConfig

ReplyField = Literal["actual_output", "retrieval_context", "tools_called"]


class AppSpec(BaseModel):
    model_config = ConfigDict(defer_build=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    name: str = ""
    """As after --app."""
    timeout: float = Field(default=120, gt=0)
    """Seconds that a function or an endpoint has for one answer."""
    max_turns: int = Field(default=5, ge=1, le=50)
    """The most messages that a simulated user sends."""
    request: dict[str, Any] | None = None
    """For a URL: the JSON body, with {{input}}, {{messages}} and {{thread_id}} filled in."""
    headers: dict[str, str] = Field(default_factory=dict)
    """For a URL. ${NAME} is read from the environment."""
    reply: dict[ReplyField, str] = Field(default_factory=dict)
    """For a URL: where each field is in the JSON reply, as in "sources.*.text"."""
    system_prompt: str | None = None
    """For model: and baseline."""
    model: str | None = None
    """The model that answers for baseline."""
    docs: list[Path] = Field(default_factory=list)
    """The documents that baseline searches."""
    top_k: int = Field(default=3, ge=1)
    """How many chunks baseline retrieves."""
    chunking: SkipJsonSchema[ContextConstructionConfig | None] = None
    dataset: SkipJsonSchema[Path | None] = None
    """The goldens, which baseline must not find among the documents."""

    @property
    def is_url(self) -> bool:
        return self.name.lower().startswith(("http://", "https://"))

    @property
    def label(self) -> str:
        """Run files are shared, so it holds no login and no query."""
        return re.sub(r"(?<=://)[^/?#]*@|[?#].*", "", self.name)
