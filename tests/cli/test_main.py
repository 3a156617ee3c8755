import os
import subprocess
import sys

import pytest

from proofs.cli import main, run
from reference import UndecidedError


def test_help_lists_every_command_and_loads_no_large_library():
    words = [sys.executable, "-X", "importtime", "-m", "proofs", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in main.COMMANDS)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"numpy", "sympy", "z3", "hypothesis", "rich"}


@pytest.mark.parametrize("words", [[], ["walk"], ["run"], ["run", "boost", "x"], ["--colour"]])
def test_bad_usage(mwu, words):
    assert mwu(*words).status == 2


def test_an_error_under_json_is_an_object_too(mwu):
    result = mwu("run", "wm", "missing\x1b.csv", "--json")
    assert result.status == 2
    assert "No such file" in result.json["error"]
    assert "missing\\x1b.csv" in result.err


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (UndecidedError("too close"), 3, "too close"),
        (PermissionError(13, "Permission denied", "out.png"), 2, "out.png: Permission denied"),
        (ModuleNotFoundError(name="matplotlib.axes"), 3, "the book extra"),
    ],
)
def test_what_goes_wrong_has_its_status(mwu, monkeypatch, error, status, message):
    def fail(arguments):
        raise error

    monkeypatch.setattr(run, "execute", fail)
    result = mwu("run", "wm", "x")
    assert result.status == status
    assert message in result.err


def test_a_closed_pipe_is_quiet():
    words = [sys.executable, "-m", "proofs", "run", "mwu", "-"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(words, **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"a,b\n0,1\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_stops_a_check_wherever_it_lands(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import signal\n"
        "class Binding:\n"
        "    def __del__(self):  # Python drops an exception that is raised here\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "Binding()\n"
    )
    words = [sys.executable, "-m", "proofs", "prove", tmp_path / "mine.py"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "mwu: interrupted\n")


def test_an_error_is_utf_8_whatever_the_locale():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "proofs", "Φ"]
    assert "Φ" in subprocess.run(command, env=environment, capture_output=True).stderr.decode()
