"""One run of an experiment: one agent, one seed, from a blank table."""

import sys
from collections.abc import Sequence
from typing import Any, TypedDict

from qlab.analysis.compare.judging import Answer, Judge, optimum_of, stages_of
from qlab.analysis.compare.recording import Recorder, Wanted
from qlab.analysis.jobs import blueprint_in
from qlab.running.episode import Run
from qlab.running.following import Following
from qlab.running.loading import Program
from qlab.running.mistakes import DivergedError
from qlab.running.renewing import renew_agent
from qlab.running.starting import run_of
from qlab.running.user_file import Code
from qlab.wire.pulse import pulse
from qlab.world.policy import best_moves, packed_moves
from qlab.world.routes import greedy_path
from qlab.world.table import Table

CHUNK = 500  # steps between reports that it is still running


class Greedy(TypedDict):
    """The greedy policy at the end of a run."""

    first_optimal: int | None  # the episode, step or sweep after which it first was optimal
    optimal: bool
    policy: str  # packed
    path: list[int]  # this and the next are empty in a world without routes
    outcome: str


class Trial(TypedDict):
    columns: dict[str, str]  # as a Recorder gives them
    stage: int  # of a world that changes: the one in which the run ended
    greedy: Greedy | None  # None if the agent follows a given policy, or has diverged
    diverged: str  # how it did, if it did
    largest: float | None  # the size of the largest exact value that its error was measured against


def trial(
    seed: int,
    source: Code,
    world: dict[str, Any],
    settings: dict[str, float],
    following: Sequence[str],
    wanted: Wanted,
    answers: list[Answer],
) -> Trial:
    """The same numbers as `/seed` and `/episode` give in the lab. Each stage has an answer."""
    settings = settings | {"seed": seed}  # it can be past the largest that /seed takes
    start = blueprint_in(world).table(settings)  # first, as its file may use shared generators too
    run = run_of(Program(source, seed), start, settings, Following(*following))
    renew_agent(run)
    player, greedy, diverged = Player(run, wanted, answers), None, ""
    try:
        greedy = player.play()
    except DivergedError as error:
        diverged = str(error)
    exact = run.against_exact()[1] if "rms" in wanted["measures"] else []
    return Trial(
        columns=player.recorder.columns(),
        stage=player.stage,
        greedy=greedy,
        diverged=diverged,
        largest=max(map(abs, exact), default=None),
    )


class Player:
    """Plays a run to its end, and tests its greedy policy after each episode."""

    def __init__(self, run: Run, wanted: Wanted, answers: list[Answer]) -> None:
        self.run, self.answers = run, answers
        self.length, self.unit = wanted["length"], wanted["unit"]
        self.stage, self.first_optimal = 0, 0
        self._judge: Judge | None = None
        self.recorder = Recorder(run, wanted, self._best_moves)

    def play(self) -> Greedy | None:
        self.run.table()
        try:
            self._play_all()
        except (IndexError, ValueError, OverflowError):
            if self.run.program.is_builtin:  # it is not watched, so a NaN may be the cause
                self.run.table()
            raise
        table = self.run.table()
        return None if self.run.follows else self._greedy(table)

    def _play_all(self) -> None:
        run, length, is_by_step = self.run, self.length, self.unit == "step"
        watch, must_pause = self.recorder.watch, self.recorder.must_pause
        # Stages begin on one clock, and the run's length is on the other.
        begins = [counts[not is_by_step] for counts in stages_of(run.world, self.unit, length)]
        changes = run.world.step_changes if is_by_step else run.world.episode_changes
        # Only the world as it ends up counts. A planner's never changes.
        settled = 1 if self.unit == "sweep" else max([1, *(n for n in changes if n <= length)])
        begins.append(sys.maxsize)
        done = episodes = other = 0
        is_judged, change = not run.follows, begins[1]
        while done < length:
            # An episode takes a step or more, so neither clock passes a change or the end.
            steps = min(CHUNK, change - other, length - done if is_by_step else CHUNK)
            pause = self._needs_judging if is_judged else None
            run.play(steps, episodes + 1 if must_pause else length, watch, pause)
            pulse()
            if must_pause and run.history.played > episodes:
                self.recorder.note_error()
            episodes = run.history.played
            done, other = (run.steps, episodes) if is_by_step else (episodes, run.steps)
            if other >= change:
                self.stage, self.first_optimal, self._judge = self.stage + 1, 0, None
                is_judged, change = not run.follows, begins[self.stage + 1]
            if is_judged and run.length == 0 and done >= settled:
                judge = self._judge or self.judge
                if judge.can_afford(run.steps) and judge.is_optimal(run.values):
                    self.first_optimal, is_judged = done, False

    def _needs_judging(self) -> bool:
        return self._judge is None or self._judge.has_no_proof(self.run.values)

    @property
    def judge(self) -> Judge:
        self._judge = self._judge or Judge(self.run.world, self.answers[self.stage])
        return self._judge

    def _greedy(self, table: list[list[float]]) -> Greedy:
        run, optimal = self.run, self.judge.is_optimal(table.__getitem__)
        path = (
            greedy_path(run.world, table.__getitem__, run.trusted(table))
            if run.world.has_routes
            else None
        )
        return Greedy(
            first_optimal=self.first_optimal or (self.length if optimal else None),
            optimal=optimal,
            policy=packed_moves(run.world, map(best_moves, table)),
            path=path.states if path else [],
            outcome=path.outcome if path else "",
        )

    def _best_moves(self, world: Table) -> list[list[int]]:
        """The answers are only for the forms in which a run can end."""
        if not (world.episode_changes or world.step_changes):
            return optimum_of(world, self.answers[0]).moves
        from qlab.world.exact.solver import solve

        return solve(world, self.run.settings["gamma"]).optimum.moves
