"""What /policy says: the path of the best moves, or a list of them, and what they are worth."""

from qlab.lab.grammar import Reply
from qlab.lab.state import State
from qlab.lab.views.data import by_state
from qlab.lab.views.reading import path_of, share
from qlab.running.following import POLICIES
from qlab.running.mistakes import QTable
from qlab.text.errors import some_of
from qlab.text.numbers import counted, finite, short
from qlab.world.policy import Policy, best_moves
from qlab.world.routes import Path, shortest
from qlab.world.table import Table

LISTED_STATES, FOLDED_STATES = 8, 1000
TITLES = {  # by whether it has Q values: of the whole list, and of its beginning
    True: (
        "The best action in each state",
        f"The best actions in the first {FOLDED_STATES:,} states",
    ),
    False: (
        "The likeliest action in each state",
        f"The likeliest actions in the first {FOLDED_STATES:,} states",
    ),
}


def traced_path(state: State) -> Reply:
    run, world, table = state.run, state.run.world, state.table()
    path, blank = path_of(run, table)
    if blank and run.has_v:  # past a state where all moves tie, it has no way of its own
        length = path.states.index(blank[0])
        path = Path("unknown", path.steps[:length], path.states[: length + 1])
    names = [world.name(s) for s in path.states]
    data: dict[str, object] = {"outcome": path.outcome, "steps": len(path.steps), "path": names}
    lines = [_path_in_words(world, path, run.has_q)]
    if not run.has_q:
        value, sentence = _value_of_chances(state, table)
        data["start_value"] = finite(value)
        lines.append(sentence)
    elif world.slip:
        from qlab.world.exact.solver import ending_chances

        goal, trap = ending_chances(world, lambda s: best_moves(table[s]), world.cap)
        data |= {"chance": goal, "trap_chance": trap}
        odds = (
            f"With the wind, this policy reaches the goal within {counted(world.cap, 'step')} "
            f"{goal:.1%} of the time, and a trap {trap:.1%} of the time."
        )
        if path.outcome == "loop" and goal >= 0.5:
            lines = [odds, "It counts on slips to carry it on, so its slip-free path is a loop."]
        else:
            lines.append(odds)
    lines += beyond_the_cap(world, path)
    tied = [s for s in dict.fromkeys(path.states[:-1]) if len(best_moves(table[s])) > 1]
    if blank and not run.has_v:
        where = some_of([*map(world.name, blank)])
        lines.append(f"The agent has learned nothing yet at {where}: all moves tie there.")
    elif tied:
        where = some_of([*map(world.name, tied)])
        lines.append(
            f"Other moves are just as likely at {where}."
            if not run.has_q
            else f"Other moves tie for best at {where}."
            if run.kind == "planner"
            else f"Other moves tie for best at {where}, and the agent may pick those instead."
        )
    return Reply("\n".join(lines), data, "The path, cell by cell", " → ".join(names), draws=True)


def listed_actions(state: State) -> Reply:
    from qlab.world.exact.solver import policy_value

    run, world, table = state.run, state.run.world, state.table()
    best = {s: best_moves(table[s]) for s in world.states}
    if run.has_q:
        value = policy_value(world, run.settings["gamma"], best.__getitem__)
        lines = [f"From the start, the exact value of the greedy policy is {short(value)}."]
        if ties := sum(len(moves) > 1 for moves in best.values()):
            lines.append(f"In {counted(ties, 'state')}, it picks among tied actions at random.")
    else:
        value, sentence = _value_of_chances(state, table)
        lines = [sentence]

    def line(s: int) -> str:
        text = f"{world.name(s)}: {some_of([world.action_name(s, a) for a in best[s]])}"
        if run.has_q:
            return f"{text} (a tie)" if best[s][1:] else text
        chance = share(max(table[s]))
        return f"{text} (chance {chance} each)" if best[s][1:] else f"{text} (chance {chance})"

    listing = [*map(line, world.states[:FOLDED_STATES])]
    policy = by_state(world, lambda s: [world.actions[s][a] for a in best.get(s, ())])
    data = {"policy": policy, "start_value": finite(value)}
    if len(best) <= LISTED_STATES:
        return Reply("\n".join(lines + listing), data, draws=True)
    title = TITLES[run.has_q][len(best) > FOLDED_STATES]
    return Reply("\n".join(lines), data, title, "\n".join(listing), draws=True, folds=True)


def beyond_the_cap(world: Table, path: Path) -> list[str]:
    """A warning, if an episode is over before the path is."""
    if path.outcome == "loop" or len(path.steps) <= world.cap:
        return []
    return [
        f"The cap ends an episode after {counted(world.cap, 'step')}, before the end of this "
        f"path of {len(path.steps):,}. /set cap raises it."
    ]


def _value_of_chances(state: State, table: QTable) -> tuple[float, str]:
    """From the start. Every action counts, and not only the likeliest."""
    from qlab.world.exact.solver import policy_values

    run = state.run
    if run.follows:
        values, name = run.exact, POLICIES[state.followed]
    else:
        values = policy_values(run.world, run.settings["gamma"], Policy([*map(tuple, table)]))
        name = "the agent's policy, which draws each action by its chance,"
    value = run.world.from_start(values.__getitem__)
    return value, f"From the start, the exact value of {name} is {short(value)}."


def _path_in_words(world: Table, path: Path, is_greedy: bool) -> str:
    steps, best = len(path.steps), shortest(world)
    end = world.name(path.states[-1])
    name = "greedy path" if is_greedy else "path of the likeliest moves"
    lead = f"Without slips, the {name}" if world.slip else f"The {name}"
    if path.outcome == "unknown":
        reason = "all moves tie" if is_greedy else "all moves are equally likely"
        return f"{lead} stops at {end}, where {reason}."
    if path.outcome == "loop":
        return f"{lead} loops: after {counted(steps, 'step')} it is back at {end}."
    if path.outcome == "trap":
        return f"{lead} ends in the trap at {end} after {counted(steps, 'step')}."
    against = ", the shortest there is" if steps == best else f"; the shortest route is {best}"
    return f"{lead} reaches the goal in {counted(steps, 'step')}{against}."
