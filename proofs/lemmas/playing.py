"""Any algorithm or rule file, played on symbols: its definitions, to prove things about."""

import sys
from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

from proofs.kernel.terms import Node, Sort, shape
from proofs.language import Defined, Term, define, real, sequence, symbolic, term
from proofs.language.printing.names import Notation
from proofs.language.symbolic import SymbolicVector
from proofs.language.syntax import Sequence
from proofs.language.unrolling import Recurrence, unroll
from proofs.lemmas import setting
from proofs.lemmas.setting import WEIGHT, T, each_expert, i, j, n, over_days, t
from reference.algorithm import EXPECTED_COST, MISTAKES, TOTAL_LOSS, Algorithm, kind_of
from reference.bounds import Facts
from reference.errors import InputError
from reference.feedback import Day
from reference.rulefiles import RuleFile, algorithm_named

_LETTERS = {MISTAKES: "M", EXPECTED_COST: "C", TOTAL_LOSS: "L"}
_PROBABILITY = Notation("p_{0}^{1:day}", "an expert's probability on a day")
_OTHER_FIELDS = {
    "totals": Notation("s_{0}^{1:day}", "an expert's total cost as the day begins"),
    "length": Notation("L^{0:day}", "the length of that day's period"),
}
_STATE = Notation(
    "w_{0}^{1:day}",
    "an expert's entry in the rule's state as the day begins",
    total=Notation("Φ^{1:day}", "the sum of the state as the day begins"),
)


PLAYED: dict[Node, "Played"] = {}  # the run that each definition comes from


class Played:
    """Each field of the algorithm's state is an attribute, as it stands after t days.

    A vector is a function of (j, t), as `weights` is, and a number one of t, as `score` is. Cite
    one in a step to unfold it. `facts` is what the algorithm's bounds take.
    """

    def __init__(
        self, algorithm: Algorithm, values: Callable[..., Any], prior: Any, name: str
    ) -> None:
        self.algorithm: Any = algorithm  # a lemma may ask it for anything that its class has
        self.values = values
        self._name = name
        self._written_cost: Callable[[Any, Any], Term] | None = None
        start = algorithm.start(each_expert(prior), symbolic)
        # A rule file's numbers may be tied to its vectors, and then have to be real like them.
        counts = set() if isinstance(algorithm, RuleFile) else _counts_in(start)
        stand_ins, state, following = self._one_day(start, _vectors_in(start), counts)
        system = {}
        for (field, first), (_, later) in zip(_fields(start), _fields(following), strict=True):
            indices = (j, t)[-len(stand_ins[field].symbol.domain) :]
            system[field] = Recurrence(indices, _entry(first), _entry(later), self._shown(field))
        if isinstance(algorithm, RuleFile):  # its weights are a formula in the same day's state
            now = algorithm.probabilities(state.parts, state.ones, t + 1, symbolic)
            system["weights"] = Recurrence((j, t), now(j), None, _PROBABILITY)
        defined = unroll({stand_ins[field].symbol: system[field] for field in system}, self._name)
        self.state = _rebuilt(start, lambda field: defined[stand_ins[field].symbol])
        PLAYED.update({each.symbol: self for each in defined.values() if isinstance(each, Defined)})

    def __getattr__(self, field: str) -> Any:
        return getattr(object.__getattribute__(self, "state"), field)

    def cost(self, expert: Any, days: Any) -> Term:
        """What the expert pays on the day after so many days."""
        if self._written_cost:
            return self._written_cost(expert, days)
        return term(self.algorithm.costs(self._today(days), symbolic)(expert))

    def with_costs(self, written: Callable[[Any, Any], Term]) -> "Played":
        """The same run, for theorems that write a cost otherwise. A proof has to tie the two."""
        twin = copy(self)
        twin._written_cost = written
        return twin

    # A single weight, and what is paid, read better in a formula than the state's own names.

    @property
    def weight(self) -> Any:
        return self.weights

    @property
    def paid(self) -> Any:
        return self.score

    def potential(self, days: Any) -> Term:
        return setting.total(self.weights, days)

    @property
    def weighted_cost(self) -> Term:
        return setting.weighted(self.weights, self.cost)

    @cached_property
    def expected(self) -> Defined:
        """The mean cost of the day after t days, at the weights that it began with."""
        mean = setting.mean(self.weights, self.cost)
        given = dict.fromkeys((n.node, *(each.node for each in self.weights.given)))
        shown = Notation("E^{0:day}", "that day's expected cost, Σ wⱼ·costⱼ / Φ")
        return define(f"{self._name}_expected", (t,), mean, given=(*map(Term, given),), shown=shown)

    @property
    def facts(self) -> Facts:
        return Facts(
            n=n,
            days=T,
            score=self.score(T),
            expert_score=over_days(self.cost(i, t)),
            lowest_cost=self.cost(j, t),
            highest_cost=self.cost(j, t),
            squares=over_days(self.cost(i, t) ** 2),
            magnitudes=over_days(abs(self.cost(i, t))),
            **{name: getattr(self.algorithm, name) for name in self.algorithm.parameters},
        )

    def _one_day(
        self, start: Any, vectors: set[str], counts: set[str]
    ) -> tuple[dict[str, Sequence], Any, Any]:
        """An arbitrary sequence for each field, the state that they make, and the next state."""
        stand_ins = {
            field: sequence(f"{self._name}_{field}", 1 + (field in vectors), whole=field in counts)
            for field, _ in _fields(start)
        }
        state = _rebuilt(start, lambda field: _after_t(stand_ins[field]))
        following = self.algorithm.day(state, self._today(t), symbolic)
        # A field may only have started as a number, or as a whole one.
        settled = vectors | _vectors_in(following), counts & _counts_in(following)
        if settled != (vectors, counts):
            return self._one_day(start, *settled)
        return stand_ins, state, following

    def _today(self, days: Any) -> Day:
        known = setting.outcome(days) if self.algorithm.feedback.has_outcomes else None
        return Day(each_expert(lambda expert: self.values(expert, days)), known)

    def _shown(self, field: str) -> Notation | None:
        letter, meaning = _LETTERS[self.algorithm.scored], self.algorithm.scored.replace("_", " ")
        score = Notation(
            f"{letter}_{{0}}",
            f"the algorithm's {meaning} in the first t days",
            final=Notation(letter, f"the algorithm's {meaning} in all"),
        )
        is_one_vector = getattr(self.algorithm, "layout", None) == (True,)
        usual = {"weights": WEIGHT, "score": score, "parts_0": _STATE if is_one_vector else None}
        return (usual | _OTHER_FIELDS).get(field)


