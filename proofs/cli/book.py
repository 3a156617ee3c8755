"""Write every derivation as an HTML book that needs no network. It opens from DIR/index.html."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from proofs.checking import prove
from proofs.cli import options
from proofs.cli.explain import report_unloadable
from proofs.cli.output import Status, print_json, printable
from proofs.study.derivation import Shelf


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it does not exist")
    options.add_json(parser)


def execute(arguments: Namespace) -> Status:
    from proofs.study.book import folder, pages  # so that --help works without the book extra

    shelf = Shelf(prove())
    if shelf.unloadable:
        return report_unloadable(shelf, arguments)
    folder.write(arguments.folder, lambda: pages.render(shelf))
    index, failed = arguments.folder / "index.html", shelf.failed
    if arguments.json:
        print_json({"index": str(index), "failed": failed})
    else:
        print(printable(f"Open {index}"))
        if failed:
            print(f"{len(failed)} checks failed, and are marked so: mwu prove says why.")
    return Status.FAILS if failed else Status.HOLDS
