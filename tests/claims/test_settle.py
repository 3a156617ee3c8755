import json
import shlex
from fractions import Fraction

import pytest

from proofs import library
from proofs.claims import settle
from proofs.claims.prove.derive import Prover
from proofs.claims.prove.exhibit import exportable
from proofs.claims.question import Question
from proofs.claims.refute.hunt import Hunt
from proofs.claims.settle import claim
from proofs.language import KernelError
from proofs.language.examples import check_example

TUNED = '--given "eta = sqrt(ln(n)/T)"'
NEARLY_TUNED = '--given "0.8 sqrt(ln(n)/T) <= eta <= sqrt(ln(n)/T)"'

TRUE = {
    'halving "M <= 1.45 ln n"': "halving.mistakes",
    'halving "M <= 10" --given "n <= 1024"': "halving.mistakes",
    'wm "M <= log2 n" --beta 0': "halving.mistakes",
    'wm "M <= 2.41m + 3.5 ln(n)"': "wm.half.mistakes",
    'wm "M <= 2.4095(m + log2 n)" --lazy': "wm.lazy",
    'wm "M < 3m + 3 log2(2n)"': "wm.eta.mistakes",
    'wm "M <= 3m + 2ln(n)/η"': "wm.eta.mistakes",
    'wm "M <= 2(1+η)(m + ln(n)/η)" --rule divide': "wm.divide.mistakes",
    'wm "M <= (ln n - m ln(1-η))/(-ln(1-η/2))"': "wm.mistakes",
    'rwm "M <= (ln n + m ln(1/(1-η)))/η"': "rwm.unrounded",
    'mwu "2c + 2 ln n >= C" --eta 1/2': "mwu.unit_costs",
    'mwu "C - c <= ln(n)/eta + eta*T" --signed': "mwu.signed_costs",
    f'mwu "C/T <= c/T + 2 sqrt(ln(n)/T)" --signed {TUNED} --given "T>=4ln n"': "mwu.tuned_rational",
    f'mwu "C <= c + 2 sqrt(T ln n)" {NEARLY_TUNED} --given "T>=4ln n"': "mwu.tuned_rational",
    'mwu "G >= (1-η)g - ln(n)/η" --gains': "mwu.second_order",
    'mwu "C <= (1+η)c - ln(p)/η" --prior 1,2,5': "mwu.prior",
    'mwu "C - c <= 10 sqrt(T ln n)" --doubling': "mwu.doubling",
    'hedge "C <= c + T/4 + ln(n)/2" --eta 2': "hedge.hoeffding",
    'hedge "C - c <= ln(n)/eta + eta T/8" --given "eta > 1/2"': "hedge.hoeffding",
    'hedge "C <= c + ln(n)/η + (e^η - 1) T/8"': "hedge.hoeffding",
    'wm "M <= e max(2m, 2 log2 n)"': "wm.half.mistakes",
    'hedge "C <= c + ηT + ln(n)/η" --signed --given "η <= 1"': "hedge.signed",
    'hedge "G >= (eta g - ln n)/(e^eta - 1)" --gains': "hedge.gains",
    'hedge "C <= c + ln(1/p)/eta + eta T/8" --prior 1,2,7': "hedge.prior",
    'anytime "C - c <= sqrt(T ln n)" --given "eta = 2 sqrt(ln n)"': "anytime.regret",
    'share "C <= s + ((k+1) ln n + k ln(1/α) - T ln(1-α))/η + ηT/8"': "share.tracking",
    'ewa "L <= c + 2 ln n" --eta 1/2': "ewa.square",
    'wm "beta^m <= n ((1+beta)/2)^M"': "wm.mistakes",
    'hedge "C <= (eta c + ln n)/(1 - exp(-eta))"': "hedge.small_loss",
    'hedge "C - c <= eta T/2 + ln(n)/eta" --signed': "hedge.signed",
}
# Each with the most days that its witness may take.
FALSE = {
    'halving "M <= ln(n)"': 1,
    'halving "M < log2(n)" --given "n >= 2"': 1,
    'wm "M <= 2.41(m + ln n)"': 5,
    'wm "M <= 2.4*(m + log2(n))"': 652,
    'wm "M <= 2.41(m + log2 n)" --beta 0.9': 4,
    'wm "M >= m" --lazy': 3,
    'wm "M <= 2 log2(n)" --given "m = 0, n >= 1000"': 20,
    'rwm "M <= m + ln(n)/η"': 8,
    'mwu "C <= (1+η)c + 0.99 ln(n)/η"': 200,
    'mwu "C <= (1+η)c + ln(n)/η" --signed': 1,
    'mwu "C <= (1+η)c + ln(n)/η" --given "η < 1"': 100,
    'mwu "C <= (1+η)c + ln(n)/η" --prior 98,1,1': 3,
    'mwu "C <= c + 2 sqrt(T ln n)"': 16,
    f'mwu "C <= c + 1.2 sqrt(T ln n)" --signed {TUNED}': 3,
    'mwu "C <= c + 5 sqrt(T)" --given "eta = 1/sqrt(T)"': 64,
    'mwu "G >= (1-η/4)g - ln(n)/η" --gains': 16,
    'mwu "C <= c + sqrt(T ln n)" --doubling': 4,
    'hedge "C <= c + ln(n)/η + ηT/8" --signed': 2,
    'hedge "C <= c + ln(n)/η + ηT/9"': 300,
    'hedge "C <= c + 2 ln(n)/eta + T/16"': 1,
    'hedge "C <= c + ln(n)/η + ηT/8" --prior 1,2,97': 16,
    'anytime "C - c <= 3 sqrt(T)" --eta 1': 16,
    'share "C <= s + ln(n)/η + ηT/8" --alpha 0.01': 16,
    'ewa "C <= c + 2 ln n" --eta 1/2 --loss absolute': 16,
    'rwm "M <= m + 2 sqrt(m ln n)" --given "eta = min(sqrt(ln(n)/m), 1/2)"': 16,
}


