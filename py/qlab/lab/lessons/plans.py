"""Works out, from a lesson's own commands and goals, the lab that each of its steps needs.

The commands that configure a lab are tried on a `SpareLab`. Training is only counted.
"""

from dataclasses import dataclass, field
from functools import lru_cache

from qlab.course.goals import Condition
from qlab.course.lessons import (
    Step,
    free_in,
    goal_of,
    is_reading,
    several,
)
from qlab.course.markup import commands_in
from qlab.lab.core import Lab
from qlab.lab.grammar import command_name
from qlab.lab.lessons.facts import OWN, OWN_WORLD, configuration, edited, facts_of
from qlab.lab.lessons.needs import Allowed, Needs, Plan
from qlab.lab.lessons.spare import CONFIGURING, OF_THE_POLICY, SpareLab
from qlab.lab.lessons.step_commands import (
    asked_for,
    code_edited_by,
    has_policies,
    hides_the_map,
    suggested,
    words_in,
)
from qlab.lab.lessons.variations import own_steps
from qlab.lab.shelf import STUBS
from qlab.running.loading import AGENTS
from qlab.running.settings import RULES, SETTINGS
from qlab.running.user_file import Role
from qlab.text.errors import LibrariesNeeded
from qlab.text.numbers import exact
from qlab.wire.messages import split_command
from qlab.world.textbook import TEXTBOOK

CONFIGURED = ("grid", "agent", "follow", *SETTINGS, *RULES)  # what CONFIGURING sets
COUNTS = ("episodes", "steps", "goals", "traps", "backups")
RESULTS = ("outcome", "optimal", "path_steps", "start_value", "rms", "settled")
OF_THE_MAP = ("walls", "shortest")


def plan_of(lab: Lab, number: int) -> Plan:
    """For a step of the open lesson."""
    planner = _planner(lab.shelf.lesson_text(lab.shelf.course.lesson), lab.shelf.course.id)
    while len(planner.plans) <= number:
        try:
            with lab.state.program.undisturbed():
                planner.add_step()
        except LibrariesNeeded:
            _planner.cache_clear()  # it is part of the way through a step
            raise
    return planner.plans[number]


@lru_cache(maxsize=8)
def _planner(lesson: str, id: str) -> "LessonPlanner":
    return LessonPlanner(SpareLab(), own_steps(lesson, id))


@dataclass
class LessonPlanner:
    """Follows a lesson step by step, and holds what is known of the student's lab so far."""

    spare: SpareLab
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
        if step.get("any_lab"):
            self._need_nothing()
        offered = commands_in(step["text"]) + (suggested(step) if is_reading(step) else [])
        asked = asked_for(step)
        names = set(map(command_name, offered + asked))
        shown = [text for text in set_up if command_name(text) == "code"]
        if step.keys() & {"check", "stub"} or any(
            code_edited_by(text) == "agent" for text in offered + asked + shown
        ):
            self._allow_own_code(step.get("check", ""))
        if "stub" in step or any(
            code_edited_by(t) == "world" and command_name(t) != "code" for t in offered + asked
        ):
            self._allow_own_world()
        for text in offered:
            self._offer(text)
        trained = (*COUNTS, *RESULTS, self.spare.counted_by("iterate"))
        if any(map(self.spare.counted_by, names)) or any(c.name in trained for c in goal):
            self.results = []

        choices = self._choices(step)
        entering, run = dict(self.allowed), self.spare.lab.state.run
        solution = self._solve(step)
        changed = {
            n: entering[n] for n in entering if n in choices or entering[n] != self.allowed[n]
        }
        restarts = self.spare.lab.state.run is not run or any(map(self.spare.restarts, choices))
        discussed = "" if "compare" in names else self.comparison
        free = choices if has_policies(self.steps) else choices | OF_THE_POLICY
        needs = Needs(
            allowed={name: values for name, values in self.allowed.items() if name not in free},
            conditions=tuple(c for c in self.conditions if _owner(c.name) not in choices),
            training=() if restarts and not changed else self._training(),
            before_restart=changed if restarts else {},
            comparison=discussed,
            originals=self._originals([*asked, f"/compare {discussed}"]),
            hidden=hides_the_map(step, offered + asked),
        )
        if restarts:
            self._forget_training()
        self._leave(step, solution, choices)
        resets = "reset" in map(command_name, set_up)
        self.plans.append(Plan(needs, resets, solution, frozenset(choices), frozenset(self.chosen)))

    def _fix(self, named: set[str], changed: set[str]) -> None:
        now = configuration(self.spare.lab)
        for name in (named | (changed & self.allowed.keys())) & now.keys():
            self.allowed[name] = frozenset([now[name]])
        self.chosen -= named
        self.conditions = [c for c in self.conditions if _owner(c.name) not in changed]

    def _set_up(self, text: str) -> None:
        run = self.spare.lab.state.run
        if command_name(text) == "reset":
            self.allowed, self.chosen, self.conditions = {}, set(), []
        self._fix(*self.spare.run(text))
        if self.spare.lab.state.run is not run:
            self._forget_training()
            self.comparison = ""
        self._count(text)

    def _need_nothing(self) -> None:
        self.allowed, self.conditions, self.comparison = {}, [], ""
        self._forget_training()

    def _count(self, text: str) -> None:
        if self.spare.sweeps_again(text):
            self._forget_training()
        elif count := self.spare.counted_by(command_name(text)):
            number = split_command(text)[1]
            self.counts[count] = self.counts.get(count, 0) + (
                int(number) if number.isdecimal() else 1
            )
            self.results = []

    def _offer(self, text: str) -> None:
        """The student may or may not run this, so nothing is known of what it sets."""
        free = self._set_by(text)
        self._free(free)
        if any(map(self.spare.restarts, free)) or self.spare.sweeps_again(text):
            self._forget_training()

    def _set_by(self, text: str) -> set[str]:
        """/reset also sets every fact that the lesson has fixed."""
        facts = self.spare.set_by(text)
        return facts | self.allowed.keys() if command_name(text) == "reset" else facts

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
        found, facts = set(free_in(step)), facts_of(self.spare.lab)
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
        texts = asked_for(step)
        covered = {fact for text in texts for fact in self._set_by(text)}
        missing = [
            f"/{c.name} {c.value}"
            if isinstance(c.value, str)
            else f"/set {c.name} {exact(c.value)}"
            for c in goal_of(step)
            if c.name in CONFIGURED and c.name not in covered
            if c.sign in ("=", ">=", "<=") and not c.holds(facts_of(self.spare.lab))
        ]
        solution = []
        for text in missing + texts:
            _, changed = self.spare.run(text)
            now = configuration(self.spare.lab)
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
        done, goal, facts = step.get("done", ""), goal_of(step), facts_of(self.spare.lab)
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
        counts = (*COUNTS, self.spare.counted_by("iterate"))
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
            named = {*agents, *words_in(text for text in texts if command_name(text) == "compare")}
            found |= {("agent", n) for n in AGENTS if n in named and edited(n) not in agents}
        return frozenset(found)


def _owner(fact: str) -> str:
    """The part of the configuration that a fact is about."""
    return "map" if fact in OF_THE_MAP else fact
