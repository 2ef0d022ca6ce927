"""One run of an experiment: one agent, one seed, from a blank table."""

from bisect import bisect
from typing import Any, TypedDict

from qlab.analysis.compare.judging import Answer, Judge, stages_of
from qlab.analysis.jobs import blueprint_in
from qlab.running.episode import Run, Watcher
from qlab.running.loading import Program
from qlab.running.starting import run_of
from qlab.running.user_file import Code
from qlab.wire.pulse import pulse
from qlab.world.policy import best_moves, packed_moves
from qlab.world.routes import greedy_path
from qlab.world.table import Outcome

CHUNK = 500  # steps between signs of life


class Trial(TypedDict):
    history: list[str]
    stage: int  # of a world that changes after some steps: the one in which the run ended
    first_optimal: int | None  # the episode after which the greedy policy first was
    optimal: bool  # at the end
    policy: str  # packed
    path: list[int]  # this and the next are empty in a world without routes
    outcome: str


def trial(
    seed: int,
    source: Code,
    world: dict[str, Any],
    settings: dict[str, float],
    episodes: int,
    answers: list[Answer],
) -> Trial:
    """The same numbers as `/seed` and `/episode` give in the lab. Each stage has an answer."""
    settings = settings | {"seed": seed}  # it can be past the largest that /seed takes
    start = blueprint_in(world).table(settings)  # first, as its file may use shared generators too
    run = run_of(Program(source, seed), start, settings)
    run.table()
    stages, watch = stages_of(run.world), checking(run)
    # Only the world as it ends up counts.
    settled = max((n for n in run.world.episode_changes if n <= episodes), default=1)
    stage, judge, first_optimal, done = 0, None, None, 0
    while done < episodes:
        until = episodes if first_optimal else max(done + 1, settled)
        left = [steps - run.steps for steps in stages[stage + 1 : stage + 2]]
        run.play(min([CHUNK, *left]), until, watch)
        pulse()
        done = len(run.history)
        if (now := bisect(stages, run.steps) - 1) != stage:
            stage, judge, first_optimal = now, None, None
        if run.length == 0 and done >= settled and not first_optimal:
            judge = judge or Judge(run.world, answers[stage])
            if judge.can_afford(run.steps) and judge.is_optimal(run.values):
                first_optimal = done
    table = run.table()
    assert judge
    optimal = judge.is_optimal(table.__getitem__)
    path = greedy_path(run.world, table.__getitem__, run.tries) if run.world.has_routes else None
    return Trial(
        history=list(run.history.blocks()),
        stage=stage,
        first_optimal=first_optimal or (episodes if optimal else None),
        optimal=optimal,
        policy=packed_moves(run.world, map(best_moves, table)),
        path=path.states if path else [],
        outcome=path.outcome if path else "",
    )


def checking(run: Run) -> Watcher | None:
    """A user's code is checked after each step, so that a bad value is named where it arises."""

    def watch(s: int, a: int, outcome: Outcome) -> bool:
        if not run.is_sound(s):
            run.check(s)
        pulse()
        return False

    return None if run.program.is_builtin else watch
