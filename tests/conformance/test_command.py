"""`mwu verify` on real processes."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from proofs.conformance.adapters.answers import NoAnswerError
from proofs.conformance.adapters.implementations import implementation_of
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Plan

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
ONE_CHECK = ("verify", "hedge", "--only", "day-one")
ENOUGH = ("verify", "hedge", "--only", "reversal", "--skip", "range", "--skip", "sampling")


def python(body):
    """A command that runs `body` on each case, with the right `answer` at hand."""
    lines = [
        f"import json, os, runpy, sys, time; play = runpy.run_path({str(EXAMPLES / 'hedge.py')!r})",
        "for line in sys.stdin:",
        f"    case = json.loads(line); answer = json.dumps(play['answer'](case))\n    {body}",
    ]
    return ["--", sys.executable, "-S", "-u", "-c", "\n".join(lines)]


def is_running(pid):
    for _ in range(100):
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return False
        status = Path(f"/proc/{pid}/stat")
        if status.exists() and ") Z" in status.read_text():
            return False
        time.sleep(0.02)
    return True


@pytest.mark.usefixtures("lean")  # the manual runs it on the whole suite
def test_the_python_adapter_passes_both_ways(mwu):
    assert mwu("verify", "hedge", "--python", f"{EXAMPLES / 'hedge.py'}:answer").status == 0
    assert mwu(*ENOUGH, "--", sys.executable, EXAMPLES / "hedge.py").status == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("flags", [[], ["--lazy"]])
def test_the_javascript_adapter_passes(mwu, flags, request):
    request.getfixturevalue("lean" if flags else "light")
    assert mwu("verify", "wm", *flags, "--", "node", EXAMPLES / "majority.js").status == 0


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.usefixtures("light")
def test_the_c_adapter_passes(mwu, tmp_path):
    subprocess.run(["cc", EXAMPLES / "linear.c", "-o", tmp_path / "linear", "-lm"], check=True)
    assert mwu("verify", "mwu", "--signed", "--", tmp_path / "linear").status == 0


def test_a_failure_is_shrunk_explained_and_replayed(mwu, tmp_path):
    junit = tmp_path / "verify.xml"
    outcome = mwu("verify", "mwu", "--json", "--junit", junit, *python("print(answer)"))
    assert (outcome.status, outcome.json["verdict"]) == (1, "fail")
    failure = outcome.json["failures"][0]
    assert (failure["group"], failure["day"]) == ("logic", 2)
    assert failure["case"]["costs"] == [[0, 1], [0, 0]]
    assert failure["diagnosis"].startswith("this is Hedge, not the linear rule")
    assert "this is Hedge" in ElementTree.parse(junit).find(".//failure").text
    again = mwu(*shlex.split(failure["replay"])[1:])
    assert again.status == 1
    assert failure["got"] in again.out


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ("sys.exit('no licence')", "error", "exited with status 1"),
        ("os.kill(os.getpid(), 9)", "error", "killed by signal 9"),
        ("print(answer); break", "fail", "must answer each line"),
        ("print('loading'); print(answer)", "fail", "'loading' is not JSON"),
        ("print(answer + '\\n' + answer)", "fail", "after the answer"),
        ("print(answer)\nprint('done')", "fail", "after the answer: 'done'"),
        ("print(answer.replace('0.5', 'nan'))", "fail", "not valid JSON at"),
        ("print(answer.replace('0.5', 'NaN'))", "fail", "NaN"),
        ("print([])", "fail", "is a JSON object"),
        ("print({})", "fail", "empty"),
        ("while True: os.write(1, b'1' * 2**20)", "fail", "flood"),
    ],
)
def test_misbehaviour_never_passes(mwu, body, verdict, words):
    outcome = mwu(*ONE_CHECK, "--json", *python(body))
    assert (outcome.json["verdict"], outcome.status) == (verdict, 1 if verdict == "fail" else 3)
    assert words in outcome.json["failures"][0]["message"]


@pytest.mark.parametrize("script", ["cat >/dev/null", "printf '{}'; sleep 60", "yes >&2"])
def test_a_command_that_never_answers_is_an_error(mwu, script):
    outcome = mwu("verify", "hedge", "--timeout", 0.1, "--", "sh", "-c", script)
    assert outcome.status == 3
    assert "hung" in outcome.out
    assert "never answered" in outcome.out


def test_blank_lines_are_named_as_the_cause_of_a_hang(mwu):
    script = "while read -r case; do echo; done"
    outcome = mwu(*ONE_CHECK, "--timeout", 0.2, "--", "sh", "-c", script)
    assert (outcome.status, "only blank lines" in outcome.out) == (3, True)


def test_state_kept_between_cases_is_named_and_replays(mwu):
    body = "play['paid'] = play.get('paid', 0) + json.loads(answer)['expected_cost']"
    command = python(f"{body}; print(json.dumps({{'expected_cost': play['paid']}}))")
    failure = mwu(*ONE_CHECK, "--skip", "range", "--json", *command).json["failures"][0]
    assert failure["cause"] == "history"
    assert mwu(*shlex.split(failure["replay"])[1:]).status == 1


def test_junk_at_the_exit_is_not_blamed_on_the_last_case(mwu):
    command = python(
        "print(json.dumps({'weights': json.loads(answer)['probabilities']}))\nprint(1)"
    )
    outcome = mwu("verify", "hedge", "--skip", "range", "--json", *command)
    assert [failure["diagnosis"] for failure in outcome.json["failures"]] == [None]


def test_junk_at_the_exit_shows_though_a_case_was_sent_in_vain(mwu):
    body = "print(json.dumps({'weights': json.loads(answer)['probabilities']}))\nprint('bye')"
    outcome = mwu(*ONE_CHECK, "--only", "equal-draws", *python(body))
    assert (outcome.status, "after the answer: 'bye'" in outcome.out) == (1, True)


def test_no_answer_goes_to_the_next_case_after_a_log_line():
    [check] = suite(Plan.of("hedge"), ["day-one"])
    first, second = check.probes[:2]
    body = f"case['id'] == {first.name!r} and (print('log'), time.sleep(0.02)); print([case['n']])"
    command = implementation_of(python(body)[1:], 10)
    command.expect(first)
    command.expect(second)
    time.sleep(0.3)  # so that the second is sent before the first is judged
    with pytest.raises(NoAnswerError, match="'log' is not JSON"):
        command.ask(first)
    assert command.ask(second) == [second.case.settings.n] != [first.case.settings.n]
    command.stop()


@pytest.mark.parametrize("name", ["plain", "\ud800"], ids=ascii)
def test_a_function_is_given_its_case_unchanged(mwu, tmp_path, name):
    (tmp_path / "mine.py").write_text(
        "def answer(case): return {'predictions': [int(case['counts'][1] >= case['counts'][0])]}"
    )
    case = {"algorithm": "wm", "n": 2**65 + 1, "beta": "1/2", "counts": [2**64 + 1, 2**64]}
    case |= {"advice": [[0, 1]], "outcomes": [1], "id": name}
    flags = ["--exact", "--tolerance", 0, "--case", json.dumps(case), "--json"]
    outcome = mwu("verify", "wm", *flags, "--python", f"{tmp_path / 'mine.py'}:answer")
    assert outcome.json["failures"] == []


def test_a_missing_command_is_an_error(mwu):
    outcome = mwu("verify", "wm", "--", "./no-such-program", "--json")
    assert outcome.status == 3
    assert "could not start ./no-such-program" in outcome.out
    assert not outcome.out.startswith("{")


def test_a_crash_shows_standard_error_and_hides_no_other_case(mwu):
    body = "print(answer) if case['n'] != 3 else sys.exit('\\x1b[31mthree is a crowd')"
    outcome = mwu(*ONE_CHECK, *python(body))
    assert "4 run, 1 failed" in outcome.out
    assert "\\x1b[31mthree is a crowd" in outcome.out


def test_no_child_outlives_a_finished_run(mwu, tmp_path):
    adapter = shlex.join(python("print(answer)")[1:])
    script = f"sleep 60 & echo $! > {shlex.quote(str(tmp_path / 'pid'))}; exec {adapter}"
    assert mwu(*ENOUGH, "--", "sh", "-c", script).status == 0
    assert not is_running(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_no_child_outlives_a_cancelled_run(tmp_path, ending):
    script = "sleep 60 & echo $! > new; mv new pid; wait"
    command = [sys.executable, "-m", "proofs", "verify", "wm", "--", "sh", "-c", script]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not (tmp_path / "pid").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(ending)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 128 + ending
    assert not is_running(int((tmp_path / "pid").read_text()))


def test_a_python_file_may_have_our_name_print_and_import_its_siblings(mwu, tmp_path):
    shutil.copy(EXAMPLES / "hedge.py", tmp_path / "proofs.py")
    (tmp_path / "reference.py").write_text(
        "import fractions, os, proofs\n"
        "print('loading')\n"
        "def answer(case):\n"
        "    os.write(1, b'working')\n"
        "    rows = proofs.answer(case)['probabilities']\n"
        "    return {'weights': (map(fractions.Fraction, row) for row in rows)}\n"
    )
    assert mwu(*ENOUGH, "--python", f"{tmp_path / 'reference.py'}:answer").status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["proofs.py", "reference.py"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def answer(case): raise SystemExit(0)", "exited with status 0"),
        ("def answer(case): input()", "EOFError"),
        ("def answer(case): case['eat']", "KeyError: 'eat'"),
        ("def answer(case) pass", "SyntaxError"),
        ("def other(case): pass", "mine.py has no function answer"),
    ],
)
def test_a_broken_python_file_is_an_error(mwu, tmp_path, source, words):
    (tmp_path / "mine.py").write_text(source)
    outcome = mwu(*ONE_CHECK, "--python", f"{tmp_path / 'mine.py'}:answer")
    assert outcome.status == 3
    assert words in outcome.out


def test_a_python_function_that_hangs_is_ended(mwu, tmp_path):
    (tmp_path / "mine.py").write_text("import time\ndef answer(case): time.sleep(60)")
    outcome = mwu(*ONE_CHECK, "--timeout", 0.2, "--python", f"{tmp_path / 'mine.py'}:answer")
    assert (outcome.status, "hung" in outcome.out) == (3, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("wm", "name one implementation"),
        ("wm --trace a -- b", "name one implementation"),
        ("wm --python mine.py", "FILE.py:FUNCTION"),
        ("wm --python absent.py:f", "no such file"),
        ("wm --signed -- cat", "no signed costs"),
        ("hedge --lazy -- cat", "takes no lazy"),
        ("mwu --eta 1 -- cat", "below 1"),
        ("mwu --days 0 -- cat", "days must be"),
        ("mwu --n 100000 -- cat", "limited to"),
        ("mwu --tolerance=-1 -- cat", "tolerance"),
        ("mwu --timeout 0 -- cat", "timeout"),
        ("mwu --only nothing -- cat", "no case is named"),
        ("mwu --case { -- cat", "not valid JSON"),
    ],
)
def test_bad_usage_is_refused(mwu, words, message):
    outcome = mwu("verify", *words.split())
    assert outcome.status == 2
    assert message in outcome.err


TRACE = {"algorithm": "mwu", "n": 2, "eta": 0.5, "costs": [[0, 1]] * 2, "expected_cost": "5/6"}


@pytest.mark.parametrize(
    "text",
    [json.dumps(TRACE), "\ufeff" + json.dumps(TRACE, indent=2), json.dumps([TRACE, TRACE])],
    ids=["line", "indented", "array"],
)
def test_a_trace_lists_the_groups_that_it_covered(mwu, tmp_path, text):
    (path := tmp_path / "trace.json").write_text(text, encoding="utf-8")
    outcome = mwu("verify", "mwu", "--trace", path, "--json", "--skip", "range")
    assert (outcome.status, outcome.json["covered"]) == (0, ["logic"])


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("", [], "empty"),
        (json.dumps(TRACE) + "\n{", [], "line 2"),
        ("\n" + json.dumps(TRACE | {"costs": [[0, 2]]}), [], "line 2: day 1"),
        (json.dumps(TRACE), ["--eta", "1/4"], "contradict"),
        (json.dumps(TRACE), ["--n", "3"], "contradict"),
    ],
)
def test_a_bad_trace_is_refused(mwu, tmp_path, text, flags, message):
    (path := tmp_path / "trace.json").write_text(text)
    outcome = mwu("verify", "mwu", "--trace", path, *flags)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_few_samples_are_too_few_for_a_pass(mwu, tmp_path):
    trace = TRACE | {"expected_cost": None, "choices": [0, 0]}
    (path := tmp_path / "trace.json").write_text(json.dumps(trace))
    assert mwu("verify", "mwu", "--trace", path).status == 3


@pytest.mark.skipif(not list(Path("/proc/self/task").glob("*/children")), reason="needs Linux")
@pytest.mark.parametrize("launch", ["{}", "({})"], ids=["child", "orphan"])
def test_a_process_in_a_session_of_its_own_is_ended_too(mwu, tmp_path, launch):
    adapter = shlex.join(python("print(answer)")[1:])
    start = launch.format(f"setsid sleep 60 & echo $! > {shlex.quote(str(tmp_path / 'pid'))}")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        assert mwu(*ENOUGH, "--", "sh", "-c", f"{start}; exec {adapter}").status == 0
        assert bystander.poll() is None
    assert not is_running(int((tmp_path / "pid").read_text()))
