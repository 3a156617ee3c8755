"""What an algorithm is: its parameters, its day and its bounds.

`start` and `day` are the only statement of an algorithm. On exact vectors they are the reference;
on symbolic vectors they yield the definitions that the theorems are about. So they branch on
numbers through `math.where`, never through `if`, and take `exp` from their caller.
"""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, dataclass_transform

from reference.arithmetic.numbers import exact_text
from reference.arithmetic.vectors import Vector
from reference.bounds import BOUNDS, Bound, Conditions, Formula, Math
from reference.errors import InputError
from reference.feedback import ADVICE, Day, Feedback, PerExpert, Scalar
from reference.forms import Form, Product
from reference.parameters import Number, Parameter, Writer, one_of, positive_integer

MAX_COLUMNS = 10**7

# What an algorithm's total counts. Each is also its name in Python and in JSON.
MISTAKES, EXPECTED_COST, TOTAL_LOSS = "mistakes", "expected_cost", "total_loss"


class State(NamedTuple):
    """An algorithm that keeps more has a named tuple of its own, with these two fields too."""

    weights: PerExpert  # it plays in proportion to these
    score: Scalar  # its total so far


def expected_cost(weights: PerExpert, costs: PerExpert) -> Scalar:
    return weights.dot(costs) / weights.total()


@dataclass_transform(kw_only_default=True, frozen_default=True)
class _Record:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


class Algorithm(_Record):
    """An algorithm with its settings. Make one with `of`, which validates.

    A subclass gives `name`, `feedback` and `day`, and a field for each parameter.
    """

    name: ClassVar[str]
    feedback: ClassVar[Feedback]
    summary: ClassVar[str] = ""  # what it does, for the page of a theorem about it
    scored: ClassVar[str] = EXPECTED_COST
    selected_by: ClassVar[str | None] = None  # the flag that picks it among those of one name
    spellings: ClassVar[Mapping[str, Parameter]] = {}  # options that `settled` turns into others

    # These follow from the class. No bound or variant is inherited, since the day may differ.
    parameters: ClassVar[dict[str, Parameter]]
    bounds: ClassVar[list[Bound]]
    variants: ClassVar[list[type["Algorithm"]]]

    n: Any
    # Only a subclass that declares these as parameters takes them.
    gains: bool = False
    prior: Any = None
    counts: Any = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # A subclass's own parameters come first, in the order in which they are written.
        written = [name for base in cls.__mro__ for name in getattr(base, "__annotations__", ())]
        types = {field.name: field.type for field in fields(cls)}
        notes = {name: getattr(types.get(name), "__metadata__", [None])[0] for name in written}
        cls.parameters = {name: note for name, note in notes.items() if isinstance(note, Parameter)}
        cls.bounds, cls.variants = [], []

    # What a subclass says

    def start(self, weights: PerExpert, math: Math) -> Any:
        """The state before day one, from the starting weights."""
        return State(weights, 0)

    def day(self, state: Any, today: Day, math: Math) -> Any:
        """The state after one more day."""
        raise NotImplementedError

    def predict(self, state: Any, values: PerExpert, math: Math) -> Scalar:
        """The vote or the blend, of an algorithm that makes one."""
        raise InputError(f"{self.name} draws an expert, so it has no one prediction")

    def fast_form(self) -> Form | None:
        """The shape of its day, if floats can play it. Otherwise it is replayed, slowly."""
        return None

    @classmethod
    def tuned(cls, n: int, days: int, given: Mapping[str, Any], *, signed: bool) -> dict[str, Any]:
        """Good values for parameters that have no default, once the run's size is known."""
        return {}

    @classmethod
    def settled(cls, n: int, values: dict[str, Any]) -> dict[str, Any]:
        """The fields, from the options as they were read."""
        return values

    def check(self, weights: Vector) -> None:
        """Refuses weights that give no distribution."""
        signs = weights.signs()
        if -1 in signs:
            raise InputError(f"expert {signs.index(-1)}: {self.why_negative()}")
        if 1 not in signs:
            raise InputError(self.why_no_weight())

    def why_negative(self) -> str:
        return "its weight would be negative"

    def why_no_weight(self) -> str:
        return "every weight would be zero"

    @classmethod
    def bound(
        cls, theorem: str, *conditions: Conditions, **details: Any
    ) -> Callable[[Formula], Formula]:
        """Decorates the formula of one of this algorithm's bounds. `details` are `Bound`'s."""

        def add(limit: Formula) -> Formula:
            BOUNDS[theorem] = Bound(theorem, conditions, limit, **details)
            cls.bounds.append(BOUNDS[theorem])
            return limit

        return add

    # What follows from that

    @staticmethod
    def of(algorithm: "str | type[Algorithm]", n: object, /, **options: Any) -> "Algorithm":
        """The algorithm of that name or class, validated. None and False mean not given."""
        given = {k: v for k, v in options.items() if v is not None and v is not False}
        kind = kind_of(algorithm, given)
        known = kind.own_options()
        if foreign := sorted(given.keys() - known.keys()):
            variant = f" with {kind.selected_by}" if kind.selected_by else ""
            raise InputError(f"{kind.name}{variant} takes no {foreign[0]}")
        experts = positive_integer("n", n)
        values = {name: known[name].read(name, value, experts) for name, value in given.items()}
        if "prior" in values and "counts" in values:
            raise InputError("a prior does not go with counts")
        if experts > MAX_COLUMNS and "counts" not in values:
            raise InputError(f"n is past the limit of {MAX_COLUMNS:,}; group experts with counts")
        values = kind.settled(experts, values)
        if missing := [name for name in kind.required() if name not in values]:
            raise InputError(kind.why_needed(missing[0]))
        return kind(n=experts, **values)

    @classmethod
    def required(cls) -> list[str]:
        return [f.name for f in fields(cls) if f.default is MISSING and f.name in cls.parameters]

    @classmethod
    def why_needed(cls, name: str) -> str:
        return f"{cls.name} needs {name}, {cls.parameters[name].meaning}"

    @classmethod
    def own_options(cls) -> dict[str, Parameter]:
        """Its parameters, and their other spellings."""
        return {**cls.parameters, **cls.spellings}

    @classmethod
    def options(cls) -> dict[str, Parameter]:
        """All that `of` takes with this algorithm's name."""
        kinds = (*cls.variants, cls)
        return {k: v for kind in kinds for k, v in kind.own_options().items()}

    @classmethod
    def numbers(cls) -> dict[str, Number]:
        return {name: each for name, each in cls.parameters.items() if isinstance(each, Number)}

    def but(self, **changes: Any) -> Self:
        """With other fields, which are not validated."""
        return replace(self, **changes)

    def on(self, math: Math) -> Self:
        """With its numbers as that arithmetic's own."""
        return self.but(**{name: math.number(getattr(self, name)) for name in self.numbers()})

    def costs(self, today: Day, math: Math) -> PerExpert:
        return self.feedback.costs(self, today, math)

    def read(self, values: Any, outcome: Any = None) -> Day:
        """A day as a user gave it, validated."""
        return Day(self.feedback.row(self, values), self.feedback.outcome(self, outcome))

    def written(self, number: Writer = exact_text) -> dict[str, Any]:
        """The parameters as JSON fields: every number, and the others where they are set."""
        defaults = {field.name: field.default for field in fields(self)}
        return {
            name: parameter.written(getattr(self, name), number)
            for name, parameter in self.parameters.items()
            if parameter.is_always_written or getattr(self, name) != defaults[name]
        }

    def described(self) -> str:
        parts = [
            each.described(name, getattr(self, name)) for name, each in self.parameters.items()
        ]
        return ", ".join(filter(None, [self.name, *parts]))

    @property
    def own_bounds(self) -> list[Bound]:
        """Those that speak of these settings, whether or not a run meets their conditions."""
        return [bound for bound in self.bounds if bound.speaks_of(self)]

    @property
    def is_product(self) -> bool:
        """Whether its `factors` say all that there is to its day."""
        return (type(self).start, type(self).day) == (Algorithm.start, ProductRule.day)

    @property
    def votes(self) -> bool:
        return self.scored == MISTAKES

    @property
    def takes_advice(self) -> bool:
        return self.feedback is ADVICE

    @property
    def columns(self) -> int:
        return len(self.counts) if self.counts else int(self.n)

    @property
    def starting_weights(self) -> tuple[Fraction | int, ...]:
        """A column of k identical experts acts as one expert of weight k."""
        return self.prior or self.counts or (1,) * int(self.n)


