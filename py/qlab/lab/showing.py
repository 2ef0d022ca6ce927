"""The page hides most controls. A reply that names one asks the page to show it."""

from qlab.wire.messages import Effect
from qlab.wire.parts import checked_parts


def show(*parts: str) -> list[Effect]:
    names = " ".join(checked_parts(dict.fromkeys(parts)))
    return [Effect(kind="show", name=names, data="")] if parts else []
