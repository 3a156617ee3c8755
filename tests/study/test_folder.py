from pathlib import Path

import pytest

from proofs.study.book import folder
from reference import InputError

FIRST, SECOND = {"index.html": b"1", "old.html": b"1"}, {"index.html": b"2", "new.html": b"2"}


def contents(path):
    return {each.name: each.read_bytes() for each in path.iterdir()}


def test_a_new_book_replaces_the_old_and_leaves_other_files(tmp_path):
    (tmp_path / "mine.txt").write_bytes(b"mine")
    folder.write(tmp_path, lambda: FIRST)
    folder.write(tmp_path, lambda: SECOND)
    left = contents(tmp_path)
    del left[folder.MANIFEST]
    assert left == SECOND | {"mine.txt": b"mine"}


@pytest.mark.parametrize("name", ["index.html", "new.html", folder.MANIFEST])
def test_a_file_that_was_edited_or_put_there_stops_it(tmp_path, name):
    folder.write(tmp_path, lambda: FIRST)
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} is not as mwu book wrote it"):
        folder.write(tmp_path, lambda: SECOND)
    assert contents(tmp_path) == before


def test_an_edited_page_that_is_no_longer_needed_stays(tmp_path):
    folder.write(tmp_path, lambda: FIRST)
    (tmp_path / "old.html").write_bytes(b"mine")
    folder.write(tmp_path, lambda: SECOND)
    assert contents(tmp_path)["old.html"] == b"mine"


def test_a_link_is_not_replaced_nor_a_file_taken_for_the_folder(tmp_path):
    (tmp_path / "index.html").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="is not as"):
        folder.write(tmp_path, lambda: FIRST)
    with pytest.raises(InputError, match="is not a folder"):
        folder.write(tmp_path / "index.html", lambda: FIRST)


def test_an_interrupted_build_leaves_no_folder(tmp_path):
    def make():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        folder.write(tmp_path / "a" / "b", make)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("moves", range(6))
def test_an_interruption_at_any_move_restores_the_old_book(tmp_path, monkeypatch, moves):
    folder.write(tmp_path, lambda: FIRST)
    before, rename, calls = contents(tmp_path), Path.rename, iter(range(99))

    def interrupted(source, target):
        if next(calls) == moves:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        folder.write(tmp_path, lambda: SECOND)
    assert contents(tmp_path) == before
