"""A rule file as one more `Algorithm`."""

import ast
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, get_type_hints

from reference.algorithm import ALGORITHMS, Algorithm, expected_cost
from reference.arithmetic.intervals import ends
from reference.arithmetic.printing import number_text
from reference.arithmetic.vectors import Vector
from reference.bounds import Math
from reference.cases import FRAME
from reference.errors import InputError, located
from reference.feedback import COSTS, Day, PerExpert, Scalar
from reference.parameters import RATE, Gains, Number
from reference.rulefiles.gauges import apply, plain
from reference.rulefiles.program import Program
from reference.rulefiles.recording import Recorder, Value
from reference.rulefiles.tracing import Function, Tracer, refuse

MAX_BYTES = 10**6

# What each function may take, beside the file's own parameters.
TAKES = {
    "start": ("ones", "n", "t"),
    "probabilities": ("ones", "state", "n", "t"),
    "update": ("ones", "state", "costs", "n", "t"),
}


class RuleState(NamedTuple):
    weights: PerExpert  # what `probabilities` gives for the coming day
    score: Scalar
    parts: tuple[Any, ...]  # the file's own state, each a vector or a number
    days: Scalar
    ones: PerExpert


class RuleFile(Algorithm):
    """`load_rule` makes a subclass for each file, with a field for each of its parameters."""

    feedback = COSTS
    path: ClassVar[Path]
    programs: ClassVar[Mapping[str, Program]]
    layout: ClassVar[tuple[bool, ...]]  # for each part of the state, whether it is a vector
    int64_on: ClassVar[int]  # a line that may make one of NumPy's integers, or 0
    first_lines: ClassVar[Mapping[str, int]]  # where each parameter is first taken

    # It remembers a few days' steps, since `update` often repeats `probabilities` and rows recur.
    gauged: ClassVar[Callable[..., Any]]

    gains: Gains = False

    def call(self, function: str, math: Math, parts: tuple[Any, ...], **given: Any) -> Any:
        """One of the file's functions. `given` has `ones`, the day `t`, and any `costs`."""
        program, inputs = self.programs[function], list(parts)
        for name in map(str, program.inputs[len(parts) :]):
            value = given[name] if name in given else getattr(self, name)
            inputs.append(value if name in ("ones", "costs") else math.number(value))
        try:
            return program.run(math, inputs, type(self).gauged)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def probabilities(self, parts: tuple[Any, ...], ones: PerExpert, t: Scalar, math: Math) -> Any:
        return plain(self.call("probabilities", math, parts, ones=ones, t=t)[0])

    def start(self, weights: PerExpert, math: Math) -> RuleState:
        parts = self.call("start", math, (), ones=weights, t=1)
        return RuleState(self.probabilities(parts, weights, 1, math), 0, parts, 0, weights)

    def day(self, state: RuleState, today: Day, math: Math) -> RuleState:
        costs, ones, days = self.costs(today, math), state.ones, state.days + 1
        paid = state.score + expected_cost(state.weights, costs)
        parts = self.call("update", math, state.parts, ones=ones, costs=costs, t=days)
        return RuleState(self.probabilities(parts, ones, days + 1, math), paid, parts, days, ones)

    def check(self, weights: Vector) -> None:
        signs, total = weights.signs(), weights.total()
        least, most = ends(total)
        if -1 in signs:
            fault = (
                f"the probability of expert {signs.index(-1)} is negative: keep the weights at 0 "
                "or above, with a smaller rate or with np.maximum"
            )
        elif most < 1 or least > 1:
            fault = (
                f"the probabilities sum to {number_text(total, 20)}, not to 1: divide them by "
                "their sum"
            )
        else:
            return
        raise InputError(f"{self.name}: line {self.programs['probabilities'].line}: {fault}")

    @classmethod
    def why_needed(cls, name: str) -> str:
        flag = "--eta VALUE" if name == "eta" else f"--set {name}=VALUE"
        return (
            f"{cls.name}: line {cls.first_lines[name]}: the parameter {name} has no value: give "
            f"{flag}. Only {', '.join(TAKES['update'])} are given without that"
        )


def algorithm_named(word: str) -> type[Algorithm]:
    """What a user means by a command's first word: an algorithm's name, or a rule file's path."""
    if word.lower() in ALGORITHMS:
        return ALGORITHMS[word.lower()]
    if not word.lower().endswith(".py"):
        raise InputError(
            f"unknown algorithm {word!r}: give one of {', '.join(ALGORITHMS)}, or a rule file "
            "whose name ends in .py"
        )
    return load_rule(word)


def load_rule(path: str | Path) -> type[RuleFile]:
    """The file's algorithm, which `Algorithm.of` takes in place of a name."""
    path = Path(path)
    with located(str(path)):
        try:
            return _Reader(_parse(path)).algorithm(path)
        except (RecursionError, MemoryError):
            raise InputError("its formulas are nested too deeply") from None


def _parse(path: Path) -> ast.Module:
    try:
        with path.open("rb") as stream:
            source = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(str(error.strerror)) from None
    if len(source) > MAX_BYTES:
        raise InputError(f"a rule file is limited to {MAX_BYTES:,} bytes")
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise InputError(f"line {line}: not Python in UTF-8: {cause}") from None


class _Traced(NamedTuple):
    program: Program
    result: Any  # a value, or a tuple of them
    inputs: dict[str | int, Value]

    @property
    def changed(self) -> list[str | int]:
        """The inputs that it changes in place."""
        return [key for slot, (key, value) in enumerate(self.inputs.items()) if value.slot != slot]

    @property
    def parts(self) -> tuple[Value, ...]:
        return self.result if type(self.result) is tuple else (self.result,)


