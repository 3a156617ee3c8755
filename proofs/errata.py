"""Where the lecture notes are wrong: each error with a run that shows it.

`mwu prove` checks these every time, so they load no search and no NumPy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from reference import play
from reference.algorithm import Algorithm
from reference.algorithms.linear import ideal_rate
from reference.arithmetic import reals
from reference.cases import Case
from reference.errors import InputError


class NotRefutedError(Exception):
    """A witness does not show what it is meant to."""


class Refutation(NamedTuple):
    witness: Case
    text: str  # the figures, in a line
    story: str = ""  # the same in sentences, for a reader who has the run


@dataclass(frozen=True)
class Erratum:
    where: str
    claim: str
    corrected: str  # the name of the theorem that is true
    check: Callable[[], Refutation]  # replays the witness, or raises `NotRefutedError`


@dataclass(frozen=True)
class Remark:
    where: str
    claim: str
    correction: str


def _require(condition: Any, finding: Refutation) -> Refutation:
    if not condition:
        raise NotRefutedError(f"the witness {finding.witness.id} refutes nothing: {finding.text}")
    return finding


def _always_down(name: str, settings: Algorithm, masks: list[int]) -> Case:
    """Bit i of a day's mask is set where column i says up, and so is wrong."""
    advice = [[mask >> column & 1 for column in range(settings.columns)] for mask in masks]
    return Case(settings, advice, [0] * len(masks), name)


def _states(witness: Case) -> list[Any]:
    outcomes = witness.outcomes or [None] * len(witness.values)
    return list(play.states(witness.settings, map(witness.settings.read, witness.values, outcomes)))


def _liu_step_3() -> Refutation:
    eta = Fraction(1, 2)
    witness = _always_down("liu_step_3", Algorithm.of("wm", 2, eta=eta, rule="divide"), [1, 2, 1])
    claimed = 1 - 1 / (2 * (1 + eta))
    (first, second, *_, last), days = _states(witness), len(witness.values)
    left = second.weights.total() / first.weights.total()
    floor, ceiling = last.weights.largest(), first.weights.total() * claimed**last.score
    text = (
        f"at η = {eta} a mistake leaves {left} of the potential, not {claimed}; "
        f"with step 2, day {days} would need {floor} ≤ {ceiling}"
    )
    story = (
        f"Take η = {eta}. The mistake on day 1 leaves {left} of the potential, where the claim "
        f"allows {claimed}. After {days} mistakes it would allow only {ceiling} in all, yet the "
        f"better expert alone still has the weight {floor}."
    )
    shown = last.score == days and left > claimed and floor > ceiling
    return _require(shown, Refutation(witness, text, story))


def _too_many_mistakes(witness: Case, formula: Callable[[int, int], reals.Real]) -> Refutation:
    mistakes = _states(witness)[-1].score
    best = min(map(sum, zip(*witness.values, strict=True)))
    n = witness.settings.n
    limit = formula(best, n)
    experts = f"2^{n.bit_length() - 1}" if n.bit_count() == 1 else n
    text = f"n = {experts}, m = {best}: {mistakes} mistakes against {float(limit):.5g}"
    story = (
        f"In this run the best expert has m = {best}, so the claim allows at most "
        f"{float(limit):.5g} mistakes. The vote makes {mistakes}."
    )
    return _require(mistakes > limit, Refutation(witness, text, story))


def _natural_logarithm() -> Refutation:
    masks = [0b1110010, 0b1110100, 0b0111010, 0b1011100, 0b1111110]
    witness = _always_down("natural_logarithm", Algorithm.of("wm", 7), masks)
    return _too_many_mistakes(witness, lambda m, n: Fraction(241, 100) * (m + reals.ln(n)))


def _rounded_constant() -> Refutation:
    counts = [int(word, 16) for word in _COUNTS.split()]
    masks = [int(word, 16) for word in _MASKS.split()]
    witness = _always_down("rounded_constant", Algorithm.of("wm", 2**172, counts=counts), masks)
    return _too_many_mistakes(witness, lambda m, n: Fraction(12, 5) * (m + reals.log2(n)))


