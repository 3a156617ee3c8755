"""Gains in place of costs: a gain is a negative cost, so the factor is 1 + η·gain."""

from proofs.language import And, Eq, Fact, Proof, lemma, ln, sequence
from proofs.language.syntax import Notation
from proofs.lemmas import logarithm
from proofs.lemmas.linear import LinearArgument
from proofs.lemmas.randomized import RandomizedRun
from proofs.lemmas.setting import HALF, T, bound, each_expert, eta, i, n, ones, over_days, t
from reference import rules

gain = sequence(
    "gain",
    2,
    shown=Notation(
        "g_{0}^{1:day}",
        "an expert's gain on a day",
        over_days=Notation("g", "the expert's total gain"),
    ),
)
_todays_costs = rules.as_costs(each_expert(lambda expert: gain(expert, t)))

run = RandomizedRun(
    "gains",
    rules.start(ones),
    lambda state: rules.mwu_day(state, _todays_costs, eta),
    lambda expert, day: -gain(expert, day),
)
argument = LinearArgument(run)
initial = run.uniform_start()

FACTS = run.facts._replace(
    gain=-run.facts.score,
    expert_gain=over_days(gain(i, t)),
    magnitudes=over_days(abs(gain(i, t))),
)


@lemma("mwu.gains")
def gains(proof: Proof) -> Fact:
    """The expected gain, which is minus the expected cost, is nearly any expert's gain."""
    goal = bound(proof, "mwu.gains", FACTS)
    proof.example(eta=HALF, gain=0)
    g, sizes, squares = FACTS.expert_gain, FACTS.magnitudes, FACTS.squares
    sums = proof.induct(
        T,
        And(Eq(FACTS.expert_score, -g), squares >= 0, squares <= sizes),
        "The expert's cost is minus its gain, and within [−1, 1] squaring shrinks a size.",
    )
    scaled = proof.have(
        eta * FACTS.gain >= eta * g - eta**2 * sizes - ln(n),
        "Turn the bound on costs round. The potential starts at n, and the weight at 1.",
        argument.regret,
        initial,
        logarithm.one,
        sums,
    )
    return proof.have(goal, "Divide by η.", scaled)