@pytest.mark.parametrize("words", TRUE)
def test_a_true_claim_is_proved(words, mwu):
    outcome = mwu("claim", *shlex.split(words), "--json")
    report = outcome.json
    assert (outcome.status, report["verdict"], report["witness"]) == (0, "proved", None)
    assert report["theorems"] == [TRUE[words]]
    assert {*report["theorems"], *report["lemmas"]} <= library.lemmas().keys()
    assert ("exp.inverse" in report["axioms"]) == (
        words.startswith(("hedge", "anytime", "share", "ewa")) or " e " in words or "^m" in words
    )


@pytest.mark.parametrize(
    ("algorithm", "formula", "given", "words"),
    [
        ("mwu", "C <= T", [], "every η in (0, ½], costs in [0, 1], all n ≥ 1, all T ≥ 0"),
        ("mwu", "C <= T", ["eta < 1"], "every η in (0, 1),"),
        ("mwu", "C <= T", ["T >= 1/eta"], "every η > 0,"),
        ("mwu", "C <= T", ["0 <= eta"], "every η ≥ 0,"),
        ("mwu", "C <= T", ["eta = 1/T"], "given eta = 1/T, which needs T != 0"),
        ("hedge", "C <= T", [], "every η > 0,"),
        ("wm", "M <= T", ["beta >= 0.5"], "every β in [½, 1),"),
        ("wm", "M <= T", ["beta <= 1"], "every β in (0, 1],"),
        ("wm", "M <= T/eta", ["beta < 0.3"], "every η > 0,"),
    ],
)
def test_the_scope_is_the_range_that_was_typed(algorithm, formula, given, words):
    assert words in Question.of(algorithm, formula, given, False).scope


