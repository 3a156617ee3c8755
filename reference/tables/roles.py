"""A column's role, from what its name suggests, what its cells are and where it stands."""

import re
from collections.abc import Container, Sequence
from enum import Enum, IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from reference.tables import cells
from reference.tables.dates import form_of, is_day

_CONVINCING_ROWS = 5  # so many do not rise evenly by chance

Role = Enum("Role", "EXPERT OUTCOME DAY UNUSED BLANK DOUBT")
Place = IntEnum("Place", "FIRST LEADING LAST INNER")  # no expert comes before a leading column

_NUMBERED = r"(?:no|nr|num|number|id|identifier|index|idx|name)"
# What a name suggests, in lower case and with every digit made 0.
_NAMES = {
    "unnamed": r"|unnamed 0+(?: 0+)?",
    "date": r"(?:(?:\w+ )?(?:dates?|datum|fecha)|date ?time|time ?stamp|дата|日期|日付)"
    rf"(?: ?{_NUMBERED}| [dmy ]{{6,}}| time| utc)?",
    "day": rf"(?:days?|jour|día|giorno|день)(?: ?{_NUMBERED})?",
    "time": r"(?:t|time|time ?step|round|step|period|trial|iter|iteration|epoch|week|weekday|month"
    r"|quarter|season|year|tag|dia|data|zeit|temps|tiempo|hours?|minutes?|sec|seconds?"
    r"|episode|elapsed(?: time)?|trading day|day of \w+)"
    rf"(?: ?{_NUMBERED}| (?:utc|m?s|sec|seconds|min|h|hours|days))?",
    "index": rf"(?:{_NUMBERED}|[in]|row|rownames|level 0|index level 0)(?: ?{_NUMBERED})?",
    "remarks": r"(?:note|remark|comment|description)s?",
    "outcome": r"outcomes?",
    "result": r"(?:\w+ )*(?:\w*(?:outcome|result|truth|ergebnis)\w*|targets?|actuals?|true|labels?"
    r"|observed|observations?|reali[sz]ed|résultat)(?: \w+)*"
    r"|y|y test|y obs|obs|class|answer|response|winner|won|happened|occurred|resolution",
    "total": r"(?:grand |row )?(?:totals?|sums?|summe|gesamt)(?: (?:cost|gain|loss)(?:e?s)?)?",
    "who": rf"(?:expert|model|forecaster|variable|arm|action|agent)(?: {_NUMBERED})?",
}
_NAME = re.compile("|".join(f"(?P<{hint}>{pattern})" for hint, pattern in _NAMES.items()))
_ZEROS = str.maketrans("123456789", "0" * 9)

DATES, INDEXES = {"date", "day"}, {"index", "unnamed"}
TIMES = DATES | {"time"}
_ROW_NAMES, _ANY = TIMES | INDEXES, {*_NAMES, None}


class _Rule(NamedTuple):
    """The names under which some cells are days, and those under which they may be."""

    surely: Container[str | None] = ()
    perhaps: Container[str | None] = DATES


class Reading(NamedTuple):
    """What a table holds, and what its user says of it. A column is a name, or a number from 1."""

    holds: str  # "advice", "costs", "gains" or "forecasts"
    header: bool | None = None  # where the user does not say, the layout does
    outcome: str | None = None
    experts: Sequence[str] | None = None
    day: str | None = None
    labels: Sequence[str] | None = None
    order: str | None = None  # "file" or "date"
    outcomes_apart: bool = False  # from Python, where they need not be a column

    @property
    def has_outcomes(self) -> bool:
        return self.holds in ("advice", "forecasts")

    def is_value(self, cell: str) -> bool:
        """Whether the cell could be an expert's."""
        read = cells.number if self.holds == "forecasts" else cells.reader(self.holds, self.labels)
        return cells.reads(read, cell)


def suggests(name: str) -> str | None:
    """Names that differ only in their digits suggest the same, which spares a wide table."""
    return _hint(name[:80].translate(_ZEROS))


@lru_cache(1 << 12)
def _hint(name: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"^\.\.\.0+$", "", name)))
    parted = re.sub(r"(?<=[a-z])(?=[A-Z0])", " ", words)  # as in yTrue and target2
    match = _NAME.fullmatch(words.casefold()) or _NAME.fullmatch(parted.casefold())
    return match.lastgroup if match else None


