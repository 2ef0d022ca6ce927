"""What /follow and /arrow do once they have a policy."""

from qlab.lab.commands.settings import RESTARTED
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply
from qlab.lab.policies import Policies
from qlab.lab.state import State
from qlab.running.following import POLICIES


def switch_policy(lab: Lab, policies: Policies) -> Reply:
    """The values of one policy are wrong for another, so a predictor starts again."""
    state = lab.state
    lab.changed(policies.command)
    state.policies = policies
    if not state.run.follows:
        return Reply(following_note(state), {"follow": state.followed})
    state.restart()
    return Reply(f"{following_note(state)} {RESTARTED}", {"follow": state.followed}, draws=True)


def following_note(state: State) -> str:
    policy = POLICIES[state.followed]
    if state.run.follows:
        return f"{state.agent} finds the value of {policy}."
    return (
        f"A predictor, such as /agent td, will find the value of {policy}. {state.agent} finds "
        "its own policy."
    )
