"""A hunt with Hypothesis for a failing case that the suite lacks."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from hypothesis import Phase, given
from hypothesis import strategies as st

from proofs.conformance.judging.examine import Assessment
from proofs.conformance.judging.sampling import MOST_ANSWERS
from proofs.conformance.suite.checks import Family, fit
from proofs.conformance.suite.patterns import RATES, Draft
from proofs.conformance.suite.plan import Plan
from proofs.conformance.suite.probes import LOGIC, Probe
from proofs.search.drawing import no_folder, quietly, tables

_FAMILY = Family("search", LOGIC, lambda _: iter(()), "whatever the suite misses")
_BATCH = 100


def _drafts(plan: Plan) -> st.SearchStrategy[Draft]:
    costs = st.sampled_from([0.0, 1.0])
    if not plan.template.takes_advice:
        lowest = -1 if plan.signed else 0
        costs |= st.floats(lowest, 1) | st.integers(16 * lowest, 16).map(lambda steps: steps / 16)
    rates = st.sampled_from(RATES) | st.floats(2**-16, 1 / 2)
    widths = st.just(min(plan.n, 40)) if plan.n else st.integers(2, 6) | st.integers(2, 40)
    drawn = st.tuples(widths, st.lists(costs, min_size=2)).flatmap(lambda each: tables(*each))
    return st.builds(lambda table, rate: Draft("", table, rate), drawn, rates)


def _endless(strategy: st.SearchStrategy[Draft]) -> Iterator[Draft]:
    """Hypothesis takes whatever a test raises for a failure, even the `SystemExit` of a signal's
    handler. So it only draws, and on a thread of its own, where no handler runs.
    """
    batch: list[Draft] = []

    @quietly(_BATCH, Phase.generate)
    @given(strategy)
    def collect(draft: Draft) -> None:
        batch.append(draft)

    while True:
        with no_folder(), ThreadPoolExecutor(1) as thread:
            # Started idle, since nobody waits for a thread whose start a signal cut short.
            thread.submit(batch.clear).result()
            thread.submit(collect).result()
        yield from batch


def hunt(plan: Plan, examine: Callable[[Probe], Assessment], seconds: float) -> list[Assessment]:
    """Every result, up to the first failure or the end of the time."""
    deadline, results = time.monotonic() + seconds, list[Assessment]()
    for count, draft in enumerate(islice(_endless(_drafts(plan)), MOST_ANSWERS // 2)):
        result = examine(fit(plan, _FAMILY, draft._replace(label=str(count))))
        # A long hunt must not fill the memory, so a pass is only counted.
        is_plain = results and not (result.findings or result.skipped or results[0].skipped)
        results.append(results[0] if is_plain else result)
        if result.findings or time.monotonic() > deadline:
            break
    return results
