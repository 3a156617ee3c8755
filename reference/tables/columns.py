"""Which columns are experts, which is the outcome, and which only name the days."""

import re
import reprlib
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from reference.errors import InputError
from reference.tables import cells

# The columns' roles are told from the first rows; from fewer where rows are costly.
SAMPLE_ROWS, FEWEST_ROWS = 50, 12
OUTCOME = "outcome"


class Role(Enum):
    EXPERT = auto()
    OUTCOME = auto()
    DAY = auto()  # a date, a day's number or an index
    UNUSED = auto()  # remarks, or an `outcome` column where the user named another
    BLANK = auto()  # no name and no cells, as after a trailing separator


_FILLER = r"(?:no|nr|num|number|id|index|idx|utc|name)"
# These name the days, whatever the cells hold.
_DAY_NAME = re.compile(
    rf"(?:(?:\w+ )?(?:dates?|datum|fecha)|days?|date ?time|time ?stamp|jour|día|giorno|дата"
    rf"|день|日期|日付)(?: ?{_FILLER}| [dmy ]{{6,}}| time)?"
)
# These might name an expert too, so the cells must agree.
_INDEX_NAME = re.compile(
    rf"(?:{_FILLER}|[tin]|time|time ?step|round|step|row|period|trial|iter|iteration|epoch|obs"
    rf"|week|weekday|month|year|tag|dia|data|level 0|trading day|day of \w+)(?: ?{_FILLER})?|"
)
_REMARKS = re.compile(r"(?:note|remark|comment|description)s?")
_UNNAMED = re.compile(r"|unnamed: \d+(?:\.\d+)?|\.\.\.\d+", re.IGNORECASE)
_NUMERIC_DATE = r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[ t,].*)?"
_CALENDAR_WORD = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    r"|(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day|r?s?)"
)
_DAY_CELL = re.compile(
    rf"{_NUMERIC_DATE}|(?:.*[^\d.,])?(?:19|20)\d\d(?:[^\d.,%].*)|.*[^\d.,](?:19|20)\d\d"
    rf"|\d\d?:\d\d.*|(?:\d+\w*\W+)?(?:{_CALENDAR_WORD})\b.*|[^\W\d]+[ #-]*\d+|\d+(?:st|nd|rd|th)"
)
_SUMMARY = re.compile(
    r"\W*(?:(?:grand |sub-?)?totals?|sums?|summe|gesamt|[σ∑]|mean|average|avg|median|min|max|std)"
    r"(?: (?:cost|gain|loss|mistake)s?)?\W*"
)
_CONVINCING_ROWS = 5  # of a count that starts past 1
_LARGE = 1000  # whole numbers from here on are years, serial dates or timestamps


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def is_summary(day: str) -> bool:
    """Whether a row with this in its day column sums up other rows."""
    return bool(_SUMMARY.fullmatch(day.strip().casefold()[:40]))


def is_numeric_date(cell: str) -> bool:
    return bool(re.fullmatch(_NUMERIC_DATE, cell.casefold()))


def is_heading(cell: str, outcome: str | None) -> bool:
    """Whether only a header would hold this cell."""
    words = _words(cell)
    return words in (OUTCOME, _words(outcome or OUTCOME)) or bool(_DAY_NAME.fullmatch(words))


def value_test(*, advice: bool) -> Callable[[str], bool]:
    """Tells whether a cell could be an expert's."""
    read = cells.spelling if advice else cells.amount
    return lru_cache(1 << 16)(lambda cell: cells.reads(read, cell))


def _whole_numbers(sample: Sequence[str]) -> list[int]:
    matches = [re.fullmatch(r"(\d{1,20})(?:[.,]0*)?", cell) for cell in sample]
    return [int(match[1]) for match in matches if match] if all(matches) else []


