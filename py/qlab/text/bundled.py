"""The text files that ship inside the package, which may be a folder or a zip."""

import pkgutil
from functools import cache


@cache
def bundled(path: str) -> str:
    """The file at a path such as `world/grid/maps/small.txt`."""
    return (pkgutil.get_data("qlab", path) or b"").decode().replace("\r\n", "\n")
