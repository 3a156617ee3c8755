"""Which columns are experts, which is the outcome, and which only name the days."""

import re
import reprlib
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache
from itertools import compress, filterfalse, pairwise
from typing import NamedTuple

from reference.errors import InputError
from reference.tables import cells
from reference.tables.bulk import Array, Texts
from reference.tables.days import SUMMARY, Days, form_of, is_day

SAMPLE_ROWS = 50  # the roles are told from so many
_LEADING = 1000  # columns, at most, come before the first expert
_CONVINCING_ROWS = 5  # so many do not rise evenly by chance

Role = Enum("Role", "EXPERT OUTCOME DAY INDEX UNUSED BLANK DOUBT")
Sample = Callable[[int], list[str]]  # a column's first cells

_NUMBERED = r"(?:no|nr|num|number|id|index|idx|name)"
# What a name suggests, in lower case and with every digit made 0. The cells must bear it out.
_NAMES = {
    "unnamed": r"|unnamed 0+(?: 0+)?",
    "date": r"(?:(?:\w+ )?(?:dates?|datum|fecha)|date ?time|time ?stamp|дата|日期|日付)"
    rf"(?: ?{_NUMBERED}| [dmy ]{{6,}}| time| utc)?",
    "day": rf"(?:days?|jour|día|giorno|день)(?: ?{_NUMBERED})?",
    "time": r"(?:t|time|time ?step|round|step|period|trial|iter|iteration|epoch|week|weekday|month"
    r"|year|tag|dia|data|zeit|temps|tiempo|hours?|minutes?|sec|seconds?|elapsed(?: time)?"
    rf"|trading day|day of \w+)(?: ?{_NUMBERED}| (?:utc|m?s|sec|seconds|min|h|hours|days))?",
    "index": rf"(?:{_NUMBERED}|[in]|row|rownames|level 0|index level 0)(?: ?{_NUMBERED})?",
    "remarks": r"(?:note|remark|comment|description)s?",
    "outcome": r"outcomes?",
    "result": r"(?:\w+ )*(?:\w*(?:outcome|result|truth|ergebnis)\w*|targets?|actuals?|true|labels?"
    r"|observed|observations?|reali[sz]ed|résultat)(?: \w+)*"
    r"|y|y test|y obs|obs|answer|response|winner|won|happened|occurred|resolution",
    "who": rf"(?:expert|model|forecaster|variable|arm|action|agent)(?: {_NUMBERED})?",
}
_DATES, TIMES, _INDEXES = ("date", "day"), ("date", "day", "time"), ("index", "unnamed")
_ROW_NAMES = TIMES + _INDEXES
_NAME = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _NAMES.items()))
_ZEROS = str.maketrans("123456789\n", "000000000 ")


class Reading(NamedTuple):
    """What a table holds, and what its user says of it. A column is a name, or a number from 1."""

    holds: str  # "advice", "costs", "gains" or "forecasts"
    header: bool | None = None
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


class OutcomeError(InputError):
    """The table may hold another kind of feedback, with this column as its outcome, if any."""

    def __init__(self, message: str, column: str | None) -> None:
        super().__init__(message)
        self.column = column


class Columns(NamedTuple):
    names: list[str]
    has_header: bool
    experts: list[int]
    roles: dict[int, Role]  # any other column is an expert
    hints: dict[int, str]  # what the names suggest
    sample: Sample

    def having(self, *roles: Role) -> list[int]:
        return sorted(index for index, role in self.roles.items() if role in roles)

    def label(self, index: int) -> str:
        name = self.names[index] if self.has_header else ""
        return f"column {repr(name[:60]) if name else index + 1}"

    def days(self, texts: Texts, unit: str, numbers: Array) -> list[Days]:
        """The day columns, the most telling first. `numbers` are of their lines or rows."""

        def column(index: int, cells: Texts) -> Days:
            def place(row: int) -> str:
                return f"{unit} {numbers[row]}, {self.label(index)}"

            return Days(cells, self.names[index], self.roles[index] is Role.INDEX, place)

        return sorted(map(column, self.having(Role.DAY, Role.INDEX), texts.T), key=Days.rank)


