"""What /episode says about the episodes that it has played."""

from qlab.lab.grammar import Reply
from qlab.lab.views.curve import RECENT
from qlab.running.episode import Run
from qlab.running.history import TIME_OUT
from qlab.text.numbers import counted, short
from qlab.world.routes import shortest


def tally(run: Run, played: int) -> Reply:
    history, goal_letters, best = run.history, run.world.goals, shortest(run.world)
    start = history.kept - played
    goals, late = history.count(goal_letters, start), history.count(TIME_OUT, start)
    traps = played - goals - late
    data = {"episodes": played, "goals": goals, "traps": traps, "timeouts": late, "shortest": best}
    if run.follows:
        return Reply(_accuracy(run, played, late), data | {"rms": run.rms()}, draws=True)
    if not run.world.is_a_race:
        return Reply(_earnings(run, played, late), data, draws=True)
    text = (
        f"{counted(played, 'episode')}: {counted(goals, 'goal')}, {counted(traps, 'trap')}, "
        f"{counted(late, 'time-out')}."
    )
    if recent := min(RECENT, played):
        # An episode that ends in a trap can be short too, so only those that reach a goal count.
        pairs = zip(history.lengths[-recent:], history.endings[-recent:], strict=True)
        lengths = [length for length, ending in pairs if chr(ending) in goal_letters]
        text += f"\n{_recent_lengths(recent, lengths, history.lengths[-1])}"
        if best:
            text += f" The shortest route is {counted(best, 'step')}."
        else:
            text += " No route leads to a goal."
    return Reply(text, data, draws=True)


def _recent_lengths(recent: int, lengths: list[int], last: int) -> str:
    """`lengths` are those of the recent episodes that reached a goal."""
    if recent == 1:
        return f"It took {counted(last, 'step')}."
    if not lengths:
        return f"None of the last {recent} reached the goal."
    mean = sum(lengths) / len(lengths)
    if len(lengths) == recent:
        return f"The last {recent} took {mean:.1f} steps on average."
    return (
        f"Of the last {recent}, the {len(lengths)} that reached the goal took {mean:.1f} steps on "
        "average."
    )


def _count(run: Run, played: int, late: int) -> str:
    if late and run.world.can_end:
        return f"{counted(played, 'episode')}, with {counted(late, 'time-out')}."
    return f"{counted(played, 'episode')}."


def _accuracy(run: Run, played: int, late: int) -> str:
    """For a predictor, whose policy never gets better."""
    exact = run.world.from_start(run.exact.__getitem__)
    lines = [
        _count(run, played, late),
        f"V(start) is {short(run.start_value())}, and the exact value is {short(exact)}.",
    ]
    if states := len(run.against_exact()[1]):
        lines.append(f"The RMS error over {counted(states, 'state')} is {short(run.rms(), 3)}.")
    return "\n".join(lines)


def _earnings(run: Run, played: int, late: int) -> str:
    """For a world with no goal to reach."""
    history, lines = run.history, [_count(run, played, late)]
    if recent := min(played, max(RECENT, played // 10)):
        total = short(sum(history.returns[-recent:]) / recent, 3)
        length = sum(history.lengths[-recent:]) / recent
        lines.append(
            f"The last {recent:,} earned {total} in {length:.1f} steps, on average."
            if recent > 1
            else f"It earned {total} in {counted(int(length), 'step')}."
        )
    return "\n".join(lines)