def _look_like_days(sample: Sequence[str], is_value: Callable[[str], bool]) -> bool:
    """Whether the cells alone show it. One stray number is a bad cost, and never an index."""
    numbers = _whole_numbers(sample)
    if sum(number > 1 for number in numbers) >= 2:
        is_monotonic = sorted(numbers) in (numbers, numbers[::-1])
        counts = {b - a for a, b in pairwise(numbers)} in ({1}, {-1})
        if min(numbers) >= _LARGE:
            return is_monotonic
        return counts and (min(numbers) <= 1 or len(numbers) >= _CONVINCING_ROWS)
    if any(map(is_value, sample)):
        return False
    return all(len(cell) < 80 and _DAY_CELL.fullmatch(cell.casefold()) for cell in sample)


def is_index(sample: Sequence[str], is_value: Callable[[str], bool]) -> bool:
    """Whether the cells bear out a header that suggests an index."""
    numbers = _whole_numbers(sample)
    if not numbers:
        return not any(map(is_value, sample))
    return len(set(numbers)) == len(numbers) or sum(number > 1 for number in numbers) >= 2


def _role(name: str | None, sample: list[str], is_value: Callable[[str], bool], edge: bool) -> Role:
    """At the `edge`, before any expert or as the last column, a column may be an index."""
    unnamed = name is not None and _UNNAMED.fullmatch(name)
    if (name is None or unnamed) and not sample:
        return Role.BLANK
    if name is not None and _DAY_NAME.fullmatch(_words(name)):
        return Role.DAY
    if (
        name is not None
        and _REMARKS.fullmatch(_words(name))
        and not all(map(is_value, sample or [""]))
    ):
        return Role.UNUSED
    suggested = name is not None and (unnamed or _INDEX_NAME.fullmatch(_words(name)))
    if sample and suggested and (edge or not all(map(is_value, sample))):
        if is_index(sample, is_value):
            return Role.DAY
    elif sample and edge:
        is_bare_count = name is None and sample == ["0", "1", "2"]
        if is_bare_count or _look_like_days(sample, is_value):
            return Role.DAY
    return Role.EXPERT


def roles_of(
    names: Sequence[str] | None,
    rows: Sequence[Sequence[str]],
    *,
    advice: bool,
    outcome: str | None = None,
) -> list[Role]:
    """Each column's role, from the header, if any, and the first rows, all of one length."""
    is_value = value_test(advice=advice)
    rows = [row for row in rows if not any(map(is_summary, row[:2]))]
    width = len(rows[0]) if names is None else len(names)
    roles: list[Role] = []
    leading = True
    for index in range(width):
        name = None if names is None else names[index].strip()
        sample = [row[index] for row in rows if row[index]]
        # Past the first expert, a name such as `t` with the cells 0 and 1 is another expert.
        is_last_chance = index == width - 1 and Role.DAY not in roles
        edge = leading or (is_last_chance and not all(map(is_value, sample)))
        roles.append(_role(name, sample, is_value, edge))
        leading = leading and roles[-1] is not Role.EXPERT
    if names is not None:
        _mark_outcome(roles, names, advice, outcome)
    return roles


def _mark_outcome(
    roles: list[Role], names: Sequence[str], advice: bool, outcome: str | None
) -> None:
    usual = [index for index, name in enumerate(names) if _words(name) in (OUTCOME, "outcomes")]
    if not advice:
        if usual:
            raise InputError(
                f"the table has a column {names[usual[0]]!r}, so it holds advice: run halving, wm "
                "or rwm on it, since mwu and hedge take costs"
            )
        return
    found = usual
    if outcome is not None:
        found = [index for index, name in enumerate(names) if name == outcome] or [
            index for index, name in enumerate(names) if name.casefold() == outcome.casefold()
        ]
        if not found:
            raise InputError(f"no column is named {outcome!r}, among {reprlib.repr(list(names))}")
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {names[found[0]]!r}: keep one")
    for index in usual:
        roles[index] = Role.UNUSED
    for index in found:
        roles[index] = Role.OUTCOME
