"""The policy that a predictor follows, or that a planner evaluates."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from numbers import Integral
from typing import Any, NamedTuple

from qlab.agents.state_learner import Follower
from qlab.text.errors import CodeError, LabError, clipped, some_of
from qlab.text.names import position_of
from qlab.wire.pulse import pulse
from qlab.world import faults
from qlab.world.policy import Policy, unpacked_moves
from qlab.world.table import Table

POLICIES = {
    "random": "the random policy",
    "optimal": "the optimal policy",
    "greedy": "the last learner's greedy policy",
    "arrows": "the painted arrows",
    "own": "the policy in its file",
}


class Following(NamedTuple):
    """What /follow chose."""

    name: str = ""  # with none, a file that has a policy follows that, and any other the random one
    moves: str = ""  # packed, for `greedy` and `arrows`


USUAL = Following()


@lru_cache(maxsize=4)
def given_policy(world: Table, gamma: float, following: Following) -> Policy:
    """Any but a file's own. Where it allows several actions, it picks among them evenly."""
    if following.name == "optimal":
        from qlab.world.exact.solver import solve

        return Policy.evenly(world, solve(world, gamma).policy.__getitem__)
    if not following.moves:
        return Policy.evenly(world, lambda s: range(world.widths[s]))
    if not (moves := unpacked_moves(world, following.moves)):
        raise LabError(
            f"The lab cannot use {POLICIES[following.name]}, because this world has different "
            "states or actions. Choose another policy with /follow."
        )
    return Policy.evenly(world, moves)


def policy_method(agent: object) -> Callable[[int], Any] | None:
    """Of an agent, or of its class."""
    owner = agent if isinstance(agent, type) else type(agent)
    has_one = issubclass(owner, Follower) and callable(getattr(owner, "policy", None))
    return getattr(agent, "policy", None) if has_one else None


def own_policy(ask: Callable[[int], Any], world: Table, draws: Callable[[], object]) -> Policy:
    """Asks a file's `policy` method about each state. `draws` changes if it uses luck."""
    line = getattr(getattr(ask, "__code__", None), "co_firstlineno", None)
    ask(world.start)  # it may import a generator, which is not the same as drawing from one
    before = draws()
    rows = [(1 / width,) * width for width in world.widths]
    for s in world.states:
        pulse()
        try:
            rows[s] = _row(world, s, ask(s))
        except LabError as error:
            raise CodeError(f"In {world.name(s)}: {error}", line) from None
    if draws() != before:
        raise CodeError(
            "The policy method uses a random number, so its exact value cannot be calculated. "
            "Return a dict of actions and their chances, as in {0: 0.9, 1: 0.1}. The lab then "
            "picks the action at random.",
            line,
        )
    return Policy(rows)


def _row(world: Table, s: int, answer: Any) -> tuple[float, ...]:
    pairs = answer.items() if isinstance(answer, Mapping) else [(answer, 1)]
    if fault := faults.of_chances([chance for _, chance in pairs]):
        raise LabError(f"The chances that the policy method returned are wrong. {fault}")
    row = [0.0] * world.widths[s]
    for action, chance in pairs:
        row[_number_of(world, s, action)] += float(chance)
    return tuple(row)


def _number_of(world: Table, s: int, action: Any) -> int:
    names = world.actions[s]
    if isinstance(action, Integral) and not isinstance(action, bool):
        found = int(action) if int(action) in range(len(names)) else None
    else:
        found = position_of(action, names) if isinstance(action, str) else None
    if found is None:
        known = some_of([f'{a} or "{clipped(name)}"' for a, name in enumerate(names)])
        raise LabError(
            f"The policy method returned {clipped(repr(action))}. It must return an action, or a "
            f"dict of actions and their chances. The actions here are {known}."
        )
    return found
