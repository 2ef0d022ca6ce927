"""The views and the curves, and which of them suit an agent in a world."""

from qlab.lab.traces import keeps_traces
from qlab.running.episode import Run

VIEWS = (
    *("values", "arrows", "path", "q", "optimal", "error", "visits", "hidden", "sweeps"),
    *("evaluated", "chances", "traces"),
)
MAP_VIEWS = ("path", "hidden")
CURVES = ("steps", "return", "value", "error")


def why_no_view(view: str, run: Run, agent: str, world: str) -> str:
    """The reason is empty if the view suits the run."""
    if view in MAP_VIEWS and not run.world.rows:
        return (
            f"{world} is not a grid, so it has no {view} view. "
            "/view arrows shows the actions in each state."
        )
    if view == "q" and not run.has_q:
        return f"{agent} has no Q values. /view values shows its V, and /view chances its policy."
    if view == "chances" and not run.has_chances:
        return (
            f"{agent} has no policy with chances of its own. Only agents such as reinforce, "
            "actor-critic and the predictors have one. /view arrows shows its best moves."
        )
    if view == "traces" and not keeps_traces(run):
        return (
            f"{agent} keeps no traces. The agents with traces are q-lambda, sarsa-lambda and "
            "td-lambda."
        )
    if run.kind == "planner" and view in ("visits", "hidden"):
        return f"{agent} is a planner, so it visits no states."
    if run.kind == "planner" and view == "sweeps":
        return f"/iterate runs the sweeps of {agent} itself, and /view values shows them."
    return ""


def why_no_curve(curve: str, run: Run, agent: str) -> str:
    if run.kind == "planner" and curve in ("steps", "return"):
        return f"{agent} is a planner, so it plays no episodes. Its curves are error and value."
    if run.kind == "agent" and curve == "error":
        return (
            "Only a predictor or a planner has an error curve. /curve value compares the value "
            f"of the start with V*, and /compare {agent} y=rms shows the error in all states."
        )
    return ""


def usual_curve(run: Run) -> str:
    """The curve that shows progress. Steps show progress only where there is a goal to reach."""
    if run.kind != "agent":
        return "error"
    return "steps" if run.world.is_a_race else "return"
