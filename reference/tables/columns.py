"""Which columns are experts, which is the outcome, and which only name the days."""

import re
import reprlib
import shlex
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress

from reference.errors import InputError
from reference.tables.roles import Place, Reading, Role, role_of, suggests

SAMPLE_ROWS = 50  # the roles are told from so many
SUMMARY = re.compile(
    r"(?i)\W*(?:(?:grand |sub-?)?totals?|sums?|summe|gesamt|[σ∑]|mean|average|avg|median|min|max"
    r"|std)(?: (?:cost|gain|loss|mistake)s?)?\W*"
)


class Columns:
    """The roles, by the flags or else by the rules. `top` gives a column's first cells."""

    def __init__(self, names: list[str], top: Callable[[int], list[str]], reading: Reading) -> None:
        self.names, self.reading, every = names, reading, range(len(names))
        self.hints = {index: hint for index, hint in enumerate(map(suggests, names)) if hint}
        labels = zip(*map(top, every[:2]), strict=True)
        are_days = [not any(map(SUMMARY.fullmatch, row)) for row in labels]
        self.sample = cache(lambda index: list(compress(top(index), are_days)) or top(index))
        self.roles = _flagged(names, reading)  # any other column is an expert
        chosen = [index for index, role in self.roles.items() if role is Role.EXPERT]
        self._apply_rules()
        if reading.has_outcomes and not reading.header and reading.outcome is None:
            free = [i for i in every if self.roles.get(i) not in (Role.DAY, Role.BLANK)]
            self.roles |= {index: Role.OUTCOME for index in free[-1:] if index not in chosen}
        self.experts = chosen or [index for index in every if index not in self.roles]

    def having(self, *roles: Role) -> list[int]:
        return sorted(index for index, role in self.roles.items() if role in roles)

    def label(self, index: int) -> str:
        name = self.names[index] if self.reading.header else ""
        return f"column {repr(name[:60]) if name else index + 1}"

    def as_day(self, index: int) -> str:
        """The flag that picks the column, even where another is named by its number."""
        number = str(index + 1)
        return f"--day {shlex.quote(self.names[index] if number in self.names else number)}"

    def _apply_rules(self) -> None:
        """Past the first expert, only a telling name or the last place earns a column a look."""
        reading, last = self.reading, len(self.names) - 1
        place = Place.LEADING if reading.day is not None else Place.FIRST
        for index in range(last + 1):
            if place is Place.INNER and index == last:
                place = Place.LAST
            elif place is Place.INNER and index not in self.hints and not reading.experts:
                continue
            role = self.roles.get(index) or self._role(index, place)
            if role is not Role.EXPERT:
                self.roles[index] = role
            if role is not Role.BLANK:
                is_past = role is Role.EXPERT or reading.experts
                place = Place.INNER if is_past else max(place, Place.LEADING)

    def _role(self, index: int, place: Place) -> Role:
        reading, sample = self.reading, list(filter(None, self.sample(index)))
        role = role_of(self.hints.get(index), sample, place, reading)
        flags = {Role.DAY: reading.day, Role.EXPERT: reading.experts, Role.DOUBT: reading.experts}
        if flags.get(role) is not None:  # has given its part to another
            return Role.UNUSED
        if role is Role.DOUBT:
            cause = f"{self.label(index)} could name the days or be an expert"
            raise InputError(f"{cause}: say which, with {self.as_day(index)} or with --experts")
        return role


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
            remedy += "" if reading.header else ". If the first row has the names, give --header"
            raise InputError(f"{flag}: {cause} named {wanted!r}, among {ends(names)}; {remedy}")
        if found[0] in roles:
            raise InputError(f"column {names[found[0]]!r} is named twice in the flags")
        roles[found[0]] = role
    return roles


def ends(names: Sequence[str]) -> str:
    """The first few and the last few, where the outcome tends to be."""
    shown = [*names[:5], "…", *names[-5:]] if len(names) > 10 else names
    return f"[{', '.join(map(reprlib.repr, shown))}]"