def role_of(hint: str | None, sample: list[str], place: Place, reading: Reading) -> Role:
    """The `sample` has the column's first cells, less the empty ones."""
    if hint == "outcome" and reading.has_outcomes:
        return Role.OUTCOME if reading.outcome is None else Role.UNUSED
    if not sample:
        return {"unnamed": Role.BLANK, "remarks": Role.UNUSED}.get(hint or "", Role.EXPERT)
    numbers = [float(cell.replace(",", ".")) for cell in sample if cells.NUMERAL.fullmatch(cell)]
    if hint == "remarks" and len(numbers) < len(sample) and not all(map(reading.is_value, sample)):
        return Role.UNUSED
    if 2 * len(numbers) < len(sample):
        rule = _for_text(sample, place, reading)
    elif reading.holds == "forecasts":
        rule = _for_forecasts(numbers, place, reading)
    else:
        rule = _for_numbers(numbers, place, reading)
    return Role.DAY if hint in rule.surely else Role.DOUBT if hint in rule.perhaps else Role.EXPERT


def _for_text(sample: list[str], place: Place, reading: Reading) -> _Rule:
    are_days = 2 * sum(map(is_day, sample)) >= len(sample)
    if not any(map(reading.is_value, sample)):
        is_placed = place < Place.INNER or "Y" in form_of(sample[0]).tags
        return _Rule(_ANY if are_days and is_placed else _ROW_NAMES)
    # 12/30 and 12/31 are fractions too, but few experts' go forward as dates do.
    pairs = [list(map(int, re.findall(r"\d+", cell[:80]))) for cell in sample[:_CONVINCING_ROWS]]
    advance = _is_sorted(pairs) or _is_sorted([pair[::-1] for pair in pairs])
    is_each_a_day = len(set(filter(is_day, sample))) == len(sample) > 1
    perhaps = DATES if not is_each_a_day else _ANY if advance and len(sample) > 3 else _ROW_NAMES
    return _Rule(DATES if are_days and place <= Place.LEADING else (), perhaps)


def _for_numbers(numbers: list[float], place: Place, reading: Reading) -> _Rule:
    is_whole, is_sorted, distinct = _is_whole(numbers), _is_sorted(numbers), len(set(numbers))
    strays = sum(abs(number) > 1 for number in numbers)  # just one may be a bad cost
    is_bare_index = numbers == [0, 1, 2] and not reading.header
    if place < Place.INNER and (is_bare_index or (strays > 1 and _counts(numbers))):
        return _Rule(_ANY)
    is_index = is_whole and (is_sorted or distinct == len(numbers))
    if (strays and is_index) or (strays > 1 and (is_whole or is_sorted)):
        return _Rule(_ROW_NAMES)
    if is_whole:  # just 0 and 1, as in a very short table
        names = _ROW_NAMES - {"date"} if distinct == len(numbers) else {"day"}
        return _Rule(names if is_sorted and place <= Place.LEADING else ())
    if place is Place.FIRST and _rises_evenly(numbers):
        return _Rule(perhaps=_ANY)
    if distinct == len(numbers) == 2:  # which are sorted, whatever they are
        return _Rule(perhaps=TIMES)
    return _Rule(perhaps=_ROW_NAMES if is_sorted and distinct > 2 else DATES)


def _for_forecasts(numbers: list[float], place: Place, reading: Reading) -> _Rule:
    """Any number could be an expert's, so it takes a name to make days of them."""
    is_long = len(numbers) >= _CONVINCING_ROWS or not reading.header
    is_count = _counts(numbers) and (place is Place.FIRST or _rises_evenly(numbers))
    perhaps = _ANY if is_count and is_long else _ROW_NAMES
    if not _is_whole(numbers):
        return _Rule((), perhaps)
    is_placed = place is Place.FIRST or reading.experts
    is_label = place is Place.LEADING or _counts(numbers) or (is_placed and _is_sorted(numbers))
    return _Rule(_ROW_NAMES if is_label else {"unnamed"}, perhaps)


def _is_whole(numbers: list[float]) -> bool:
    return all(number.is_integer() and number >= 0 for number in numbers)


def _is_sorted(items: list[Any]) -> bool:
    return sorted(items) in (items, items[::-1])


def _counts(numbers: list[float]) -> bool:
    """Whether they go up or down by one, or are years, serial dates or timestamps."""
    steps = {after - before for before, after in pairwise(numbers)}
    by_one = steps in ({1}, {-1}) and (len(numbers) >= _CONVINCING_ROWS or min(numbers) <= 1)
    are_dates = all(number > 1e6 and 1900 < number % 1e4 < 2100 for number in numbers)  # 31122024
    are_stamps = are_dates or (min(numbers) >= 1000 and _is_sorted(numbers))
    return _is_whole(numbers) and (by_one or are_stamps)


def _rises_evenly(numbers: list[float]) -> bool:
    """An expert may well say 0, 0.5, 1, so three rows convince only in fine steps."""
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    from_zero = numbers[0] == 0 and (len(numbers) > 3 or 0 < sum(numbers[2:]) <= 0.2)
    return len(steps) == 1 and min(steps) > 0 and (len(numbers) >= _CONVINCING_ROWS or from_zero)
