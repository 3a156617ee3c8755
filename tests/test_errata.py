import json
import subprocess
import sys

import pytest

from proofs.errata import ERRATA, REMARKS, NotRefutedError
from reference.algorithms.linear import LinearRule
from reference.algorithms.majority import VotingRule

FIGURES = {
    "erratum.liu_step_3": ["5/6", "not 2/3", "2/3 ≤ 16/27"],
    "erratum.natural_logarithm": ["n = 7, m = 0", "5 mistakes against 4.689"],
    "erratum.rounded_constant": ["n = 2^172, m = 0", "413 mistakes against 412.8"],
    "erratum.tuned_rate": ["refuses", "negative"],
}


@pytest.mark.parametrize("name", ERRATA)
def test_finding_gives_the_figures_and_its_witness_replays(name, mwu, tmp_path):
    witness, text, _ = ERRATA[name].check()
    assert all(figure in text for figure in FIGURES[name])
    path = tmp_path / "witness.json"
    path.write_text(json.dumps(witness.to_json()))
    replay = mwu("run", witness.settings.name, path, "--json")
    if name == "erratum.tuned_rate":
        assert replay.status == 2 and "negative" in replay.err
    else:
        assert replay.status == 0 and replay.json["mistakes"] == len(witness.values)


@pytest.mark.parametrize("name", ERRATA)
def test_check_raises_when_the_run_shows_nothing(name, monkeypatch):
    monkeypatch.setattr(VotingRule, "predict", lambda *_: 0)
    monkeypatch.setattr(LinearRule, "factors", lambda rule, costs, _: 1 - rule.eta / 2 * costs)
    with pytest.raises(NotRefutedError):
        ERRATA[name].check()


def test_a_remark_has_no_witness_and_so_is_never_called_refuted(mwu):
    refuted = [line for line in mwu("prove").out.splitlines() if line.startswith("refuted")]
    assert [line.partition(": ")[2] for line in refuted] == [each.claim for each in ERRATA.values()]
    assert not any(remark.claim in line for remark in REMARKS for line in refuted)


def test_checks_load_no_heavy_library():
    code = (
        "import sys; from proofs.errata import ERRATA; [e.check() for e in ERRATA.values()];"
        "print({'numpy', 'hypothesis', 'sympy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "set()\n"