def _tuned_rate() -> Refutation:
    n, days = 100, 4
    eta = Fraction(107, 100)  # the rate is irrational, and even this smaller one is too large
    costs = [[1] + [0] * (n - 1)] * days
    witness = Case(Algorithm.of("mwu", n, eta=eta), costs, id="tuned_rate")
    try:
        _states(witness)
    except InputError as error:
        text = f"at n = {n}, T = {days} the reference refuses the run: {error}"
        story = (
            f"With n = {n} and T = {days} that rate is above {float(eta)}. A cost of 1 then makes "
            "the factor 1 − η negative, and no expert can be drawn with a negative weight."
        )
        return _require(eta <= ideal_rate(n, days, reals), Refutation(witness, text, story))
    return _require(False, Refutation(witness, "the reference accepts the run"))


ERRATA = {
    "erratum.liu_step_3": Erratum(
        "Liu, proof of Theorem 1.1, step 3",
        "A mistake leaves at most 1 − 1/(2(1+η)) of the potential",
        "wm.divide.drop",
        _liu_step_3,
    ),
    "erratum.natural_logarithm": Erratum(
        "Maheshwari, “Bounding number of mistakes”, whose log has no base",
        "M ≤ 2.41 (m + ln n)",
        "wm.half.mistakes",
        _natural_logarithm,
    ),
    "erratum.rounded_constant": Erratum(
        "A common rounding of Maheshwari's 2.41",
        "M ≤ 2.4 (m + log₂ n)",
        "wm.half.mistakes",
        _rounded_constant,
    ),
    "erratum.tuned_rate": Erratum(
        "Maheshwari, “Cost of MWU”",
        "η = √(ln n / T) serves for every T",
        "mwu.tuned",
        _tuned_rate,
    ),
}

REMARKS = (
    Remark("Liu, Theorem 1.1", "The additive term has an ε", "That letter should be η."),
    Remark(
        "Both notes",
        "η may be 0",
        "η must be positive: it is a divisor in the bounds, and at 0 no weight ever moves.",
    ),
    Remark(
        "Maheshwari, “Interpretation of the Result”",
        "Regret grows with √(days × experts)",
        "Only the logarithm of the experts counts: `mwu.tuned` has √(T ln n).",
    ),
)

