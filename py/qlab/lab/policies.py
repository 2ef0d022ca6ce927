"""The policies that /follow and /evaluate name."""

from dataclasses import dataclass, replace

from qlab.running.episode import Run
from qlab.running.following import Following
from qlab.world.policy import best_moves, packed_moves, unpacked_moves
from qlab.world.table import Table


@dataclass(frozen=True)
class Policies:
    followed: str = ""  # a name in POLICIES, once the user has chosen
    evaluated: str = "random"  # the one that the evaluated view shows
    greedy: str = ""  # packed: the last learner's best moves, while no learner is on the bench
    arrows: str = ""  # packed: the painted moves

    def named(self, name: str, run: Run | None = None) -> Following:
        """If a learner's run is given, it is the last learner."""
        if name == "greedy":
            return Following(name, self.after(run).greedy if run else self.greedy)
        return Following(name, self.arrows if name == "arrows" else "")

    def after(self, run: Run) -> "Policies":
        """With the greedy policy of this run, if it is a learner's. An untrained one has none."""
        if run.follows:
            return self
        if not run.steps:
            return replace(self, greedy="")
        return replace(self, greedy=packed_moves(run.world, map(best_moves, run.table())))

    def within(self, world: Table) -> "Policies":
        """Without the moves that were for other states or actions, and the choice of them."""
        packed = {"greedy": self.greedy, "arrows": self.arrows}
        lost = [name for name, text in packed.items() if text and not unpacked_moves(world, text)]
        return self.without(*lost)

    def without(self, *names: str) -> "Policies":
        return Policies(
            followed="" if self.followed in names else self.followed,
            evaluated="random" if self.evaluated in names else self.evaluated,
            greedy="" if "greedy" in names else self.greedy,
            arrows="" if "arrows" in names else self.arrows,
        )

    @property
    def command(self) -> str:
        """The command that makes the same choice in a new lab."""
        return " ".join(["/follow", *filter(None, self.named(self.followed or "own"))])
