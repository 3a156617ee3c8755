"""Finds the command, and turns what goes wrong into a message and an exit status."""

import argparse
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from proofs.cli.output import Status, printable

# Each is a module here, with `configure(parser)` and `execute(arguments) -> Status`.
COMMANDS = {
    "prove": "check the proofs",
    "run": "run an algorithm on a table or a case, and check its bounds",
    "verify": "check an implementation against the reference",
    "vectors": "print the test cases with their right answers",
    "attack": "search for runs that break or approach the bounds",
    "worst": "find the exact worst case for a size",
    "claim": "prove or refute a bound of your own",
    "explain": "show a derivation",
    "book": "write every derivation as an offline HTML book",
}
_BOOK = ("jinja2", "math_core", "matplotlib", "pygments", "ziamath")
_ON_TERMS = ("prove", "claim", "explain")
EXTRAS = {"cvc5": "cvc5", "scipy": "coq", **dict.fromkeys(_BOOK, "book")}


class _UsageError(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(f"{message} (see {self.prog} --help)")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print(f"mwu {version('mwu-reference')}")
        parser.exit()


def _own(words: Sequence[str]) -> Sequence[str]:
    """The words before `--`. Those after it may be another program's command line."""
    return words[: words.index("--")] if "--" in words else words


def _execute(words: Sequence[str]) -> int:
    """Only the chosen command is imported, so that none pays for another's libraries."""
    from reference.errors import InputError, UndecidedError

    command = import_module(f"proofs.cli.{words[0]}")
    parser = _Parser(prog=f"mwu {words[0]}", description=command.__doc__, allow_abbrev=False)
    try:
        command.configure(parser)
        own = words if parser.get_default("command") is None else _own(words)
        rest = argparse.Namespace(command=list(words[len(own) + 1 :]))
        return int(command.execute(parser.parse_intermixed_args(own[1:], rest)))
    except InputError as error:
        return _fail(words, error, Status.BAD_INPUT)
    except UndecidedError as error:
        return _fail(words, error, Status.UNDECIDED)


def _overview(words: Sequence[str]) -> int:
    parser = _Parser(prog="mwu", description="The multiplicative weights update method, checked.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(words)
    parser.print_help()
    return Status.BAD_INPUT


def _fail(words: Sequence[str], message: object, status: Status) -> int:
    # Further lines are indented, so that a file's name cannot pass for a message of its own.
    print("mwu: " + printable(str(message)).replace("\n", "\n  "), file=sys.stderr)
    if "--json" in _own(words):
        print(json.dumps({"error": str(message)}), flush=True)
    return status


def main(words: Sequence[str]) -> int:
    fail = partial(_fail, words)
    try:
        status = _execute(words) if words and words[0] in COMMANDS else _overview(words)
        sys.stdout.flush()
    except _UsageError as error:
        return fail(error, Status.BAD_INPUT)
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.CLOSED_PIPE
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return fail(f"{place}{error.strerror or error}", Status.BAD_INPUT)
    except ModuleNotFoundError as error:
        extra = EXTRAS.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        advice = f'from the checkout, pip install ".[{extra}]"'
        return fail(f"this needs the {extra} extra: {advice}", Status.UNDECIDED)
    except KeyboardInterrupt:
        return fail("interrupted", Status.INTERRUPTED)
    return status


def console() -> int:
    """`main`, in a process of its own."""
    words = sys.argv[1:]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Φ and η, whatever the locale
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    is_on_terms = bool(words) and words[0] in _ON_TERMS
    if is_on_terms:
        # z3's bindings can lose a KeyboardInterrupt, and these commands have nothing to clean up.
        interrupted = partial(_fail, words, "interrupted", Status.INTERRUPTED)
        signal.signal(signal.SIGINT, lambda *_: os._exit(interrupted()))
    # Looking for cycles among sympy's objects, as it loads and at exit, costs a fifth of a check.
    gc.set_threshold(1_000_000 if is_on_terms or words[:1] == ["book"] else 100_000)
    status = main(words)
    gc.freeze()
    return status
