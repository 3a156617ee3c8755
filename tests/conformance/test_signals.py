"""Signals during a verification, and what a search leaves as it found it."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from hypothesis import configuration
from hypothesis import strategies as st

from proofs.conformance import search, verify
from proofs.conformance.adapters.orphans import unwinding_on_signals
from tests.conformance.learners import Logs

HEDGE = Path(__file__).parents[2] / "docs" / "examples" / "hedge.py"
SHORT_SUITE = ["--skip", "range", "--skip", "sampling", "--n", "2"]
WATCHED = f"""
import pathlib, runpy
right = runpy.run_path({str(HEDGE)!r})["answer"]

def answer(case):
    if case["id"].startswith("search/"):
        pathlib.Path("searching").touch()
    return right(case)
"""


def searching(folder, seconds, *launcher):
    """`mwu verify --search`, once the search has begun."""
    (folder / "mine.py").write_text(WATCHED)
    words = ["verify", "hedge", *SHORT_SUITE, "--search", seconds, "--python", "mine.py:answer"]
    command, pipe = [*launcher, sys.executable, "-m", "proofs", *words], subprocess.PIPE
    process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe)
    while not (folder / "searching").exists() and process.poll() is None:
        time.sleep(0.01)
    return process


def test_a_search_that_is_terminated_ends_quietly(tmp_path):
    process = searching(tmp_path, "60")
    process.terminate()
    assert process.communicate() == (b"", b"")
    assert process.returncode == 128 + signal.SIGTERM


def test_a_hangup_is_ignored_under_nohup(tmp_path):
    process = searching(tmp_path, "0.5", "nohup")
    process.send_signal(signal.SIGHUP)
    assert b"hedge: pass" in process.communicate()[0]


def test_an_exit_while_hypothesis_draws_is_no_failure_of_a_test():
    signals, threads = iter([signal.SIGTERM]), set(threading.enumerate())

    def interrupted(drawn):
        for number in signals:
            signal.raise_signal(number)
        return drawn

    with pytest.raises(SystemExit) as ending, unwinding_on_signals():
        next(search._endless(st.integers().map(interrupted)))
    assert ending.value.code == 128 + signal.SIGTERM
    assert set(threading.enumerate()) <= threads


def test_a_system_without_hangups_still_unwinds(monkeypatch):
    monkeypatch.delattr(signal, "SIGHUP")
    with pytest.raises(SystemExit), unwinding_on_signals():
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_a_search_leaves_the_home_of_hypothesis_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr(configuration, "__hypothesis_home_directory", tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    assert verify(Logs.giving("weights"), "mwu", n=2, skip="range", search=0.01)
    home = configuration.storage_directory()  # a bare path in older releases of Hypothesis
    assert getattr(home, "path", home) == tmp_path / "home"
    assert not list(tmp_path.iterdir())
