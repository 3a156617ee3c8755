import pytest

from proofs.search.adversaries import even_splits
from reference.algorithm import Algorithm


@pytest.mark.parametrize(
    ("n", "ration", "options", "mistakes"),
    [
        (7, 0, {}, 5),
        (2, 5, {"ties": "down"}, 11),
        (5, 1, {"lazy": True}, 6),
        (2**172, 0, {}, 413),
        (200, 264, {}, 652),
        (2**20, 0, {"beta": 0}, 20),
        (1, 3, {}, 3),
    ],
)
def test_forces_a_mistake_every_day(n, ration, options, mistakes):
    run = even_splits(Algorithm.of("wm", n, counts=[n], **options), ration, days=1000).run()
    assert (run.mistakes, run.days, run.settings.n) == (mistakes, mistakes, n)
    assert run.best_cost <= ration
    assert sum(run.settings.starting_weights) == n
