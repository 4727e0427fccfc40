"""The numbers in a text, for checks that need no model."""

import re
import unicodedata
from itertools import permutations
from typing import NamedTuple

_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_DIGITS = r"\d+(?:[,.]\d+)*"
_NUMBER = re.compile(rf"{_DIGITS}|\b(?:{'|'.join(_WORDS)})\b", re.I)
_UNIT = r"(?:(?:business|calendar|work|working) )?(?:minute|hour|day|night|week|month|year|mile|euro|dollar)"
_AMOUNT = re.compile(
    rf"(?<![\w.,/:#–-])(?:(?P<currency>[$€£])(?P<money>{_DIGITS})(?![\d,.]*\s?(?:[km]\b|[mb]illion))|"
    rf"(?P<count>{_DIGITS}|{'|'.join(_WORDS)}) (?P<unit>{_UNIT})s?\b)",
    re.I | re.ASCII,
)
_UNIT_FACTORS = (7, 12, 24, 60, 100, 1000)
_YEAR = re.compile(r"(?<![\d$€£,./–-])(?:1[0-9]|20)\d\d(?![\ds–/-]|[,.]\d)")


class Amount(NamedTuple):
    value: float
    currency: str = ""
    unit: str = ""

    @property
    def is_date(self) -> bool:
        return not self.currency and not self.unit

    def written(self, value: float) -> str:
        unit = self.unit + "s" * (bool(self.unit) and value != 1)
        return f"{self.currency}{value:,.2f}".removesuffix(".00") + f" {unit}".rstrip()


def _value(written: str) -> float:
    if written.lower() in _WORDS:
        return float(_WORDS.index(written.lower()))
    whole, _, fraction = re.sub(r"[,.](?=\d{3}(?!\d))", "", written).replace(",", ".").partition(".")
    return float(f"{whole}.{fraction.replace('.', '')}")


def numbers(text: str, *, in_words: bool = True) -> set[float]:
    found = _NUMBER.findall(unicodedata.normalize("NFKC", text))
    return {_value(written) for written in found if written[0].isdigit() or (in_words and written.isascii())}


def unexplained(found: set[float], known: set[float]) -> set[float]:
    """Those that no chain of sums on known numbers gives, where each step's result is among those found."""
    left = found - known
    while left:
        given = sorted(known)[:40]
        sums = {
            result for a, b in permutations(given, 2) for result in (a + b, a - b, a * b, a / (b or 1), a * b / 100)
        }
        sums |= {result for a in given for factor in _UNIT_FACTORS for result in (a * factor, a / factor)}
        explained = {number for number in left if any(abs(result - number) < 0.01 for result in sums)}
        if not explained:
            break
        left, known = left - explained, known | explained
    return left


def amounts(text: str) -> list[Amount]:
    return [_amount(found) for found in _AMOUNT.finditer(text)]


def amounts_as_written(text: str) -> list[str]:
    return [found[0] for found in _AMOUNT.finditer(text)]


def amount_at(text: str, offset: int) -> Amount | None:
    return _amount(found) if (found := _AMOUNT.match(text, offset)) else None


def _amount(found: re.Match[str]) -> Amount:
    return Amount(_value(found["money"] or found["count"]), found["currency"] or "", (found["unit"] or "").lower())


def years(text: str) -> list[int]:
    return [int(year) for year in _YEAR.findall(text)]
