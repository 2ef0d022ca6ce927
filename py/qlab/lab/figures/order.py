"""What was asked of /figure, and the commands that this comes to."""

import re
from dataclasses import dataclass

from qlab.analysis.compare.design import RUNS
from qlab.course.figures import PanelRecipe, Recipe, find, full_name, recipe_of
from qlab.running.settings import SETTINGS
from qlab.text.errors import LabError, clipped

USUAL_SEED = int(SETTINGS["seed"].default)


@dataclass(frozen=True)
class Order:
    name: str
    runs: int  # 0 if the figure is not a mean over runs
    seed: int
    wants_setup: bool = False

    @property
    def recipe(self) -> Recipe:
        return recipe_of(self.name)

    @property
    def setup(self) -> list[str]:
        seed = [] if self.seed == USUAL_SEED else [f"/seed {self.seed}"]
        return ["/reset", *self.recipe["setup"], *seed]

    def commands_of(self, panel: PanelRecipe) -> list[str]:
        staged = [line for stage in panel.get("stage", []) for line in stage["commands"]]
        lines = [*panel.get("commands", []), *staged]
        return [line.replace("{runs}", str(self.runs)) for line in lines]

    @property
    def commands(self) -> list[str]:
        """Typed in any lab with the built-in files, they give the figure's numbers."""
        panels = self.recipe["panel"]
        return [*self.setup, *(line for panel in panels for line in self.commands_of(panel))]


def read_order(typed: str) -> Order:
    text, wants_setup = re.subn(r"\bset[ -]?up\b", " ", typed.lower())
    option = re.compile(r"\b(runs?|seeds?)\s*[=: ]\s*(\S*)|([^\s=]+)\s*=\s*\S*")
    name, given = find(option.sub(" ", text).strip(" ,;")), {}
    for word, value, unknown in option.findall(text):
        if unknown:
            raise LabError(
                f'/figure takes runs=N and seed=N, not "{clipped(unknown)}". '
                f"To change anything else, start from /figure {name} setup."
            )
        key, limits = ("runs", RUNS) if word.startswith("run") else ("seed", SETTINGS["seed"].range)
        given[key] = int(limits.read(value.rstrip(",;"), key))
    usual = recipe_of(name).get("runs", 0)
    if "runs" in given and not usual:
        raise LabError(f"{full_name(name)} is not a mean over runs, so leave out runs=.")
    return Order(name, given.get("runs", usual), given.get("seed", USUAL_SEED), bool(wants_setup))