def played(
    algorithm: str | Path | type[Algorithm],
    *,
    name: str = "",
    values: Callable[[Term, Term], Any] | None = None,
    prior: Callable[[Term], Any] = lambda expert: 1,
    **options: Any,
) -> Played:
    """An algorithm by name or class, or a rule file by its path from the caller's own file.

    Each number that `options` leaves open is a real variable of its name. `values(j, t)` is what
    the experts pay or say, by default the library's arbitrary `cost` or `advice`. The definitions'
    names start with `name`, by default the algorithm's.
    """
    if not isinstance(algorithm, type):
        word = str(algorithm)
        folder = Path(sys._getframe(1).f_globals.get("__file__", "")).parent
        algorithm = algorithm_named(str(folder / word) if word.lower().endswith(".py") else word)
    kind = kind_of(algorithm, options)
    if foreign := sorted(options.keys() - (kind.parameters.keys() - {"counts"})):
        raise InputError(f"on symbols, {kind.name} takes no {foreign[0]}")
    options |= {each: term(options.get(each, real(each))) for each in kind.numbers()}
    settings = kind(n=n, **options)
    if values is None:
        field = settings.feedback.field(settings)
        usual = {"advice": setting.advice, "costs": setting.cost}
        values = usual.get(field) or sequence(field.removesuffix("s"), 2)
    return Played(settings, values, prior, name or Path(kind.name).stem)


def variables_of(settings: Algorithm) -> dict[str, Any]:
    """The values of the library's variables. It has a flag for each value of a choice."""
    values = {name: value for name, value in vars(settings).items() if value is not None}
    for name, parameter in settings.parameters.items():
        values |= {each: each == values[name] for each in getattr(parameter, "choices", ())}
    return values


def _fields(state: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """The vectors and numbers in a state, which may hold tuples of them."""
    if not isinstance(state, tuple):
        yield path, state
        return
    for name, part in zip(_names(state, path), state, strict=True):
        yield from _fields(part, name)


def _vectors_in(state: Any) -> set[str]:
    return {field for field, value in _fields(state) if isinstance(value, SymbolicVector)}


def _counts_in(state: Any) -> set[str]:
    numbers = {field: value for field, value in _fields(state) if field not in _vectors_in(state)}
    return {field for field in numbers if shape(term(numbers[field]).node).sort is Sort.NATURAL}


def _rebuilt(state: Any, value: Callable[[str], Any], path: str = "") -> Any:
    if not isinstance(state, tuple):
        return value(path)
    named = zip(_names(state, path), state, strict=True)
    return getattr(state, "_make", tuple)(_rebuilt(part, value, name) for name, part in named)


def _names(state: tuple[Any, ...], path: str) -> list[str]:
    own = getattr(state, "_fields", range(len(state)))
    return [f"{path}_{name}" if path else str(name) for name in own]


def _after_t(quantity: Sequence) -> Any:
    is_vector = len(quantity.symbol.domain) == 2
    return each_expert(lambda expert: quantity(expert, t)) if is_vector else quantity(t)


def _entry(value: Any) -> Term:
    return value(j) if isinstance(value, SymbolicVector) else term(value)
