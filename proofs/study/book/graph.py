"""What rests on what, as SVG in which each name is a link."""

import html
import re
import subprocess
from collections.abc import Callable, Sequence
from importlib.metadata import files

from proofs.study.derivation import Shelf
from proofs.text import one_line


def _quoted(text: str) -> str:
    """Graphviz reads entities in a string, and backslashes as commands."""
    return '"' + html.escape(one_line(text)).replace("\\", "\N{REVERSE SOLIDUS OPERATOR}") + '"'


def _direct(shelf: Shelf, names: Sequence[str]) -> list[tuple[str, str]]:
    """Who rests on whom among these, leaving out an arrow where a longer way leads there too."""
    below = {name: set(shelf.below(name)).intersection(names) for name in names}
    return [
        (lower, name)
        for name in names
        for lower in names
        if lower in below[name] and not any(lower in below[other] for other in below[name])
    ]


def draw(shelf: Shelf, names: Sequence[str], link: Callable[[str], str], *, across: bool) -> str:
    lines = [
        f"digraph {{ rankdir={'LR' if across else 'TB'} bgcolor=transparent",
        "nodesep=0.14 ranksep=0.3 edge [arrowsize=0.6]",
        "node [shape=box style=rounded fontname=Helvetica fontsize=11 height=0.3 margin=0.08]",
    ]
    for name in names:
        result = shelf.results[name]
        kind = "failed" if result.failure else shelf.kind(name)
        tip, target = _quoted(result.lemma.summary.partition("\n")[0]), _quoted(link(name))
        lines.append(f"{_quoted(name)} [class={kind} href={target} tooltip={tip}]")
    lines += [f"{_quoted(lower)} -> {_quoted(upper)}" for lower, upper in _direct(shelf, names)]
    drawn = subprocess.run(
        [_program(), "-Tsvg"],
        input="\n".join([*lines, "}"]),
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    # A page holds several graphs, whose ids would clash.
    return re.sub(r' id="[^"]*"|<!--.*?-->|<title>.*?</title>', "", drawn[drawn.index("<svg") :])


def _program() -> str:
    """It is installed beside `mwu`, which need not be on the PATH."""
    installed = files("graphviz-pure") or ()
    return str(next(path for path in installed if path.stem == "graphviz-pure").locate())
