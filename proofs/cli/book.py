"""Write every derivation as an HTML book that needs no network. It opens from DIR/index.html."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from proofs.cli import options
from proofs.cli.explain import checked, report_obstacles
from proofs.cli.output import Status, print_json, print_lines
from reference.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it does not exist")
    parser.add_argument("files", nargs="*", metavar="FILE.py", help="add your own lemmas")
    options.add_json(parser)


def execute(arguments: Namespace) -> Status:
    from proofs.study.book import folder, pages  # so that --help works without the book extra

    if arguments.folder.suffix == ".py" or any(
        not each.endswith(".py") for each in arguments.files
    ):
        raise InputError("give one folder, and then any lemma files: mwu book DIR FILE.py…")
    shelf = checked(arguments.files)
    if shelf.report.obstacles:
        return report_obstacles(shelf, arguments)
    folder.write(arguments.folder, lambda: pages.render(shelf))
    index, failed = arguments.folder / "index.html", shelf.failed
    if arguments.json:
        print_json({"index": str(index), "failed": failed})
    else:
        print_lines([f"Open {index}"])
        if failed:
            print(f"{len(failed)} checks failed, and are marked so: mwu prove says why.")
    return Status.FAILS if failed else Status.HOLDS
