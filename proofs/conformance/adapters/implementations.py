"""The ways to put a case to an implementation: a command, a Python file or a callable."""

import os
import selectors
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from proofs.conformance.adapters import worker
from proofs.conformance.adapters.answers import NoAnswerError, roughly
from proofs.conformance.adapters.lines import excerpt, parse
from proofs.conformance.adapters.orphans import descendants
from proofs.conformance.suite.probes import Probe
from reference.errors import InputError

Source: TypeAlias = Callable[[dict[str, Any]], Any] | str | Sequence[str]

_TAIL_BYTES = 2000
_ANSWER_BYTES = 2**27  # and so many more for each entry of the case:
_ENTRY_BYTES = 128
_PIPE_BYTES = 2**20  # so that the thread seldom has to wait for its turn
_TIMED_CELLS = 100_000  # a larger case gets the timeout so many times over
_GRACE = 0.25  # seconds for a command to end of itself


class Implementation(Protocol):
    words: Sequence[str]  # what names it on a command line
    stderr: str  # the tail of what it wrote there during the last case
    seconds: float  # that the last case took

    def expect(self, probe: Probe) -> None:
        """This case is likely to be asked, so work on it may start."""

    def ask(self, probe: Probe) -> Any:
        """The parsed answer. Raises `NoAnswerError`."""

    def finish(self) -> None:
        """No more cases for now. Raises `NoAnswerError` if more output follows."""

    def stop(self) -> None: ...


def check_timeout(timeout: float) -> None:
    if not 0 < timeout < float("inf"):
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout}")


def implementation_of(source: Source, timeout: float) -> Implementation:
    """From a callable, "FILE.py:FUNCTION", or a command's words."""
    check_timeout(timeout)
    if callable(source):
        return InProcess(source)
    if os.name != "posix":
        raise InputError(
            "a command or a file is verified on Linux or macOS only: "
            "give --trace, or pass a function to proofs.conformance.verify"
        )
    if not isinstance(source, str):
        words = [os.fspath(word) for word in source]
        if not words:
            raise InputError("the command is empty")
        return Command(words, ["--", *words], timeout)
    path, _, name = source.rpartition(":")
    if not path or not name.isidentifier():
        raise InputError(f"a Python function is named as FILE.py:FUNCTION, not {source!r}")
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    command = [sys.executable, "-P", worker.__file__, path, name]
    return Command(command, ["--python", source], timeout)


def _unless_raised(answer: Any, implementation: Implementation) -> Any:
    fields = roughly(answer)
    if isinstance(fields, dict) and isinstance(trace := fields.get(worker.RAISED), str):
        implementation.stderr = (implementation.stderr + trace)[-_TAIL_BYTES:]
        last_line = trace.rstrip().rpartition("\n")[2]
        raise NoAnswerError("crash", f"crashed: the function raised {last_line[:200]}")
    return answer


class InProcess:
    """A callable in this process, where nothing can end a hang."""

    def __init__(self, function: Callable[[dict[str, Any]], Any]) -> None:
        self._function, self.stderr, self.seconds = function, "", 0.0
        code, name = getattr(function, "__code__", None), getattr(function, "__qualname__", "")
        named = f"{code.co_filename}:{name}" if code and name.isidentifier() else "FILE.py:FUNCTION"
        self.words: Sequence[str] = ["--python", named]

    def expect(self, probe: Probe) -> None:
        pass

    def ask(self, probe: Probe) -> Any:
        self.stderr, began = "", time.monotonic()
        try:
            answer = self._function(worker.case_in(probe.line))
            if isinstance(answer, dict):
                answer = {name: _listed(value) for name, value in answer.items()}
        except (Exception, SystemExit) as error:
            answer = worker.raised(error)
        self.seconds = time.monotonic() - began
        return _unless_raised(answer, self)

    def finish(self) -> None:
        pass

    def stop(self) -> None:
        pass


def _listed(value: Any) -> Any:
    """A copy, since a function may well use its list again."""
    is_single = isinstance(value, str | dict) or not hasattr(value, "__iter__")
    return value if is_single else worker.plain(value)


class _Response(NamedTuple):
    line: bytearray | NoAnswerError
    stderr: str
    seconds: float


