"""Which columns are experts, which is the outcome, and which only name the days."""

import re
import reprlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import filterfalse, pairwise
from typing import NamedTuple

from reference.errors import InputError
from reference.tables import cells
from reference.tables.dates import form_of
from reference.tables.order import SUMMARY

SAMPLE_ROWS = 50  # the roles are told from so many
_LEADING = 1000  # columns, at most, come before the first expert
_CONVINCING_ROWS = 5  # so many do not rise evenly by chance
_LARGE = 1000  # whole numbers from here on are years, serial dates or timestamps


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

    def value_test(self) -> Callable[[str], bool]:
        """Tells whether a cell could be an expert's."""
        readers = {"advice": cells.Labels(self.labels).spelling, "forecasts": cells.number}
        read = readers.get(self.holds, cells.amount)
        return lru_cache(1 << 16)(lambda cell: cells.reads(read, cell))


class OutcomeError(InputError):
    """The table may hold another kind of feedback, with this column as its outcome, if any."""

    def __init__(self, message: str, column: str | None) -> None:
        super().__init__(message)
        self.column = column


class Role(Enum):
    EXPERT = auto()
    OUTCOME = auto()
    DAY = auto()
    INDEX = auto()  # names the rows, in no order
    UNUSED = auto()
    BLANK = auto()  # no name and no cells, as after a trailing separator
    DOUBT = auto()  # could be a day or an expert


class Columns(NamedTuple):
    names: list[str]
    experts: list[int]
    others: dict[int, Role]

    def having(self, *roles: Role) -> list[int]:
        return sorted(index for index, role in self.others.items() if role in roles)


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
_TIMES, _INDEXES, _NO_EXPERTS = ("date", "day", "time"), ("index", "unnamed"), ("date", "day")
_NAME = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _NAMES.items()))
_ZEROS = str.maketrans("123456789\n", "000000000 ")


def suggests(name: str) -> str | None:
    words = re.findall(r"[^\W_]+", re.sub(r"^\.\.\.\d+$", "", name[:80]).translate(_ZEROS))
    match = _NAME.fullmatch(" ".join(words).casefold())
    return match.lastgroup if match else None


def columns_of(header: list[str] | None, rows: list[list[str]], reading: Reading) -> Columns:
    """Each column's role, from the header, if any, and the first rows, all of one length."""
    names = header or [f"column {index + 1}" for index in range(len(rows[0]))]
    firsts = range(len(names))[:2]
    rows = [row for row in rows if not any(SUMMARY.fullmatch(row[i]) for i in firsts)] or rows
    hints = _hints(header) if header else {i: "unnamed" for i, c in enumerate(rows[0]) if not c}
    chosen, others = _chosen(names, hints, reading)
    is_value, taken, leading = reading.value_test(), {*chosen, *others}, True
    # Past the first expert, only a telling name or the last place earns a column a look.
    telling = {*hints, len(names) - 1}
    for index in sorted({*range(len(names))[: None if chosen else _LEADING], *telling} - taken):
        if not (leading or chosen or index in telling):
            continue
        sample = [row[index] for row in rows if row[index]]
        hint = hints.get(index) if header or not sample else "no header"
        is_alone = index == 0 if chosen else not {Role.DAY, Role.INDEX} & set(others.values())
        role = _role(_Evidence(hint, sample, leading, is_alone), is_value, reading.holds)
        if chosen and role in (Role.EXPERT, Role.DOUBT):
            role = Role.UNUSED
        if role is Role.DOUBT:
            name = repr(names[index]) if names[index] else index + 1
            raise InputError(
                f"column {name} could name the days or be an expert: say which, with --day "
                f"{index + 1} or with --experts"
            )
        if role is not Role.EXPERT:
            others[index] = Role.UNUSED if reading.day and role in (Role.DAY, Role.INDEX) else role
        leading = leading and role is not Role.EXPERT and not chosen
    if reading.has_outcomes and not header and Role.OUTCOME not in others.values():
        last = max(
            (i for i in range(len(names)) if others.get(i, Role.UNUSED) is Role.UNUSED), default=0
        )
        others |= {} if last in chosen else {last: Role.OUTCOME}
    experts = chosen or list(filterfalse(others.__contains__, range(len(names))))
    columns = Columns(names, experts, others)
    _check_outcome(columns, {} if chosen else hints, reading)
    if not experts:
        raise InputError(f"none of the columns {reprlib.repr(names)} holds an expert")
    if not chosen:
        _refuse_other_shapes(columns, rows, hints if header else {})
    return columns