def suggests(name: str) -> str | None:
    words = re.findall(r"[^\W_]+", re.sub(r"^\.\.\.\d+$", "", name[:80]).translate(_ZEROS))
    match = _NAME.fullmatch(" ".join(words).casefold())
    return match.lastgroup if match else None


def columns_of(names: list[str], top: Sample, reading: Reading, *, has_header: bool) -> Columns:
    """Each column's role, by the flags, or else by its name and its first cells."""
    labels = zip(*map(top, range(len(names))[:2]), strict=True)
    are_days = [not any(map(SUMMARY.fullmatch, row)) for row in labels]
    sample = cache(lambda index: list(compress(top(index), are_days)) or top(index))
    hints, roles, every = _hints(names), _flagged(names, reading), range(len(names))
    chosen = [index for index, role in roles.items() if role is Role.EXPERT]
    columns = Columns(names, has_header, chosen, roles, hints, sample)
    leading, is_alone = 0 not in chosen, 0 not in chosen and not reading.day
    # Past the first expert, only a telling name or the last place earns a column a look.
    for index in every if chosen else sorted({*every[:_LEADING], *hints, *every[-1:]}):
        if index in roles or not (leading or chosen or index in hints or index == every[-1]):
            continue
        hint = hints.get(index, None if has_header else "no header")
        role = _role(hint, list(filter(None, sample(index))), leading, is_alone, reading)
        if (role is Role.DAY and reading.day) or (role in (Role.EXPERT, Role.DOUBT) and chosen):
            role = Role.UNUSED  # a flag has given its part to another
        if role is Role.DOUBT:
            cause = f"{columns.label(index)} could name the days or be an expert"
            raise InputError(f"{cause}: say which, with --day {index + 1} or with --experts")
        if role is not Role.EXPERT:
            roles[index] = Role.INDEX if role is Role.DAY and hint in _INDEXES else role
        leading &= role is not Role.EXPERT and not chosen
        is_alone &= role is not Role.DAY and not chosen
    if reading.has_outcomes and not has_header and not columns.having(Role.OUTCOME):
        free = [index for index in every if roles.get(index) not in (Role.DAY, Role.BLANK)]
        if free and free[-1] not in chosen:
            roles[free[-1]] = Role.OUTCOME
    return columns._replace(experts=chosen or list(filterfalse(roles.__contains__, every)))


def _hints(names: list[str]) -> dict[int, str]:
    """Names that differ only in their digits suggest the same, which spares a wide table."""
    parts = (names[start : start + _LEADING] for start in range(0, len(names), _LEADING))
    distinct = set().union(*(set("\0".join(part).translate(_ZEROS).split("\0")) for part in parts))
    if {"x", "X"} & distinct:  # x, y and z are just names
        distinct -= {"y", "Y"}
    hinted = {key: hint for key in distinct if (hint := suggests(key))}
    keys = "\0".join(names).translate(_ZEROS).split("\0") if hinted else []
    return {index: hinted[key] for index, key in enumerate(keys) if key in hinted}


