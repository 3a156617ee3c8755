"""Tries every mutant that cosmic-ray makes, and prints those that survive.

python -m tests.mutation.survey code      the rules and bounds, with the proofs as the only test
python -m tests.mutation.survey kernel    proofs/kernel, with the kernel's tests

A number after the target says how many processes to use.
"""

import ast
import compileall
import difflib
import gc
import os
import resource
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast_from_path
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from tests.mutation.mutants import ROOT, copy_project, rewrite

SECONDS = 30  # of CPU, after which a mutant counts as caught
MEMORY = 2**31
KILLERS = Path("killers.txt")  # in the copy that is being mutated


def killers_first(items, name_of):
    """Neighbouring mutants mostly fall to one test or lemma, so the latest killers go first."""
    killers = KILLERS.read_text().splitlines() if KILLERS.exists() else []
    latest = {name: number for number, name in enumerate(killers, 1)}
    return sorted(items, key=lambda item: -latest.get(name_of(item), 0))


def note_killer(name):
    with KILLERS.open("a") as log:
        print(name, file=log)


def proofs_pass():
    from proofs.language import Checker
    from proofs.library import lemmas

    checker = Checker()
    for name in killers_first(lemmas(), str):
        if checker.check(lemmas()[name]).failure:
            note_killer(name)
            return False
    return True


class KillersFirst:
    """A plugin for pytest."""

    def pytest_collection_modifyitems(self, items):
        items[:] = killers_first(items, lambda item: item.nodeid)

    def pytest_runtest_logreport(self, report):
        if report.failed:
            note_killer(report.nodeid)


def kernel_tests_pass():
    import pytest

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = ["-xq", "--assert=plain", "--tb=no", "-p", "no:cacheprovider"]
    return pytest.main([*options, "tests/kernel"], plugins=[KillersFirst()]) == 0


def kernel_lines():
    files = [f"proofs/kernel/{name}.py" for name in ("terms", "smt", "solvers", "rules")]
    return dict.fromkeys(files, range(10**6))


def lines_on_symbols():
    """Those of each function of `reference` that the proofs call on symbols, and its constants."""
    called = set()

    def watch(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").startswith("reference."):
            kinds = {type(value).__name__ for value in frame.f_locals.values()}
            if kinds & {"Term", "SymbolicVector", "Facts", "Day"}:
                called.add(frame.f_code)

    sys.setprofile(watch)
    proofs_pass()
    sys.setprofile(None)
    called = [code for code in called if not code.co_name.startswith("__")]
    names = {name for code in called for name in code.co_names}
    lines = {}
    for code in called:
        file = Path(code.co_filename).relative_to(ROOT).as_posix()
        lines.setdefault(file, set()).update(line for *_, line in code.co_lines())
        for node in ast.parse((ROOT / file).read_bytes()).body:
            if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") in names:
                lines[file].add(node.lineno)
    return dict(sorted(lines.items()))


TARGETS = {"code": (lines_on_symbols, proofs_pass), "kernel": (kernel_lines, kernel_tests_pass)}


def mutations(file, lines):
    nodes = list(ast_nodes(get_ast_from_path(ROOT / file)))
    for name in operator_names():
        if not get_operator(name).arguments():
            operator = get_operator(name)()
            starts = [start for node in nodes for start, _ in operator.mutation_positions(node)]
            yield from ((file, name, k) for k, (line, _) in enumerate(starts) if line in lines)


def enter_a_copy(parent):
    """Each process mutates a copy of its own."""
    folder = tempfile.mkdtemp(dir=parent)
    copy_project(Path(folder))
    compileall.compile_dir(folder, quiet=1)
    os.chdir(folder)
    sys.path.insert(0, folder)
    sys.dont_write_bytecode = True


def passes(target, file, source):
    """Runs in a fork, so that the libraries are imported once and the project each time."""
    rewrite(Path(file), source)
    if (child := os.fork()) == 0:
        try:
            resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
            signal.alarm(60 * SECONDS)
            gc.freeze()
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            os._exit(0 if TARGETS[target][1]() else 1)
        finally:
            os._exit(1)
    status = os.waitpid(child, 0)[1]
    rewrite(Path(file), (ROOT / file).read_text(encoding="utf-8"))
    return status == 0


def survivor(job):
    """The mutant's change if it survives, "" if it is caught, None if it is no new program."""
    target, (file, name, occurrence) = job
    source = (ROOT / file).read_text(encoding="utf-8")
    mutant = mutate_code(source, get_operator(name)(), occurrence)
    try:
        if ast.dump(ast.parse(mutant)) == ast.dump(ast.parse(source)):
            return None
    except SyntaxError:
        return None
    if not passes(target, file, mutant):
        return ""
    lines = difflib.unified_diff(source.splitlines(), mutant.splitlines(), n=0, lineterm="")
    return "\n".join([file, *list(lines)[2:]])


def main(target, processes=None):
    for library in ("sympy", "z3", "cvc5", "pytest", "hypothesis.strategies"):
        import_module(library)
    with ProcessPoolExecutor(1, get_context("fork")) as apart:  # the project stays unloaded here
        files = apart.submit(TARGETS[target][0]).result()
    with (
        tempfile.TemporaryDirectory() as parent,
        ProcessPoolExecutor(processes, get_context("fork"), enter_a_copy, (parent,)) as pool,
    ):
        for file, lines in files.items():
            source = (ROOT / file).read_text(encoding="utf-8")
            if not pool.submit(passes, target, file, source).result():
                sys.exit("the test fails without any mutation")
            found = pool.map(survivor, [(target, mutation) for mutation in mutations(file, lines)])
            tried = [change for change in found if change is not None]
            survivors = list(filter(None, tried))
            print(*survivors, f"{file}: {len(tried)} mutants, {len(survivors)} survive", sep="\n\n")
            sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
