"""The worlds that are not maps, one short file each."""

from qlab.text.bundled import bundled

TEXTBOOK = (
    *("racing", "walk", "walk19", "testbed", "bias"),
    *("gambler", "blackjack", "river", "taxi"),
)


def builtin_world(name: str) -> str:
    """A world's file. Any other name gives the template."""
    return bundled(f"world/textbook/{name if name in TEXTBOOK else 'template'}.py")
