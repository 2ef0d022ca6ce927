"""A world as it is chosen, set and stored: a map, or a file of Python. Either makes a table."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from random import Random
from typing import Any, Protocol, Self

from qlab.running.loading import ON_THE_AGENT
from qlab.running.mistakes import reporting_mistakes
from qlab.running.review import review_instance, review_world
from qlab.running.settings import RULES, SETTINGS, Setting, parameters_of
from qlab.running.user_file import Code, OtherRoleError, UserFile
from qlab.text.errors import CodeError, LabError, LabFaultError, WorldError, clipped
from qlab.world.base import World
from qlab.world.grid.builtin import GRIDS, builtin_map
from qlab.world.grid.map import Map
from qlab.world.grid.reading import MAX_TITLE, read_map
from qlab.world.grid.rules import GridTable
from qlab.world.table import Table
from qlab.world.textbook import TEXTBOOK, builtin_world

WORLDS = (*GRIDS, *TEXTBOOK)


class Blueprint(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def settings(self) -> dict[str, float]:
        """The lab's settings that this world sets while it is in use."""

    @property
    def rules(self) -> dict[str, Setting]:
        """Its own settings: the cap, and a map's rewards or a file's parameters."""

    @property
    def values(self) -> dict[str, float]:
        """The value of each of its rules."""

    @property
    def has_wind(self) -> bool:
        """The lab's `slip` setting applies to it."""

    @property
    def stored(self) -> dict[str, Any]:
        """What `from_stored` makes it again from. It is JSON, unless a class was given."""

    def with_values(self, values: Mapping[str, float]) -> Self: ...

    def table(self, settings: Mapping[str, float]) -> Table:
        """Of the lab's settings, only `slip` and `seed` matter."""


@dataclass(frozen=True)
class MapWorld:
    map: Map
    has_wind = True

    @property
    def title(self) -> str:
        return self.map.title

    @property
    def settings(self) -> dict[str, float]:
        return self.map.settings

    @property
    def rules(self) -> dict[str, Setting]:
        return RULES

    @property
    def values(self) -> dict[str, float]:
        return {name: getattr(self.map, name) for name in RULES}

    @property
    def stored(self) -> dict[str, Any]:
        return {"map": self.map.text}

    @property
    def layout(self) -> str:
        """The cells and what they do."""
        return replace(self.map, title="", **{name: getattr(Map, name) for name in RULES}).text

    def with_values(self, values: Mapping[str, float]) -> Self:
        changes: dict[str, Any] = dict(values)
        return replace(self, map=replace(self.map, **changes))

    def table(self, settings: Mapping[str, float]) -> GridTable:
        return _grid_table(self.map, settings["slip"])


@dataclass(frozen=True)
class CodedWorld:
    """Making one runs no code. Asking it anything but `stored` does."""

    source: Code
    chosen: dict[str, float] = field(default_factory=dict)  # the rules that the user has set
    has_wind = False

    @property
    def title(self) -> str:
        return _declared(self.source).title

    @property
    def settings(self) -> dict[str, float]:
        return _declared(self.source).settings

    @property
    def rules(self) -> dict[str, Setting]:
        return _declared(self.source).rules

    @property
    def values(self) -> dict[str, float]:
        return {name: rule.fitting(self.chosen.get(name)) for name, rule in self.rules.items()}

    @property
    def stored(self) -> dict[str, Any]:
        return {"source": self.source, "chosen": self.chosen}

    @property
    def layout(self) -> str:
        return str(self.source)

    def with_values(self, values: Mapping[str, float]) -> Self:
        return replace(self, chosen=self.chosen | dict(values))

    def table(self, settings: Mapping[str, float]) -> Table:
        values = tuple(self.values.items())
        usual = _walked(self.source, values, 1)
        return _walked(self.source, values, int(settings["seed"])) if usual.is_drawn else usual


def own_names(blueprint: Blueprint) -> set[str]:
    """Those of its parameters that an agent may have used too."""
    return blueprint.rules.keys() - RULES.keys() - SETTINGS.keys()


def builtin(name: str) -> MapWorld | CodedWorld:
    return MapWorld(builtin_map(name)) if name in GRIDS else CodedWorld(builtin_world(name))


def is_built_in(name: str, blueprint: MapWorld | CodedWorld) -> bool:
    """It is the built-in world of that name, apart from the values of its rules."""
    return name in WORLDS and blueprint.layout == builtin(name).layout


def from_stored(stored: Mapping[str, Any]) -> MapWorld | CodedWorld:
    if "map" in stored:
        return MapWorld(_read_map(stored["map"]))
    return CodedWorld(stored["source"], stored["chosen"])


@dataclass(frozen=True)
class Declared:
    """What a world's class declares."""

    title: str
    settings: dict[str, float]
    rules: dict[str, Setting]


_read_map = lru_cache(maxsize=4)(read_map)
_grid_table = lru_cache(maxsize=4)(GridTable)


@lru_cache(maxsize=32)
def _declared(source: Code) -> Declared:
    with _in_the_world():
        file = UserFile("world", source, 1)
        cls = file.main_class
        review_world(cls)
        rules = {name: replace(s, restarts=True) for name, s in parameters_of(file).items()}
        given = [name for name in ON_THE_AGENT if hasattr(cls, name)]
        settings = {name: SETTINGS[name].range.check(getattr(cls, name), name) for name in given}
        cap = replace(RULES["cap"], default=RULES["cap"].range.check(cls.cap, "cap"))
        title = clipped(str(cls.__doc__ or "").strip().partition("\n")[0], MAX_TITLE)
        return Declared(title.removesuffix("."), settings, rules | {"cap": cap})


@lru_cache(maxsize=4)
def _walked(source: Code, values: tuple[tuple[str, float], ...], seed: int) -> Table:
    """The file runs again, so that nothing remains from another seed or another value."""
    from qlab.world.table_builder import table_of_world  # late, because the lab starts on a map

    with _in_the_world():
        file, rng = UserFile("world", source, seed), Random(f"drawn{seed}")

        def draws() -> object:
            return rng.getstate(), repr(file.generator_states())

        unused = draws()
        world = new_world(file, rng, dict(values))
        review_instance(world)
        table = table_of_world(world, int(dict(values)["cap"]), draws)
        # A file can draw from a shared generator as it loads. A class that was given has loaded.
        table.is_drawn = bool(file.source and file.generators) or draws() != unused
        return table


def new_world(file: UserFile, rng: Random, values: Mapping[str, float]) -> World:
    def make() -> World:
        world: World = file.main_class.__new__(file.main_class)
        world.rng = rng
        file.main_class.__init__(world)
        return world

    return file.instance(make, values)


@contextmanager
def _in_the_world() -> Iterator[None]:
    """Whatever goes wrong is a mistake in the world's file."""
    try:
        with reporting_mistakes():
            yield
    except (WorldError, LabFaultError, OtherRoleError):
        raise
    except CodeError as error:
        raise WorldError(str(error), error.line, fatal=error.fatal) from error.__cause__
    except LabError as error:
        raise WorldError(str(error)) from None
