"""Lists a folder's files for the lab, which knows no file system."""

import os
from collections.abc import Iterator
from pathlib import Path


def list_folder(name: str) -> Iterator[tuple[str, int, str]] | None:
    """None if it is not a folder."""
    root = os.path.expanduser(name)  # noqa: PTH111 (unlike Path's, it accepts any name)
    return _walk(Path(root)) if os.path.isdir(root) else None  # noqa: PTH112


def _walk(root: Path) -> Iterator[tuple[str, int, str]]:
    """A pipe is given as an empty file, because reading it might never end."""
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name != ".git")
        for name in [*folders, *sorted(files)]:
            path = Path(folder, name)
            inside = path.relative_to(root).as_posix()
            if name in folders:
                yield f"{inside}/", 0, ""
            elif os.path.isfile(path):  # noqa: PTH113
                yield inside, path.stat().st_size, str(path)
            else:
                yield inside, 0, os.devnull
