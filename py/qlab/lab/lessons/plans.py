"""Works out, from a lesson's own commands and goals, the lab that each of its steps needs.

The commands that configure a lab are tried on a spare one. Training is only counted.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from qlab.course.goals import Condition, Value
from qlab.course.lessons import Step, commands_in, goal_of, is_reading, read_lesson, several
from qlab.lab.core import Lab
from qlab.lab.grammar import command_name, parse
from qlab.lab.lessons.facts import OWN, OWN_WORLD, configuration, edited, facts_of
from qlab.lab.shelf import STUBS
from qlab.running.loading import AGENTS, EXAMPLES, FAMILIES
from qlab.running.settings import MAIN, RULES, SETTINGS, find
from qlab.running.user_file import Role
from qlab.text.errors import LabError, LibrariesNeeded
from qlab.text.numbers import exact
from qlab.wire.messages import split_command
from qlab.world.textbook import TEXTBOOK

CONFIGURING = ("reset", "world", "map", "cell", "resize", "set", "agent", "follow", "arrow", *MAIN)
CONFIGURED = ("grid", "agent", "follow", *SETTINGS, *RULES)  # the facts that those commands set
TRAINING = {"episode": "episodes", "step": "steps", "explore": "steps", "move": "steps"}
EDITING = ("code", "apply", "new", "restore", "open", "check")
COUNTS = ("episodes", "steps", "goals", "traps", "backups")
RESULTS = ("outcome", "optimal", "path_steps", "start_value", "rms", "settled")
SHOWING = ("view", "solve", "iterate", "policy", "evaluate")  # these put the map on show
OF_THE_POLICY = frozenset(("follow", "arrows"))
# A lesson whose commands have none of these words does not care which policy is followed.
POLICY_WORDS = {"follow", "arrow", *FAMILIES["Predictors"], "policy-evaluation", *EXAMPLES, "my-td"}
OF_THE_MAP = ("walls", "shortest")
Allowed = dict[str, frozenset[Value]]  # a fact that is not listed can have any value


@dataclass(frozen=True)
class Needs:
    allowed: Allowed
    conditions: tuple[Condition, ...]  # on the map, and on the settings that the student chose
    training: tuple[Condition, ...]
    before_restart: Allowed  # if the step itself blanks the table, `training` holds until then
    comparison: str  # what followed the /compare that the step discusses
    originals: frozenset[tuple[Role, str]]  # the built-in agents and worlds that must not be edited
    hidden: bool  # the student is to find the map out by moving


@dataclass(frozen=True)
class Plan:
    needs: Needs
    resets: bool  # its set-up starts from nothing, so no earlier step matters
    solution: list[tuple[str, set[str]]]  # commands that do the step, and the facts that each sets
    choices: frozenset[str]  # the facts that this step lets the student choose
    chosen: frozenset[str]  # those, and the ones still chosen from earlier steps


def plan_of(lab: Lab, number: int) -> Plan:
    """For a step of the open lesson."""
    planner = _planner(lab.shelf.lesson_text(lab.shelf.course.lesson))
    while len(planner.plans) <= number:
        try:
            with lab.state.program.undisturbed():
                planner.add_step()
        except LibrariesNeeded:
            _planner.cache_clear()  # it is part of the way through a step
            raise
    return planner.plans[number]


def suggested(step: Step) -> list[str]:
    return several(step.get("command", []))


@lru_cache(maxsize=8)
def _planner(lesson: str) -> "LessonPlanner":
    return LessonPlanner(Lab(), read_lesson(lesson)["step"])


@dataclass
class LessonPlanner:
    """Follows a lesson step by step, and holds what is known of the student's lab so far."""

    spare: Lab
    steps: list[Step]
    plans: list[Plan] = field(default_factory=list)
    allowed: Allowed = field(default_factory=dict)
    conditions: list[Condition] = field(default_factory=list)
    counts: dict[str, float] = field(default_factory=dict)  # each is at least this
    results: list[Condition] = field(default_factory=list)
    comparison: str = ""
    chosen: set[str] = field(default_factory=set)

    def add_step(self) -> None:
        step = self.steps[len(self.plans)]
        set_up, goal = several(step.get("setup", [])), goal_of(step)
        for text in set_up:
            self._set_up(text)
        if step.get("free"):
            self._need_nothing()
        offered = commands_in(step["text"]) + (suggested(step) if is_reading(step) else [])
        asked = _asked_for(step)
        names = set(map(command_name, offered + asked))
        shown = [text for text in set_up if command_name(text) == "code"]
        if "check" in step or any(_edits(text) == "agent" for text in offered + asked + shown):
            self._allow_own_code(step.get("check", ""))
        if any(_edits(t) == "world" and command_name(t) != "code" for t in offered + asked):
            self._allow_own_world()
        for text in offered:
            self._offer(text)
        trained = (*COUNTS, *RESULTS, self._counted_by("iterate"))
        if any(map(self._counted_by, names)) or any(c.name in trained for c in goal):
            self.results = []

        choices = self._choices(step)
        entering, run = dict(self.allowed), self.spare.state.run
        solution = self._solve(step)
        changed = {
            n: entering[n] for n in entering if n in choices or entering[n] != self.allowed[n]
        }
        restarts = self.spare.state.run is not run or any(map(self._restarts, choices))
        discussed = "" if "compare" in names else self.comparison
        free = choices if self._has_policies else choices | OF_THE_POLICY
        needs = Needs(
            allowed={name: values for name, values in self.allowed.items() if name not in free},
            conditions=tuple(c for c in self.conditions if _owner(c.name) not in choices),
            training=() if restarts and not changed else self._training(),
            before_restart=changed if restarts else {},
            comparison=discussed,
            originals=self._originals([*asked, f"/compare {discussed}"]),
            hidden=self._hides(step, offered + asked),
        )
        if restarts:
            self._forget_training()
        self._leave(step, solution, choices)
        resets = "reset" in map(command_name, set_up)
        self.plans.append(Plan(needs, resets, solution, frozenset(choices), frozenset(self.chosen)))

    @cached_property
    def _has_policies(self) -> bool:
        texts = [
            text
            for step in self.steps
            for text in (*several(step.get("setup", [])), *suggested(step), *_asked_for(step))
        ]
        texts += [f"{c.name} {c.value}" for step in self.steps for c in goal_of(step)]
        return not POLICY_WORDS.isdisjoint(_words(texts))

    def _counted_by(self, command: str) -> str:
        """The count that a command adds to. With a learner, /iterate only shows something."""
        if self.spare.state.run.kind == "planner":
            return "sweeps" if command in ("iterate", "episode", "step") else ""
        return TRAINING.get(command, "")

    def _run(self, text: str) -> tuple[set[str], set[str]]:
        """The facts that a command sets for certain, and those whose value it changed."""
        name, before = command_name(text), configuration(self.spare)
        with suppress(LabError):
            if name in CONFIGURING and (name == "reset" or parse(text)[1]):
                data = self.spare.run_at_once(text).data
                state, after = self.spare.state, configuration(self.spare)
                named = {
                    "reset": after.keys() - {"seed"},
                    "world": {"grid", "map", *state.blueprint.rules, *state.from_map},
                    "agent": {"agent", *state.program.parameters},
                    "follow": {*OF_THE_POLICY},
                    "arrow": {*OF_THE_POLICY},
                }.get("world" if name == "map" else name, data.keys() & after.keys() - {"map"})
                return named, named | {n for n in after if after[n] != before.get(n)}
        return set(), set()

    def _fix(self, named: set[str], changed: set[str]) -> None:
        now = configuration(self.spare)
        for name in (named | (changed & self.allowed.keys())) & now.keys():
            self.allowed[name] = frozenset([now[name]])
        self.chosen -= named
        self.conditions = [c for c in self.conditions if _owner(c.name) not in changed]

    def _set_up(self, text: str) -> None:
        run = self.spare.state.run
        if command_name(text) == "reset":
            self.allowed, self.chosen, self.conditions = {}, set(), []
        self._fix(*self._run(text))
        if self.spare.state.run is not run:
            self._forget_training()
            self.comparison = ""
        self._count(text)

    def _need_nothing(self) -> None:
        self.allowed, self.conditions, self.comparison = {}, [], ""
        self._forget_training()

    def _count(self, text: str) -> None:
        if self._sweeps_again(text):
            self._forget_training()
        elif count := self._counted_by(command_name(text)):
            number = split_command(text)[1]
            self.counts[count] = self.counts.get(count, 0) + (
                int(number) if number.isdecimal() else 1
            )
            self.results = []

    def _sweeps_again(self, text: str) -> bool:
        is_iterate = command_name(text) == "iterate" and self._counted_by("iterate")
        return bool(is_iterate) and split_command(text)[1].strip() == "0"

    def _offer(self, text: str) -> None:
        """The student may or may not run this, so nothing is known of what it sets."""
        free = self._set_by(text)
        self._free(free)
        if any(map(self._restarts, free)) or self._sweeps_again(text):
            self._forget_training()

    def _set_by(self, text: str) -> set[str]:
        """The facts that a command could set, with any value."""
        name, rest, settable = command_name(text), split_command(text)[1], self.spare.state.settable
        if name == "set" and rest:
            with suppress(LabError):
                return {find(re.split(r"[\s=:]", rest)[0], settable).name}
        return {
            "reset": {*self.allowed, "grid", "map"},
            "world": {
                "grid",
                "map",
                *RULES,
                *MAIN.keys() - {"seed"},
                *self.spare.state.blueprint.rules,
            },
            "resize": {"grid", "map"},
            "cell": {"map"},
            "follow": {*OF_THE_POLICY},
            "arrow": {*OF_THE_POLICY},
            "agent": {"agent", "alpha"},
            "set": set(settable),
        }.get("world" if name == "map" else name, {name} & MAIN.keys())

    def _restarts(self, fact: str) -> bool:
        setting = self.spare.state.settable.get(fact)
        return setting.restarts if setting else fact != "map"

    def _allow_own_code(self, exercise: str) -> None:
        self._forget_training()  # applying code blanks the table
        if agents := self.allowed.get("agent"):
            own = {OWN, *(edited(name) for name in AGENTS if name in agents)}
            if exercise and not agents & {*STUBS}:
                own.add(f"my-{exercise}")
            self.allowed["agent"] = agents | own

    def _allow_own_world(self) -> None:
        self._forget_training()
        if self.allowed.get("grid") != frozenset([OWN_WORLD]):
            self._free(self._set_by("/world"))

    def _choices(self, step: Step) -> set[str]:
        """The facts that the step asks the student to change, and leaves the value to them."""
        found, facts = set(), facts_of(self.spare)
        if (
            "done" in step
            and not split_command(step["done"])[1]
            and command_name(step["done"]) != "reset"
        ):
            found |= self._set_by(step["done"])
        for condition in goal_of(step):
            fact = _owner(condition.name)
            if fact in ("grid", "agent", "follow"):
                is_open = condition.sign == "!=" or (fact, condition.value) == ("follow", "arrows")
                found |= self._set_by(f"/{fact}") if is_open else set()
            elif fact in (*SETTINGS, *RULES, "map") and not condition.holds(facts):
                found.add(fact)
        return found

    def _solve(self, step: Step) -> list[tuple[str, set[str]]]:
        """Every value that the lab has on the way is allowed."""
        texts = _asked_for(step)
        covered = {fact for text in texts for fact in self._set_by(text)}
        missing = [
            f"/{c.name} {c.value}"
            if isinstance(c.value, str)
            else f"/set {c.name} {exact(c.value)}"
            for c in goal_of(step)
            if c.name in CONFIGURED and c.name not in covered
            if c.sign in ("=", ">=", "<=") and not c.holds(facts_of(self.spare))
        ]
        solution = []
        for text in missing + texts:
            _, changed = self._run(text)
            now = configuration(self.spare)
            for name in changed & self.allowed.keys():
                self.allowed[name] |= {now[name]}
            is_bare = command_name(text) in CONFIGURING and not split_command(text)[1]
            if changed or not (text in missing or (is_bare and command_name(text) != "reset")):
                solution.append((text, changed))
        return solution

    def _leave(self, step: Step, solution: list[tuple[str, set[str]]], choices: set[str]) -> None:
        """Notes what is certain of a student who has completed the step."""
        self._free(choices)
        self.chosen |= choices
        done, goal, facts = step.get("done", ""), goal_of(step), facts_of(self.spare)
        argument = " ".join(split_command(done)[1].split())
        equal = {c.name for c in goal if c.name in CONFIGURED and c.sign == "=" and c.holds(facts)}
        certain = equal - self.allowed.keys()
        for text, changed in solution:
            if changed & equal or (
                command_name(text) == command_name(done) and not changed & choices
            ):
                certain |= changed
        self._fix(certain, certain)
        self._count(done)
        counts = (*COUNTS, self._counted_by("iterate"))
        for condition in goal:
            name, sign, value = condition
            if name in counts and sign in ("=", ">=", ">") and not isinstance(value, str):
                least = value // 1 + 1 if sign == ">" else value
                self.counts[name] = max(self.counts.get(name, 0), least)
            elif name in RESULTS:
                self.results.append(condition)
            elif _owner(name) in self.chosen:
                self.conditions.append(condition)
        self.comparison = argument if command_name(done) == "compare" else ""

    def _free(self, facts: set[str]) -> None:
        self.allowed = {name: values for name, values in self.allowed.items() if name not in facts}
        self.conditions = [c for c in self.conditions if _owner(c.name) not in facts]

    def _forget_training(self) -> None:
        self.counts, self.results = {}, []

    def _training(self) -> tuple[Condition, ...]:
        return *(Condition(name, ">=", least) for name, least in self.counts.items()), *self.results

    def _originals(self, texts: list[str]) -> frozenset[tuple[Role, str]]:
        worlds = [name for name in TEXTBOOK if name in self.allowed.get("grid", ())]
        found: set[tuple[Role, str]] = {("world", name) for name in worlds}
        if (agents := self.allowed.get("agent")) is not None:
            named = {*agents, *_words(text for text in texts if command_name(text) == "compare")}
            found |= {("agent", n) for n in AGENTS if n in named and edited(n) not in agents}
        return frozenset(found)

    def _hides(self, step: Step, texts: list[str]) -> bool:
        views = [
            parse(text)[1]
            for text in several(step.get("setup", []))
            if command_name(text) == "view"
        ]
        shows = {*SHOWING, "why"} & {*map(command_name, texts)}
        asks_for_a_view = any(condition.name in ("view", "sweeps") for condition in goal_of(step))
        return (
            views[-1:] == [["hidden"]]
            and not shows
            and not asks_for_a_view
            and not is_reading(step)
        )


def _asked_for(step: Step) -> list[str]:
    """The commands that do a step."""
    texts = [] if is_reading(step) else suggested(step)
    if "done" in step and command_name(step["done"]) not in map(command_name, texts):
        return [*texts, step["done"]]
    return texts


def _words(texts: Iterable[str]) -> list[str]:
    return re.findall(r"[\w-]+", " ".join(texts).lower())


def _edits(text: str) -> str:
    """Whose code a command lets the student change: the agent's, the world's or nobody's."""
    if command_name(text) not in EDITING:
        return ""
    return "world" if split_command(text)[1].lower().split()[:1] == ["world"] else "agent"


def _owner(fact: str) -> str:
    """The part of the configuration that a fact is about."""
    return "map" if fact in OF_THE_MAP else fact
