"""How much one file may ask of the machine. Each limit is set above what people really bring."""

FILE_BYTES = 500_000_000
TEXT_FILE_BYTES = 50_000_000
"""For formats that are all text. A PDF or an Office file is mostly pictures when it is large."""
UNPACKED_BYTES = 1_000_000_000
UNPACKED_XML_BYTES = 100_000_000
TEXT_CHARACTERS = 50_000_000
PAGES = 10_000
PARSE_SECONDS = 300


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
