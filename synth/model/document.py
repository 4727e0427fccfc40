"""Documents as read, and the pieces cut from them. Offsets count characters of `Document.text`."""

from typing import Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.dataclasses import dataclass

SkipReason = Literal["encrypted", "no-text", "corrupt", "unsupported", "too-large", "duplicate"]


@dataclass(frozen=True, slots=True)
class Section:
    """The text from `start` to the next section. `body` is where its heading lines end."""

    start: int
    body: int
    heading: str | None


@dataclass(frozen=True, slots=True)
class Table:
    start: int
    end: int
    header: str


class Document(BaseModel):
    source: str
    text: str
    title: str | None = None
    sections: list[Section] = Field(default_factory=list)
    tables: list[Table] = Field(default_factory=list)
    code: list[tuple[int, int]] = Field(default_factory=list)
    links: list[tuple[int, int]] = Field(default_factory=list)
    """List items and paragraphs that were nothing but a link."""
    page_starts: list[int] = Field(default_factory=list)
    notices: list[str] = Field(default_factory=list)


class Skipped(BaseModel):
    source: str
    skipped: SkipReason
    message: str


@dataclass(frozen=True, slots=True)
class Chunk:
    source: str
    text: str
    start: int
    title: str | None = None
    heading: str | None = None
    heading_length: int = 0
    page: int | None = None
    page_breaks: tuple[int, ...] = ()
    link_length: int = 0
    table_header: str | None = None
    """The header row of a table that began in an earlier chunk."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def body(self) -> str:
        return self.text[self.heading_length :]

    @property
    def with_table_header(self) -> str:
        return f"{self.table_header}\n{self.text}" if self.table_header else self.text

    @property
    def topic(self) -> str:
        """The title and heading path, which say what the chunk is about when its sentences do not."""
        parts = [self.title or "", *(self.heading or "").split(" > ")]
        return " > ".join(dict.fromkeys(filter(None, parts)))

    def page_at(self, offset: int) -> int | None:
        return None if self.page is None else self.page + sum(start <= offset for start in self.page_breaks)


class GivenChunk(BaseModel):
    """A retriever's own chunk, as a row of the `--chunks` file."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(min_length=1, validation_alias=AliasChoices("id", "chunk_id", "_id", "id_", "node_id"))
    text: str = Field(max_length=100_000, validation_alias=AliasChoices("text", "content", "page_content", "chunk"))
    title: str | None = None