# Even splits of a vote of 2¹⁷² experts, as in `proofs.search.adversaries`, in hexadecimal.
_COUNTS = """
    1 766d9700000000000000000000000000000000100c 1000000000000000000000000000000000000000000
    91b738000000000000000000000000000000000101 1f9300000000000000000000000000000000000000e
    6e0000000000000000000000000000000000000018 e82c0000000000000000000000000000000000002e
    fd000000000000000000000000000000000000002 25bfffffffffffffffffffffffffffffffffffffff8
    1cd053510000000000000000000000000000411c09a 2fba310ea00000000000000000000000000188639b
    26cffffffffffffffffffffffffffffffffffffff6 1f7d3ffffffffffffffffffffffffffffffffffffce
    64f03fffffffffffffffffffffffffffffffffffc3 fa48c7fffffffffffffffffffffffffffffffffeff
    5e90f6fffffffffffffffffffffffffffffffff003 48a228fffffffffffffffffffffffffffffffff039
    69463ca3de8000000000000000000000004bf3ba8f b5e22e3fdc5fffffffffffffffffffffd88fc4ebed
    3475cef15ffffffffffffffffffffffffffe779c62 90aac4cfafffffffffffffffffffffffffe6f6c0f7
    1ff364dc217fffffffffffffffffffffffb4085549 16a33f6073a000000000000000000000278536928f
"""
_MASKS = """
    77a322 001854 77a326 013952 084c98 76c228 77b262 005168 768a94 09648e 001150 01619e 7e8640
    768bd4 096c4e 00502c 7e87c0 0018b4 081d64 77c20a 77baa6 7fa726 007168 0030d0 080418 7692dc
    081558 08542c 094cc6 0855d0 76d224 096c6e 083d30 0129be 760200 01c156 760202 778a0c 772b84
    76cb28 0814b8 0069f0 017126 7763a6 089468 086574 00b07a 01f93e 097dd6 540200 55435c 55921a
    09cc06 23d8c8 770a6c 08e422 54b3ee 08b43e 2381de 76c240 09f52e 557b16 0904fa 22f8e0 55db9a
    09fd10 220200 09c770 2333c6 092fd0 543b9c 220400 54f6e2 239db8 4c0000 66da08 4c85c6 186060
    224596 55bac8 6765f8 4d7caa 120000 6c526c 74bc8a 5774c2 18a58c 028678 5c2220 02085e 281208
    664a84 0a2054 3191b4 296a00 3986e8 32642a 08bc50 1a984c 770188 5da894 007152 5dd50e 0372f0
    091a26 134cb0 0a4bc8 334d20 0aac16 5eb08e 21cdf4 20e28a 65549c 45aad8 45511e 6cba48 476196
    10dee0 4507de 570e20 30b504 086a1a 2251d8 4cb622 186310 298aca 121082 2b6440 239528 388540
    640812 1a0144 64482e 551d20 5462b0 0a8990 211352 22443e 180a98 672130 1a0c84 464126 4d0b0c
    5471e2 23360c 54a660 180502 28c41e 385230 66242e 5449e2 022e04 4e4e20 54e942 331ca6 6c051e
    6d221a 08acfa 28e6d0 661608 18ec54 475120 33089e 453b40 2a818c 113cf2 304b24 228da2 3132e0
    6c9900 744a52 2a5e08 45a5b2 576b28 128824 0884c6 4d46d4 4f30c2 64c23e 111b00 668070 1b0e82
    1112b6 02bc32 65d5a8 0b1320 3119ca 6ea288 134234 6e0de8 45f99a 139048 205adc 2a044e 11cb08
    6ca438 54f02c 180226 6c15b0 28c748 7ca832 035304 640856 3b1c84 551b48 10e8b2 653146 136290
    6e1462 11b948 328cc4 0061b6 5cc6a0 28c29a 662c72 085b32 086b8c 02046c 0b4f06 02d04c 302510
    20d4f6 57d802 29b186 571b20 28d614 469c70 19a200 3012d8 031f64 18a02c 10711a 22b542 7d0282
    0a2c9a 656c4c 110fbc 2853e6 122596 4e3400 01a272 4e500c 33e0c0 572e12 0809c6 45b498 2b81aa
    463c54 0399dc 324f82 6e1c3c 3232d8 6da00c 1243a0 65b078 3940d0 4f0940 218740 54322a 0a1bb4
    75a02a 54c060 19505a 3a0504 469a92 0a2750 748104 476204 4e48e4 10d298 6495bc 1121d6 6d8c4c
    136320 20c8f2 6ed81c 474686 282222 0a8588 03d1da 540d0e 321e36 095dae 006248 6e6e00 30c916
    4f09cc 191ce0 21a20a 742612 0928f6 64f86c 029718 567d04 1b2040 208fac 0ac44a 5436a4 099c70
    3a0506 337290 2869c6 0b8ba0 442970 188192 646a0c 746602 104658 1a9016 4444f2 54d208 4d2520
    7501dc 76ea0a 54834c 0824b6 5d9a00 760d60 4f7c44 75073c 658342 22b9c2 456478 3b160c 5c3026
    38a896 5ce0a4 6561d2 3a3344 549926 107648 09c812 23f464 45734c 100478 6e0a56 382ba0 548636
    29a2c8 556f8e 2818f4 1a0774 54c80a 137022 218388 0a4550 00d022 4f7808 226e3c 11d286 3b012a
    647550 01aa8e 5e1a18 648ee4 549182 210370 4754d4 1a14d2 20cc2c 08094e 3298d0 5c1324 74dda0
    45387e 12ad82 6e580c 13a0b0 080568 237956 31c608 4e2a82 64c09a 1a4ae0 4d0968 6d2236 098c32
    4c5194 2ab220 399b64 46203a 09cd44 5481cc 2002ba 0b0688 675b04 32c232 5f8c1c 206d28 55198e
    7d5974 6fe016 2845f4 103452 1853b6 74f018 578a0c 02cd40 6624a2 00c2d2 13b028 100ed2 7c31e4
    6cb91c 01525a 28e50c 7d4790 6e4e32 021b98 30b35a 33ebba 39f7d6 0ffffe
"""