def test_the_first_line_states_the_range_and_a_refutation_its_remedy(mwu):
    outcome = mwu("claim", "hedge", "C <= c + 2 ln(n)/eta + T/16", "--given", "eta > 0")
    first, *others = outcome.out.splitlines()
    assert outcome.status == 1 and first.startswith("Refuted") and "every η > 0," in first
    assert 'To have it proved, add --given "eta <= 0.5"' in others


def number(field):
    return Fraction(field["lower"] if isinstance(field, dict) else field)


@pytest.mark.parametrize("words", FALSE)
def test_a_false_claim_is_refuted_by_a_run_that_replays(words, mwu, tmp_path, monkeypatch):
    monkeypatch.setattr(settle, "remedy", lambda *_: [])
    path = tmp_path / "witness.json"
    outcome = mwu("claim", *shlex.split(words), "--json", "--witness", path)
    report = outcome.json
    assert (outcome.status, report["verdict"]) == (1, "refuted")
    assert json.loads(path.read_text()) == report["witness"]
    replay, values = mwu("run", words.split()[0], path, "--json").json, report["values"]
    assert replay["days"] == values["T"] <= FALSE[words] and replay["n"] == values["n"]
    total = number(
        next(replay[k] for k in ("mistakes", "expected_cost", "total_loss") if k in replay)
    )
    shown = -number(values["G"]) if "G" in values else number(values.get("M", values.get("C")))
    assert abs(total - shown) < 1e-9


@pytest.mark.parametrize(
    ("algorithm", "formula", "options"),
    [
        ("wm", "M <= 2.409(m + log2 n)", {}),
        ("wm", "M <= 2.41(m + log2 n)", {"beta": "0.6"}),
        ("wm", "M < T", {}),
        ("wm", "M <= 2(1+η)m + 2ln(n)/η", {"eta": "0.99"}),
        ("mwu", "C <= (1+η)c + ln(n)/η", {"signed": True}),
        ("mwu", "C <= (1+η)c + ln(n)/η", {"gains": True}),
        ("mwu", "C <= (1+η)c + ln(n)/η", {"prior": [98, 1, 1]}),
        ("mwu", "C <= (1+η)c + ln(n)/η", {"eta": "0.99"}),
        ("mwu", "C < c + 7 sqrt(T ln n) + 3 ln n", {"doubling": True}),
        ("hedge", "C <= c + ln(n)/η + ηT/8", {"signed": True}),
        ("hedge", "C <= c + ln(n)/η + ηT/8", {"prior": [1, 2, 97]}),
        ("share", "C <= c + ln(n)/η + ηT/8", {}),
        ("ewa", "L <= c + 2 ln n", {"eta": "1/2", "loss": "absolute"}),
    ],
)
def test_the_prover_alone_proves_nothing_beyond_the_settings(algorithm, formula, options):
    options = {"signed": False} | options
    assert (
        Prover().derive(Question.of(algorithm, formula, [], **options), rounds=3, seconds=1) is None
    )


@pytest.fixture
def short_search(monkeypatch):
    monkeypatch.setattr(Hunt, "long_runs", lambda self: None)
    monkeypatch.setattr(settle, "THOROUGH", (1, 1))


@pytest.mark.parametrize(
    ("algorithm", "formula", "given", "reason"),
    [
        ("wm", "M <= 0", "2 < n < 3", "contradictory"),
        ("mwu", "C <= 0", "0.6 < eta < 0.5", "contradictory"),
        ("halving", "M <= 0", "m >= 1", "contradictory"),
        ("mwu", "C <= 0", "eta = sqrt(ln(n)/T), T < 1", "contradictory"),
        ("wm", "M <= 1/(m - m)", (), "known to be defined only where"),
    ],
)
def test_a_claim_about_nothing_is_not_proved(algorithm, formula, given, reason, short_search):
    answer = claim(algorithm, formula, given=given)
    assert answer.verdict == "undecided" and reason in answer.reason


