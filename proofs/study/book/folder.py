"""Putting the book into a folder: all of it or none, and never over a file of someone else's."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from reference.errors import InputError

MANIFEST = ".mwu-book.json"  # the digest of each file as it was written


def write(folder: Path, make: Callable[[], Mapping[str, bytes]]) -> None:
    """`make` gives the files by name. It is called once the folder is known to be writable."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    with ExitStack() as undo:
        for missing in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
            if not missing.exists():  # as new/.. does by now
                missing.mkdir()
                undo.callback(missing.rmdir)
        if not os.access(folder, os.W_OK):
            raise InputError(f"{folder} cannot be written to")
        files = dict(make())
        earlier = _earlier_files(folder)
        for name in files:
            if os.path.lexists(folder / name) and name not in earlier:
                raise _foreign(folder / name)
        digests = {name: sha256(content).hexdigest() for name, content in files.items()}
        files[MANIFEST] = json.dumps({"files": digests}, indent=1).encode()
        with TemporaryDirectory(prefix=".mwu-book-", dir=folder) as staging:
            _exchange(folder, Path(staging), earlier, files)
        undo.pop_all()


def _foreign(path: Path) -> InputError:
    return InputError(
        f"{path} is not as mwu book wrote it, so nothing was changed: "
        "move it away, or choose another folder"
    )


def _earlier_files(folder: Path) -> set[str]:
    """Those of an earlier book that nobody has changed since."""
    manifest = folder / MANIFEST
    if not os.path.lexists(manifest):
        return set()
    try:
        digests = dict(json.loads(manifest.read_bytes())["files"])
    except (ValueError, KeyError, TypeError):
        raise _foreign(manifest) from None
    listed = (path for path in folder.iterdir() if path.name in digests)
    plain = (path for path in listed if path.is_file() and not path.is_symlink())
    same = {p.name for p in plain if sha256(p.read_bytes()).hexdigest() == digests[p.name]}
    return same | {MANIFEST}


def _exchange(folder: Path, staging: Path, earlier: set[str], files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (staging / name).write_bytes(content)
    moves = [(folder / name, staging / f"old-{name}") for name in earlier]
    moves += [(staging / name, folder / name) for name in files]
    with ExitStack() as undo:
        for source, target in moves:
            undo.callback(_move_back, source, target)
            source.rename(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not source.exists():
        target.rename(source)