class _Reader:
    def __init__(self, module: ast.Module) -> None:
        self._module = module
        names = Tracer(module, Recorder({"ones": True, "n": False})).names
        self._functions: dict[str, Function] = {}
        self._defaults: dict[str, Fraction] = {}
        self._lines: dict[str, int] = {}
        self._tracers: list[Tracer] = []
        for name, takes in TAKES.items():
            if not isinstance(function := names.get(name), Function):
                raise InputError(f"there is no function {name}: write `def {name}({takes[0]}, …)`")
            self._functions[name] = function
            for argument in function.names:
                if argument not in takes:
                    self._add_parameter(function, argument)

    def _add_parameter(self, function: Function, name: str) -> None:
        node = function.node
        if name in TAKES["update"]:
            refuse(node, f"{node.name} comes before there is any {name}, so it cannot take that")
        if name in FRAME or name.startswith("_") or _is_taken(name):
            refuse(node, f"a parameter cannot be named {name}: give it another name")
        self._lines.setdefault(name, node.lineno)
        if name in function.defaults:
            default = getattr(function.defaults[name], "constant", None)
            if default is None or self._defaults.setdefault(name, default) != default:
                refuse(node, f"the default of {name} has to be one plain number throughout")

    def _trace(self, name: str, state: _Traced | None) -> _Traced:
        function, parts = self._functions[name], state.parts if state else ()
        others = [each for each in function.names if each != "state"]
        shapes: dict[str | int, bool] = {index: part.is_vector for index, part in enumerate(parts)}
        shapes |= {each: each in ("ones", "costs") for each in ("ones", "n", *others)}
        recorder = Recorder(shapes)
        tracer, inputs = Tracer(self._module, recorder), recorder.inputs
        self._tracers.append(tracer)
        arguments: dict[str, Any] = {each: inputs[each] for each in others}
        if state and "state" in function.names:
            given = tuple(inputs[index] for index in range(len(parts)))
            arguments["state"] = given if type(state.result) is tuple else given[0]
        result = tracer.call(tracer.names[name], arguments)
        outputs = result if type(result) is tuple else (result,)
        if not all(isinstance(output, Value) for output in outputs):
            refuse(function.node, f"{name} must return a vector, or a tuple of vectors and numbers")
        slots = tuple(map(recorder.slot, outputs))
        program = Program(tuple(shapes), tuple(recorder.steps), slots, tracer.returned_on)
        return _Traced(program, result, inputs)

    def algorithm(self, path: Path) -> type[RuleFile]:
        start = self._trace("start", None)
        traced = {name: self._trace(name, start) for name in ("probabilities", "update")}
        self._check_shapes(start, **traced)
        self._check_sharing(start, **traced)
        kinds = {name: RATE if name == "eta" else Number(name, name) for name in self._lines}
        steps = sum(len(each.program.steps) for each in traced.values())
        body = {
            "__annotations__": {name: Annotated[Any, kind] for name, kind in kinds.items()},
            "name": path.name,
            "path": path,
            "programs": {name: each.program for name, each in {"start": start, **traced}.items()},
            "layout": tuple(part.is_vector for part in start.parts),
            "int64_on": max(tracer.int64_on for tracer in self._tracers),
            "first_lines": self._lines,
            "gauged": lru_cache(3 * steps, typed=True)(apply),
        }
        return type("RuleFile", (RuleFile,), body | self._defaults)

    def _check_shapes(self, start: _Traced, probabilities: _Traced, update: _Traced) -> None:
        if _shape(probabilities) != "a vector":
            raise InputError(
                f"line {probabilities.program.line}: probabilities has to return a vector, not "
                f"{_shape(probabilities)}: write weights / weights.sum()"
            )
        if _shape(update) != _shape(start):
            raise InputError(
                f"line {update.program.line}: update returns {_shape(update)}, but start returns "
                f"{_shape(start)}: make them alike. A vector of zeros is np.zeros_like(ones)"
            )

    def _check_sharing(self, start: _Traced, probabilities: _Traced, update: _Traced) -> None:
        """With arrays, these would make the rule hang on which of them its caller copies."""
        functions = self._functions
        line = max(tracer.number_changed_on for tracer in self._tracers)
        if line and any(tracer.has_boxed_number for tracer in self._tracers):
            raise InputError(
                f"line {line}: a number from np.where or a copy is an array, so changing one in "
                "place may change it under other names too: write x = x + …, not x += …"
            )
        if probabilities.changed or "ones" in update.changed:
            node = functions["probabilities" if probabilities.changed else "update"].node
            refuse(node, f"{node.name} changes an argument in place: work on a .copy() of it")
        if not any(isinstance(key, int) for key in update.changed):
            return
        ones_again = any("ones" in functions[name].names for name in ("probabilities", "update"))
        for traced in (start, update):
            vectors = [part for part in traced.parts if part.is_vector]
            lent = ["costs", *["ones"] * ones_again]
            is_lent = any(part is traced.inputs.get(name) for part in vectors for name in lent)
            if len(set(vectors)) < len(vectors) or is_lent:
                raise InputError(
                    f"line {traced.program.line}: update changes the state in place, so each part "
                    "needs an array of its own: return a .copy()"
                )


def _is_taken(name: str) -> bool:
    return name in dir(RuleFile) or name in get_type_hints(RuleFile)


def _shape(traced: _Traced) -> str:
    words = ["a vector" if part.is_vector else "a number" for part in traced.parts]
    return f"({', '.join(words)})" if type(traced.result) is tuple else words[0]