def test_a_claim_is_not_said_to_hold_at_rates_that_its_proof_left_out(short_search):
    answer = claim("mwu", "(eta - 1.23456)^2 > 0", given=["eta <= 2"])
    assert answer.condition == "eta < 1" and "holds" not in answer.reason


@pytest.mark.parametrize(
    ("formula", "options", "verdict", "condition"),
    [
        (
            "C/T <= c/T + 2√(ln n / T)",
            {"given": ["η = √(ln n / T)"], "signed": True},
            "undecided",
            "T >= 4*ln(n)",
        ),
        ("C <= (1+η)c + ln(n)/η", {"given": ["0 <= η <= 1/2"]}, "undecided", "eta != 0"),
        ("C <= T", {"given": ["η > 0"]}, "undecided", "eta < 1"),
        ("C/T <= 1", {"given": []}, "undecided", "T != 0"),
    ],
)
def test_a_claim_that_holds_in_part_names_the_part(
    formula, options, verdict, condition, short_search
):
    answer = claim("mwu", formula, **options)
    assert (answer.verdict, answer.condition) == (verdict, condition)
    narrower = options | {"given": [*options["given"], condition]}
    assert claim("mwu", formula, **narrower).verdict == "proved"


def test_a_rate_at_which_the_algorithm_may_stop_proves_nothing(short_search):
    assert claim("mwu", "n >= 1", eta=2).verdict == "undecided"


def test_conditions_may_be_met_only_by_large_or_uneven_runs():
    assert claim("wm", "M/T <= 1", given=["T >= 10^9", "n = 2^172"]).verdict == "proved"
    assert claim("wm", "M <= T", given="M > m + 1").verdict == "proved"


def test_undecided_gives_the_nearest_miss(mwu, short_search, monkeypatch):
    monkeypatch.setattr(settle, "remedy", lambda *_: [])
    outcome = mwu("claim", "hedge", "C >= c", "--json")
    assert (outcome.status, outcome.json["witness"]) == (3, None)
    nearest = outcome.json["nearest"]
    assert nearest["values"]["n"] >= 2
    assert abs(number(nearest["left"]) - number(nearest["right"])) < 1e-9


def test_a_proved_claim_has_an_example_for_its_export():
    answer = claim("hedge", "C - c <= sqrt(T ln(n)/2)", given="eta = sqrt(8 ln(n)/T)")
    *cited, case = exportable(answer.question, answer.derivation)
    check_example(case.proof)
    assert "hedge.hoeffding" in [each.lemma.name for each in cited]
    assert case.theorem.assumptions <= set(case.hypotheses)


def test_a_library_that_fails_proves_no_claim(monkeypatch, short_search):
    def fail(proof):
        raise KernelError("broken")

    broken = type(library.lemmas()["wm.mistakes"])("wm.half.mistakes", "", fail)
    monkeypatch.setitem(library.lemmas(), "wm.half.mistakes", broken)
    answer = claim("wm", "M <= 3(m + log2 n)")
    assert answer.verdict == "undecided" and "run mwu prove" in answer.reason


def test_doubles_do_not_refute(short_search):
    # In doubles the right side is 0 wherever M is 1.
    answer = claim("halving", "M <= (log2(n) + 10^20) - 10^20")
    assert answer.verdict == "proved"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ('wm "M <= eta" --beta 0.3', "eta has no meaning"),
        ('halving "M <= eta"', "eta has no meaning"),
        ('mwu "G >= g"', "needs --gains"),
        ('rwm "M <= T" --signed', "no signed costs"),
        ('mwu "C <= T" --lazy', "takes no lazy"),
        ('wm "M <= T" --given "n >"', "'n >'"),
    ],
)
def test_bad_input(words, message, mwu):
    outcome = mwu("claim", *shlex.split(words))
    assert outcome.status == 2 and message in outcome.err