def _flagged(names: list[str], reading: Reading) -> dict[int, Role]:
    flags = [("--experts", name, Role.EXPERT) for name in reading.experts or ()]
    flags += [("--day", reading.day, Role.DAY)] if reading.day is not None else []
    flags += [("--outcome", reading.outcome, Role.OUTCOME)] if reading.outcome is not None else []
    roles: dict[int, Role] = {}
    for flag, text, role in flags:
        wanted = text.strip()
        found = [index for index, name in enumerate(names) if name == wanted]
        found = found or [i for i, name in enumerate(names) if name.casefold() == wanted.casefold()]
        if not found and re.fullmatch(r"[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(names):
            found = [int(wanted) - 1]
        if len(found) != 1:
            cause = f"{len(found)} columns are" if found else "no column is"
            remedy = f"it takes a name, or a number from 1 to {len(names)}"
            raise InputError(f"{flag}: {cause} named {wanted!r}, among {ends(names)}; {remedy}")
        if found[0] in roles:
            raise InputError(f"column {names[found[0]]!r} is named twice in the flags")
        roles[found[0]] = role
    return roles


def _role(
    hint: str | None, sample: list[str], leading: bool, is_alone: bool, reading: Reading
) -> Role:
    """A column names the days only if its cells say so, and its name or its place agrees.

    It is `leading` if no expert comes before it, and `is_alone` if no column of days does.
    """
    numbers = [float(cell.replace(",", ".")) for cell in sample if cells.NUMERAL.fullmatch(cell)]
    has_text = len(numbers) < len(sample) and not all(map(reading.is_value, sample))
    if hint == "outcome" and reading.has_outcomes:
        return Role.OUTCOME if reading.outcome is None else Role.UNUSED
    if hint == "remarks" and (has_text or not sample):
        return Role.UNUSED
    if not sample:
        return Role.BLANK if hint == "unnamed" else Role.EXPERT
    are_days = 2 * sum(map(is_day, sample)) >= len(sample)
    if 2 * len(numbers) >= len(sample):
        is_sure, is_suspect = _as_count(hint, numbers, leading, is_alone, reading.holds)
    elif any(map(reading.is_value, sample)):  # 12/30 and 12/31 are fractions too
        is_suspect = hint in _ROW_NAMES and len(set(filter(is_day, sample))) == len(sample) > 1
        is_sure = hint in _DATES and are_days and leading
    else:
        is_placed = leading or is_alone or "Y" in form_of(sample[0]).tags
        is_sure, is_suspect = (are_days and is_placed) or hint in _ROW_NAMES, False
    return Role.DAY if is_sure else Role.DOUBT if is_suspect or hint in _DATES else Role.EXPERT


def _as_count(
    hint: str | None, numbers: list[float], leading: bool, is_alone: bool, holds: str
) -> tuple[bool, bool]:
    """Whether the numbers surely count the days, and whether they may. One stray is a bad cost."""
    is_whole = all(number.is_integer() and number >= 0 for number in numbers)
    is_sorted = sorted(numbers) in (numbers, numbers[::-1])
    is_sorted |= all(number > 1e6 and 1900 < number % 1e4 < 2100 for number in numbers)  # 31122024
    is_distinct, beyond = len(set(numbers)) == len(numbers), sum(abs(n) > 1 for n in numbers)
    if hint in _ROW_NAMES and holds == "forecasts":  # any number could be an expert's
        return is_whole and (is_sorted or (leading and (hint == "unnamed" or not is_alone))), True
    if hint in _ROW_NAMES:
        if beyond >= min(2, len(numbers)):
            return is_whole or is_sorted, False
        if is_whole and beyond:
            return is_distinct or is_sorted or hint in _DATES, False
        if is_whole:  # just 0 and 1, as in a very short table
            counts = is_distinct or (is_sorted and hint == "day")
            return counts and leading and hint != "date", False
        return False, is_sorted and len(set(numbers)) > (1 if is_distinct and hint in TIMES else 2)
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    is_long, is_first = len(numbers) >= _CONVINCING_ROWS, leading and is_alone
    counts = is_whole and steps in ({1}, {-1})
    stamps = is_whole and is_sorted and min(numbers) >= 1000  # years, serial dates or timestamps
    if holds == "forecasts":
        return False, is_first and (counts or stamps) and (is_long or hint == "no header")
    is_count = beyond >= 2 and (stamps or (counts and (min(numbers) <= 1 or is_long)))
    is_count |= hint == "no header" and numbers == [0, 1, 2]
    # An expert may well say 0, 0.5, 1, so three rows convince only in fine steps.
    from_zero = numbers[0] == 0 and (len(numbers) > 3 or 0 < sum(numbers[2:]) <= 0.2)
    rises = len(steps) == 1 and min(steps) > 0 and (is_long or from_zero)
    return is_count and (leading or is_alone), is_first and rises


def ends(names: Sequence[str]) -> str:
    """The first few and the last few, where the outcome tends to be."""
    shown = [*names[:5], "…", *names[-5:]] if len(names) > 10 else names
    return f"[{', '.join(map(reprlib.repr, shown))}]"