def _hints(names: list[str]) -> dict[int, str]:
    """Names that differ only in their digits suggest the same, which spares a wide table."""
    parts = (names[start : start + _LEADING] for start in range(0, len(names), _LEADING))
    keys = {key for part in parts for key in set("\0".join(part).translate(_ZEROS).split("\0"))}
    if {"x", "X"} & keys:  # x, y and z are just names
        keys -= {"y", "Y"}
    hinted = {key: hint for key in keys if (hint := suggests(key))}
    every = "\0".join(names).translate(_ZEROS).split("\0") if hinted else []
    return {index: hinted[key] for index, key in enumerate(every) if key in hinted}


def _find(flag: str, wanted: str, names: list[str]) -> int:
    wanted = wanted.strip()
    found = [index for index, name in enumerate(names) if name == wanted] or [
        index for index, name in enumerate(names) if name.casefold() == wanted.casefold()
    ]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {wanted!r}: give {flag} a number from 1")
    if not found and not (re.fullmatch(r"[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(names)):
        raise InputError(
            f"{flag}: no column is named {wanted!r}, among {_ends(names)}; it takes a name, "
            f"or a number from 1 to {len(names)}"
        )
    return found[0] if found else int(wanted) - 1


def _chosen(
    names: list[str], hints: dict[int, str], reading: Reading
) -> tuple[list[int], dict[int, Role]]:
    """The experts and other roles that the user names."""
    named = [(_find("--experts", name, names), Role.EXPERT) for name in reading.experts or ()]
    if reading.day is not None:
        named.append((_find("--day", reading.day, names), Role.DAY))
    if reading.outcome is not None:
        named.append((_find("--outcome", reading.outcome, names), Role.OUTCOME))
    roles: dict[int, Role] = {}
    for index, role in named:
        if index in roles:
            raise InputError(f"column {names[index]!r} is named twice in the flags")
        roles[index] = role
    for index, hint in hints.items():
        if hint == "outcome" and reading.has_outcomes:
            roles.setdefault(index, Role.OUTCOME if reading.outcome is None else Role.UNUSED)
    experts = [index for index, role in roles.items() if role is Role.EXPERT]
    return experts, {index: role for index, role in roles.items() if role is not Role.EXPERT}


class _Evidence(NamedTuple):
    hint: str | None  # what the column's name suggests
    sample: list[str]  # its first cells that are not empty
    leading: bool  # it comes before any expert
    is_alone: bool  # no column before it names the days


def _role(column: _Evidence, is_value: Callable[[str], bool], holds: str) -> Role:
    hint, sample = column.hint, column.sample
    numbers = [float(cell.replace(",", ".")) for cell in sample if cells.NUMERAL.fullmatch(cell)]
    has_text = len(numbers) < len(sample) and not all(map(is_value, sample))
    if hint == "remarks" and (has_text or not sample):
        return Role.UNUSED
    if not sample:
        return Role.BLANK if hint == "unnamed" else Role.EXPERT
    if 2 * len(numbers) < len(sample):
        role = _role_of_text(column, is_value)
    elif hint in (*_TIMES, *_INDEXES):
        role = _role_of_named_numbers(column, numbers, holds)
    else:
        role = _role_of_other_numbers(column, numbers, holds)
    return Role.INDEX if role is Role.DAY and hint in _INDEXES else role


def _role_of_text(column: _Evidence, is_value: Callable[[str], bool]) -> Role:
    hint, sample, leading, is_alone = column
    are_days = 2 * sum(map(_is_day, sample)) >= len(sample)
    if not any(map(is_value, sample)):
        is_placed = leading or is_alone or "Y" in form_of(sample[0]).tags
        return Role.DAY if hint in (*_TIMES, *_INDEXES) or (are_days and is_placed) else Role.EXPERT
    if hint in _NO_EXPERTS:
        return Role.DAY if leading and are_days else Role.DOUBT  # 1/2 and 1/3 could be dates
    return Role.EXPERT


def _role_of_named_numbers(column: _Evidence, numbers: list[float], holds: str) -> Role:
    """Under a name such as `day` or `index`, which never settles it alone."""
    hint, _, leading, is_alone = column
    is_whole, is_sorted = _are_whole(numbers), sorted(numbers) in (numbers, numbers[::-1])
    is_distinct = len(set(numbers)) == len(numbers)
    if holds == "forecasts":  # any number could be an expert's
        is_count = is_sorted or (leading and (hint == "unnamed" or not is_alone))
        return Role.DAY if is_whole and is_count else Role.DOUBT
    beyond = sum(abs(number) > 1 for number in numbers)
    if beyond >= min(2, len(numbers)) and (is_whole or is_sorted):
        return Role.DAY
    if is_whole and beyond and (is_distinct or is_sorted or hint in _NO_EXPERTS):
        return Role.DAY
    if is_whole and leading and hint != "date" and (is_distinct or (is_sorted and hint == "day")):
        return Role.DAY  # just 0 and 1, in a very short table
    creeps = is_sorted and not is_whole and len(set(numbers)) > (1 if is_distinct else 2)
    return Role.DOUBT if hint in _NO_EXPERTS or creeps else Role.EXPERT


def _role_of_other_numbers(column: _Evidence, numbers: list[float], holds: str) -> Role:
    """One stray number is a bad cost, and never an index."""
    hint, _, leading, is_alone = column
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    is_long = len(numbers) >= _CONVINCING_ROWS
    counts = _are_whole(numbers) and steps in ({1}, {-1})
    stamps = _are_whole(numbers) and min(numbers) >= _LARGE
    stamps = stamps and sorted(numbers) in (numbers, numbers[::-1])
    if holds == "forecasts":
        is_suspect = (counts or stamps) and (is_long or hint == "no header")
    else:
        is_count = stamps or (counts and (min(numbers) <= 1 or is_long))
        is_count = is_count and sum(number > 1 for number in numbers) >= 2
        if (leading or is_alone) and (is_count or (hint == "no header" and numbers == [0, 1, 2])):
            return Role.DAY
        # An expert may well say 0, 0.5, 1, so three rows convince only in fine steps.
        from_zero = numbers[0] == 0 and (len(numbers) > 3 or 0 < sum(numbers[2:]) <= 0.2)
        is_suspect = len(steps) == 1 and min(steps) > 0 and (is_long or from_zero)
    return Role.DOUBT if leading and is_alone and is_suspect else Role.EXPERT


def _are_whole(numbers: list[float]) -> bool:
    return all(number.is_integer() and number >= 0 for number in numbers)


def _is_day(cell: str) -> bool:
    """A date or time, or a word and a count, such as Day 3."""
    form = form_of(cell)
    if form.tags in ("N", "NN"):
        return bool(re.fullmatch(r"[^\W\d]+[ #-]*\d+|\d+(st|nd|rd|th)|\d\d?[/-]\d\d?", cell))
    return form.is_date or ("Y" in form.tags and len(form.tags) > 1)


def _check_outcome(columns: Columns, hints: dict[int, str], reading: Reading) -> None:
    names, outcomes = columns.names, columns.having(Role.OUTCOME)
    like = sorted({i for i in hints if hints[i] in ("outcome", "result")} - columns.others.keys())
    suspect = names[like[0]] if like else None
    if len(outcomes) > 1:
        raise InputError(f"{len(outcomes)} columns are named 'outcome': pick one with --outcome")
    if reading.has_outcomes and not outcomes and not reading.outcomes_apart:
        raise OutcomeError(
            f"no column is named 'outcome', among {_ends(names)}: name it with --outcome COLUMN",
            suspect,
        )
    # Experts that are all named alike, such as result_a and result_b, are no outcome.
    are_alike = len(like) == len(columns.experts) > 1 and not any(names[i].isalpha() for i in like)
    if like and not are_alike:
        raise OutcomeError(
            f"column {suspect!r} looks like an outcome, not like an expert's {reading.holds}: name "
            "the experts with --experts",
            suspect,
        )


def _refuse_other_shapes(columns: Columns, rows: list[list[str]], hints: dict[int, str]) -> None:
    """Tables that do not have a row a day and a column an expert."""
    names, days = columns.names, columns.having(Role.DAY, Role.INDEX)
    remedy = "give it a row a day and a column an expert, or name the experts with --experts"
    for index, hint in hints.items():
        if hint == "unnamed" and index not in columns.others:
            raise InputError(f"column {index + 1} has no name, and is not an index: {remedy}")
    headings = [names[index] for index in columns.experts[:SAMPLE_ROWS]]
    firsts = [cell for index in days for row in rows[:1] if (cell := row[index])]
    is_counted = columns.having(Role.DAY) and any(map(cells.NUMERAL.fullmatch, firsts))
    if len(headings) > 1 and not is_counted and not any(map(_is_calendar, firsts)):
        has_names = firsts and not columns.having(Role.DAY) and form_of(firsts[0]).words
        forms = set(map(form_of, headings))
        is_numbered = len(forms) == 1 and forms.pop().readings
        if all(map(_is_calendar, headings)) or (has_names and is_numbered):
            raise InputError(f"the header names days, {reprlib.repr(headings)}: {remedy}")
        if firsts and "who" in (hints.get(days[0]), suggests(_stem(firsts[0]))):
            raise InputError(f"column {names[days[0]]!r} says whose row each is: {remedy}")
    if len(columns.experts) <= 3:
        candidates = [i for i in (*days, *columns.experts) if hints.get(i) not in _TIMES]
        found = [i for i in candidates if any(_takes_turns(rows, day, i) for day in days)]
        found = [i for i in candidates if hints.get(i) == "who" and _recurs(rows, i)] or found
        if len(found) == 1:
            raise InputError(f"column {names[found[0]]!r} says whose row each is: {remedy}")


def _is_calendar(cell: str) -> bool:
    is_counted = 1 < len(_stem(cell)) < len(cell) and suggests(_stem(cell)) in _TIMES
    return is_counted or (form_of(cell).is_date and _is_day(cell))


def _stem(name: str) -> str:
    return re.sub(r"[\W\d_]+$", "", name[:80])


def _recurs(rows: list[list[str]], index: int) -> bool:
    """Whether the column holds names or whole numbers, of which some come again."""
    seen = {row[index] for row in rows}
    return 1 < len(seen) < len(rows) and not any(re.search(r"\d[.,/:%]", cell) for cell in seen)


def _takes_turns(rows: list[list[str]], day: int, index: int) -> bool:
    """Whether the column runs through the same few names on each day."""
    turns = defaultdict(list)
    for row in rows:
        turns[row[day]].append(row[index])
    first, *later = list(turns.values()) or [[]]
    repeats = later[:1] == [first] and all(turn == first[: len(turn)] for turn in later)
    return repeats and len(set(first)) == len(first) > 1 and _recurs(rows, index)


def _ends(names: Sequence[str]) -> str:
    """The first few and the last few, where the outcome tends to be."""
    shown = [*map(reprlib.repr, names[:5]), *["…"] * (len(names) > 10)]
    return f"[{', '.join([*shown, *map(reprlib.repr, names[5:][-5:])])}]"
