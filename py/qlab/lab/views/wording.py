"""What each view is called, and what it says of itself, for each kind of agent."""

from typing import NamedTuple

from qlab.lab.state import State
from qlab.running.episode import Run
from qlab.running.following import POLICIES


class Words(NamedTuple):
    legend: str  # names the number of a state
    measure: str  # likewise, within a sentence
    description: str  # for /view
    caption: str  # the first line of the picture as text
    on_a_map: str = ""  # the caption there, if it differs
    on_arms: str = ""  # likewise, where each action has a bar


def _of_v(description: str, caption: str, on_a_map: str = "", on_arms: str = "") -> Words:
    return Words("V(s)", "V(s)", description, caption, on_a_map, on_arms)


def _of_error(description: str, caption: str) -> Words:
    return Words("|V − {exact}|", "the error", description, caption)


LEARNERS_ARMS = "The bars are the learner's Q(a). A * marks the best."
PLANNERS_ARMS = "The bars are Q(a), one step ahead from the planner's V. A * marks the best."
CHANCES_ARMS = "The bars are the chance of each action. A * marks the likeliest."

USUAL = {
    "values": _of_v(
        "V(s), the best of each state's Q values",
        "The numbers are the learner's V(s): the best of each state's Q values.",
        "The numbers are the learner's V(s): the best of each cell's Q values.",
        LEARNERS_ARMS,
    ),
    "arrows": _of_v(
        "each state's best move; several arrows are a tie",
        "The actions are the learner's best ones.",
        "The arrows are the learner's best moves.",
        LEARNERS_ARMS,
    ),
    "path": _of_v("the greedy path from the start", "The arrows are the learner's greedy path."),
    "q": _of_v(
        "every Q value of each state",
        "The numbers are the learner's Q(s,a), one for each action.",
        "The numbers are the learner's Q(s,a), one for each move.",
        LEARNERS_ARMS,
    ),
    "optimal": Words(
        "V*(s)",
        "V*(s)",
        "the exact answer, V*(s) and its moves",
        "The numbers are V*(s), the exact answer, not the learner's values.",
        on_arms="The bars are Q*(a), the exact answer, not the learner's values.",
    ),
    "error": Words(
        "|Q − Q*|",
        "the largest error",
        "each state's largest distance from Q*; a cross and a red arrow mark a wrong move",
        "The numbers are each state's largest |Q − Q*|. A ! follows a wrong action.",
        "The numbers are each cell's largest |Q − Q*|. A ! follows a wrong move.",
        "The bars are each action's |Q − Q*|. A ! follows a wrong choice.",
    ),
    "visits": Words(
        "visits",
        "the count of visits",
        "how often the agent has moved from each state",
        "The numbers are visits: how often the agent has acted in each state.",
        "The numbers are visits: how often the agent has moved from each cell.",
        "The bars are tries: how often the agent has taken each action.",
    ),
    "hidden": _of_v(
        "only the cells visited so far",
        "The numbers are the learner's V(s). A ? is a cell that it has not visited.",
    ),
    "sweeps": Words(
        "V, sweep {sweeps}",
        "V(s)",
        "value iteration, which /iterate advances",
        "The numbers are V(s) after sweep {sweeps:,} of value iteration, not the learner's.",
        on_arms="The bars are Q(a) after sweep {sweeps:,} of value iteration, not the learner's.",
    ),
    "evaluated": Words(
        "Vπ, {name}",
        "the exact value of {evaluated}",
        "the exact value of {evaluated}, with its likeliest moves",
        "The numbers are the exact values of {evaluated}, with its likeliest actions.",
    ),
    "chances": _of_v(
        "the chance of each action under {policy}",
        "The numbers are the chance of each action under {policy}.",
        on_arms=CHANCES_ARMS,
    ),
    "traces": Words(
        "trace",
        "the trace",
        "the traces: how much of the next error each value will get",
        "The numbers are traces: how much of the next error each value will get.",
        on_arms="The bars are traces: how much of the next error each value will get.",
    ),
}
POLICY_AGENTS = USUAL | {
    "values": _of_v(
        "V(s), the agent's estimate of each state's value",
        "The numbers are V(s), the agent's estimate of each state's value.",
    ),
    "arrows": _of_v(
        "each state's likeliest move; a pale one is not certain",
        "The actions are the likeliest ones under {policy}, with their chance if it is below 1.",
        "The arrows are the likeliest moves under {policy}, with their chance if it is below 1.",
        CHANCES_ARMS,
    ),
    "path": _of_v(
        "the likeliest moves from the start",
        "The arrows follow the likeliest moves of {policy}.",
    ),
    "hidden": USUAL["hidden"]._replace(
        caption="The numbers are the agent's V(s). A ? is a cell that it has not visited."
    ),
    "error": _of_error(
        "the distance of each V(s) from V*; a cross and a red arrow mark a wrong move",
        "The numbers are each state's |V − V*|. A ! follows a wrong action.",
    ),
}
FOLLOWERS_ERROR = _of_error(
    "the distance of each V(s) from Vπ, the exact value of {policy}",
    "The numbers are each state's |V − Vπ|, where Vπ is the exact value of {policy}.",
)
PREDICTORS = POLICY_AGENTS | {
    "values": _of_v(
        "V(s), the predictor's estimate for {policy}",
        "The numbers are V(s), the predictor's estimate for {policy}.",
    ),
    "error": FOLLOWERS_ERROR,
}
PLANNERS = USUAL | {
    "values": _of_v(
        "the planner's V(s), and the moves that are greedy for it",
        "The numbers are the planner's V(s), with the actions that are greedy for it.",
        on_arms=PLANNERS_ARMS,
    ),
    "arrows": _of_v(
        "the moves that are greedy for the planner's V(s); several arrows are a tie",
        "The actions are greedy for the planner's V(s).",
        "The arrows are the moves that are greedy for the planner's V(s).",
        PLANNERS_ARMS,
    ),
    "path": _of_v("the greedy path from the start", "The arrows are the planner's greedy path."),
    "q": _of_v(
        "each action's value, one step ahead from the planner's V(s)",
        "The numbers are Q(s,a), one step ahead from the planner's V(s).",
        on_arms=PLANNERS_ARMS,
    ),
    "optimal": USUAL["optimal"]._replace(
        caption="The numbers are V*(s), the exact answer, not the planner's values.",
        on_arms="The bars are Q*(a), the exact answer, not the planner's values.",
    ),
    "error": POLICY_AGENTS["error"],
}


def words_of(state: State) -> Words:
    run, name = state.run, state.policies.evaluated
    is_live = name == "greedy" and not run.follows
    facts = {
        "sweeps": state.sweeps,
        "exact": run.exact_name,
        "name": name,
        "evaluated": f"the greedy policy of {state.agent}" if is_live else POLICIES[name],
        "policy": POLICIES[state.followed] if run.follows else "the agent's policy",
    }
    return Words(*(text.format_map(facts) for text in _table_for(run)[state.view]))


def _table_for(run: Run) -> dict[str, Words]:
    if run.kind == "planner":
        return PLANNERS | {"error": FOLLOWERS_ERROR} if run.follows else PLANNERS
    if run.follows:
        return PREDICTORS
    return USUAL if run.has_q else POLICY_AGENTS
