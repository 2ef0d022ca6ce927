"""Prepares the Python whose memory is copied, for other Pythons to start from.

It is sent no message, so the copy holds nothing of a user's.
"""

import gc
import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from qlab.analysis.jobs import MODULES
from qlab.lab import Lab
from qlab.lab.views.frames import Framer
from qlab.text.errors import LibrariesNeeded
from qlab.worker.base import LateLibraries

# What PyScript's own Python imports. It can itself be imported only in the page.
FOR_PYSCRIPT = ("base64", "html", "inspect")


def warm(late_modules: str, window: Any) -> None:
    """Imports all that the page and the workers need, and that needs no late library."""
    pyscript = sys.modules["pyscript"] = ModuleType("pyscript")
    vars(pyscript).update(window=window, document=window.document)
    import_module("qlab.page.app")
    del sys.modules["pyscript"]

    hook = LateLibraries(late_modules)
    sys.meta_path.append(hook)
    for name in ("qlab.worker.lab", "qlab.worker.jobs", *FOR_PYSCRIPT, *MODULES.values()):
        with suppress(LibrariesNeeded):
            import_module(name)
    with suppress(LibrariesNeeded):
        Framer().changes(Lab())  # this fills the caches that every first frame needs
    sys.meta_path.remove(hook)
    gc.collect()