class Command:
    """A child process that speaks JSON Lines. It starts on demand, and again after a failure.

    A thread gives it one case at a time, so that it works on while its answers are judged. The
    cases go in the order in which they were expected or asked, which no timing can change.
    """

    def __init__(self, command: Sequence[str], words: Sequence[str], timeout: float) -> None:
        self._command, self._timeout, self.words = command, timeout, words
        self._process: subprocess.Popen[bytes] | None = None
        self._output, self._errors = bytearray(), ""
        self._thread, self._is_halted = ThreadPoolExecutor(1), False
        self._responses: dict[Probe, Future[_Response | None]] = {}
        self.stderr, self.seconds = "", 0.0

    def expect(self, probe: Probe) -> None:
        if probe not in self._responses:
            request, cells = b"%b\n" % probe.line, probe.case.values.size
            self._responses[probe] = self._thread.submit(self._respond, request, cells)

    def ask(self, probe: Probe) -> Any:
        self.expect(probe)
        if (response := self._responses.pop(probe).result()) is None:
            self.stop()  # a case ahead of this one failed, and keeps its response
            return self.ask(probe)
        line, self.stderr, self.seconds = response
        try:
            if isinstance(line, NoAnswerError):
                raise line
            answer = parse(line)
        except NoAnswerError:
            self._responses.clear()  # after junk, they are out of step
            self.stop()
            raise
        return _unless_raised(answer, self)

    def _respond(self, request: bytes, cells: int) -> _Response | None:
        """None if the command is to be stopped."""
        if self._is_halted:
            return None
        self._errors, began = "", time.monotonic()
        try:
            line = self._exchange(
                request,
                seconds=self._timeout * max(1, cells / _TIMED_CELLS),
                limit=_ANSWER_BYTES + _ENTRY_BYTES * cells,
            )
            if self._output.strip():
                parse(line)  # if this line is junk too, it is the first thing wrong
            self._refuse_leftovers()
        except NoAnswerError as error:
            was_halted, self._is_halted = self._is_halted, True
            return None if was_halted else _Response(error, self._errors, 0)
        return _Response(line, self._errors, time.monotonic() - began)

    def finish(self) -> None:
        self._thread.shutdown()  # once the cases that were expected in vain are answered
        if self._process is None or self._is_halted:
            self.stop()
            return
        assert self._process.stdin
        started = descendants(self._process.pid)
        self._process.stdin.close()
        try:
            with suppress(NoAnswerError):
                self._output = self._exchange(b"", _GRACE, _TAIL_BYTES)
            self._refuse_leftovers()
        finally:
            self.stderr = self._errors
            self.stop(*started)

    def stop(self, *orphans: int) -> None:
        """End the command and everything that it started."""
        self._is_halted = True
        self._thread.shutdown()
        if (process := self._process) is not None:
            living = descendants(process.pid) if process.returncode is None else []
            for pid in (-process.pid, *living, *orphans):  # a negative id names a group
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGKILL)
            with process:  # closes the pipes, and waits
                self._process = None
        self._responses = {probe: got for probe, got in self._responses.items() if got.result()}
        self._output, self._thread, self._is_halted = bytearray(), ThreadPoolExecutor(1), False

    def _refuse_leftovers(self) -> None:
        if self._output.strip():
            extra = excerpt(self._output)
            raise NoAnswerError("junk", f"junk on standard output, after the answer: {extra}")

    def _start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                self._command,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except OSError as error:
            name = shlex.quote(self._command[0])
            raise NoAnswerError("start", f"could not start {name}: {error.strerror}") from None
        assert process.stdin and process.stdout
        if sys.platform == "linux":
            import fcntl

            for end in (process.stdin, process.stdout):
                with suppress(OSError):
                    fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        os.set_blocking(process.stdin.fileno(), False)
        return process

    def _exchange(self, request: bytes, seconds: float, limit: int) -> bytearray:
        """Write, read and drain standard error all at once, so that no full pipe can block."""
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout and process.stderr
        unsent, deadline, complete = memoryview(request), time.monotonic() + seconds, False
        written = 0
        with selectors.PollSelector() as selector:
            if unsent:
                selector.register(process.stdin, selectors.EVENT_WRITE)
            selector.register(process.stderr, selectors.EVENT_READ)
            selector.register(process.stdout, selectors.EVENT_READ)
            while not complete or unsent:
                ended = process.poll() is not None
                events = selector.select(0 if ended else 0.02)
                for key, _ in events:
                    if key.fileobj is process.stdin:
                        unsent = _write(key.fd, unsent)
                        if not unsent:
                            selector.unregister(process.stdin)
                    elif not (chunk := os.read(key.fd, _PIPE_BYTES)):
                        selector.unregister(key.fileobj)
                    elif key.fileobj is process.stderr:
                        self._errors = (self._errors + chunk.decode(errors="replace"))[
                            -_TAIL_BYTES:
                        ]
                    else:
                        written += len(chunk)
                        chunk = chunk if self._output else chunk.lstrip()
                        self._output += chunk
                        complete = complete or b"\n" in chunk
                if written > limit:
                    start = excerpt(self._output)
                    raise NoAnswerError("flood", f"a flood of output, which begins {start}")
                if complete and not unsent:
                    break
                if ended and not events:
                    raise NoAnswerError("crash", self._ending(process.returncode))
                if time.monotonic() > deadline or self._is_halted:
                    raise NoAnswerError("hang", self._silence(seconds, written))
        end = self._output.index(b"\n")
        line, self._output = self._output, self._output[end + 1 :]
        del line[end:]  # in place, as it may be very long
        return line

    def _ending(self, status: int) -> str:
        if status < 0:
            return f"crashed: killed by signal {-status} ({signal.strsignal(-status)})"
        unended = f", after {excerpt(self._output)} with no newline" if self._output else ""
        advice = "" if status else "; it must answer each line until its input ends"
        return f"crashed: exited with status {status} before it answered{unended}{advice}"

    def _silence(self, seconds: float, written: int) -> str:
        advice = "raise --timeout if it is only slow"
        if written and not self._output:
            advice = "it wrote only blank lines, and an empty line is no answer"
        elif self.words[0] == "--":
            advice = f"end each answer with a newline and flush it, or {advice}"
        return f"hung: no answer within the timeout of {seconds:g} s ({advice})"


def _write(descriptor: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(descriptor, unsent) :]
    except BlockingIOError:
        return unsent
    except BrokenPipeError:  # how the command ended shows on its other pipes
        return unsent[:0]
