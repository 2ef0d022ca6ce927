"""Commands that choose a policy for predictors, and give a policy's exact value."""

import math
from dataclasses import replace

from qlab.lab.commands.exact import GROUP
from qlab.lab.commands.following import following_note, switch_policy
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.policies import Policies
from qlab.lab.state import State
from qlab.lab.views.data import by_state
from qlab.running.following import POLICIES, policy_method
from qlab.text.errors import LabError, clipped
from qlab.text.numbers import counted, finite, short
from qlab.world.policy import unpacked_moves

NAMES = Choice(
    tuple(POLICIES),
    {"uniform": "random", "best": "optimal", "learned": "greedy", "painted": "arrows"}
    | dict.fromkeys(("policy", "code", "file", "method"), "own"),
)


@command(
    "follow",
    GROUP,
    Text(NAMES.usage, long=True),
    help="Chooses the policy whose value predictors and policy-evaluation find: the random "
    "policy, the optimal policy, the last learner's greedy policy, the arrows of /arrow, or the "
    "file's own policy method.",
    restarts=True,
    examples=NAMES.options,
    in_setup=True,
)
def follow(lab: Lab, text: str = "") -> Reply:
    state = lab.state
    if not text:
        return Reply(following_note(state), {"follow": state.followed})
    word, _, moves = " ".join(text.split()).partition(" ")
    name, policies = NAMES.read(word, "/follow"), state.policies
    if moves:  # as a script carries them
        if name not in ("greedy", "arrows") or not unpacked_moves(state.run.world, moves):
            raise LabError(f'/follow takes one word, so leave out "{clipped(moves)}".')
        policies = replace(policies, **{name: moves})
    _require(state, policies, name)
    return switch_policy(lab, replace(policies, followed="" if name == "own" else name))


@command(
    "evaluate",
    GROUP,
    NAMES,
    help="Computes a policy's exact value in each state, and shows it. /evaluate alone uses the "
    "policy that /follow chose, or else the agent's own policy.",
    aliases=("eval",),
    in_setup=True,
)
def evaluate(lab: Lab, name: str = "") -> Reply:
    from qlab.world.exact.solver import policy_values

    state, run, world = lab.state, lab.state.run, lab.state.run.world
    name = name or (state.followed if run.follows else state.policies.followed or "greedy")
    _require(state, state.policies, name)
    values = policy_values(world, run.settings["gamma"], state.policy(name))
    start = world.from_start(values.__getitem__)
    lines = [f"From the start, the exact value of {POLICIES[name]} is {short(start, 6)}."]
    if len(world.starts) > 1:
        lines.append(f"That is the average over the {len(world.starts):,} starts.")
    if unbounded := [s for s in world.states if math.isinf(values[s])]:
        lines.append(
            f"Values have no limit in {counted(len(unbounded), 'state')}: at γ 1, this policy can "
            "enter a loop whose rewards add up for ever. A γ below 1 keeps them finite."
        )
    if run.follows and name == state.followed:
        lines.append(f"The estimate of {state.agent} is {short(run.start_value())}.")
    elif run.follows:
        lines.append(f"{following_note(state)} /follow {name} changes that.")
    state.view, state.policies = "evaluated", replace(state.policies, evaluated=name)
    data = {
        "policy": name,
        "start_value": finite(start),
        "values": by_state(world, lambda s: finite(values[s])),
        "unbounded": [world.names[s] for s in unbounded],
    }
    return Reply("\n".join(lines), data, draws=True)


def _require(state: State, policies: Policies, name: str) -> None:
    if name == "own" and not policy_method(state.run.agent):
        raise LabError(
            f"{state.agent} has no policy method. Give a predictor a method def policy(self, s): "
            "that returns an action. /agent stick-on-20 has an example."
        )
    if name == "arrows" and not policies.arrows:
        raise LabError("No arrows are painted. On a grid, paint some with /arrow A1:C1 right.")
    if name == "greedy" and state.run.follows and not policies.greedy:
        raise LabError(
            "The last learner learned nothing in this world. Train a learner, for example with "
            f"/agent q-learning and /episode 100, and then go back to /agent {state.agent}."
        )