class ProductRule(Algorithm):
    """Draws an expert by weight, and multiplies each weight by a factor of that expert's cost."""

    def factors(self, costs: PerExpert, math: Math) -> PerExpert:
        raise NotImplementedError

    def day(self, state: Any, today: Day, math: Math) -> Any:
        """The day is paid for at the weights that it began with."""
        costs = self.costs(today, math)
        paid = state.score + expected_cost(state.weights, costs)
        return State(state.weights * self.factors(costs, math), paid)

    def fast_form(self) -> Form:
        return Product(self.factors)


ALGORITHMS: dict[str, type[Algorithm]] = {}

Kind = TypeVar("Kind", bound=type[Algorithm])


def register(kind: Kind) -> Kind:
    """Makes an algorithm known by its name: to `Algorithm.of`, to cases and to every command."""
    if kind.selected_by:
        ALGORITHMS[kind.name].variants.append(kind)
    elif ALGORITHMS.setdefault(kind.name, kind) is not kind:
        raise InputError(f"there is already an algorithm named {kind.name}")
    return kind


def kind_of(algorithm: str | type[Algorithm], options: Mapping[str, Any]) -> type[Algorithm]:
    """The class of that name, or its variant that one of the options selects."""
    if not isinstance(algorithm, type):
        algorithm = ALGORITHMS[one_of("algorithm", algorithm, ALGORITHMS)]
    selected = (kind for kind in algorithm.variants if options.get(kind.selected_by or ""))
    return next(selected, algorithm)


def tuning(
    algorithm: str | type[Algorithm],
    n: int,
    days: int,
    given: Mapping[str, Any],
    *,
    signed: bool = False,
) -> dict[str, Any]:
    """The options to add to those given, for a run of this size. `signed` costs go below 0."""
    tuned = kind_of(algorithm, given).tuned(n, days, given, signed=signed)
    return {name: value for name, value in tuned.items() if given.get(name) is None}
