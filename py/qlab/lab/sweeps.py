"""What /iterate, /step and /episode do with a planner on the bench."""

from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices
from qlab.lab.pacing import Pacer
from qlab.lab.training import train
from qlab.lab.views.data import by_state
from qlab.running.sweeping import SETTLED, Sweeping
from qlab.text.numbers import counted, short


def sweep(lab: Lab, count: int) -> Slices:
    from qlab.analysis.explain.sweep import explain_sweep

    state, run, pacer = lab.state, lab.state.run, Pacer(lab.state, "step")
    assert isinstance(run, Sweeping)
    if state.view in ("optimal", "evaluated"):  # no sweep would change those pictures
        state.view = "values"
    if not count:
        lab.changed()
        state.restart()
        data = {"sweep": 0, "change": 0.0, "values": _values(lab)}
        text = f"Sweep 0: {state.agent} starts again. V(start) is {short(state.run.start_value())}."
        return Reply(text, data, draws=True)
    first = run.steps
    yield from train(
        lab, pacer, lambda n, watch: run.play(n, watch=watch), lambda: pacer.taken, count, "sweep"
    )
    if run.steps == first:
        return Reply("The planner was stopped before the first sweep had finished.")
    history, (values, policy), lines = run.history, run.settled(), report(run)
    s = run.world.start
    working = explain_sweep(run, s) if run.is_quick_to_explain else []
    if pacer.taken < count:
        lines.insert(0, "The planner was stopped early. The finished sweeps are kept.")
    data = {
        "sweep": run.steps,
        "change": history.returns[-1],
        "distance": history.errors[-1] if run.against_exact()[1] else None,
        "backups": sum(history.lengths),
        "values_settled": values,
        "policy_settled": policy,
        "values": _values(lab),
    }
    title = f"The lines that ran for {run.world.name(s)}" if working else ""
    return Reply("\n".join(lines), data, title, "\n".join(working), draws=True, folds=True)


def report(run: Sweeping) -> list[str]:
    """Sentences about the planner's progress."""
    history = run.history
    if not history.kept:
        return []
    bounded = len(run.against_exact()[1])
    lines = [
        f"Sweep {run.steps:,}: V(start) is {short(run.start_value())}. "
        f"The largest change was {short(history.returns[-1], 3)}."
    ]
    if bounded:
        lines.append(
            f"The largest distance from {run.exact_name} is {short(history.errors[-1], 3)}, after "
            f"{counted(sum(history.lengths), 'backup')} in total."
        )
    if unbounded := len(run.world.states) - bounded:
        lines.append(
            f"The exact value has no limit in {counted(unbounded, 'state')}, so no distance is "
            "measured there. At γ 1, a loop's rewards add up for ever. A γ below 1 keeps the "
            "values finite."
        )
    return lines + _settling(*run.settled())


def _settling(values: int | None, policy: int | None) -> list[str]:
    """A policy counts as stopped only after the values have stopped, since it follows them."""
    limit = f"{SETTLED:f}"
    if values is None:
        if policy is None:
            return ["The values and the policy are still changing."]
        if not policy:
            return ["The values are still changing. The policy has not changed yet."]
        return [f"The values are still changing. The policy last changed at sweep {policy:,}."]
    lines = [
        f"The values stopped changing at sweep {values:,}: no later sweep moved a value by more "
        f"than {limit}."
        if values
        else f"No sweep has moved a value by more than {limit}."
    ]
    if policy is None:
        return [*lines, "Smaller changes than that are still changing the policy."]
    if not policy:
        return [*lines, "No sweep has changed the policy."]
    return [*lines, f"The policy stopped changing at sweep {policy:,}."]


def _values(lab: Lab) -> object:
    return by_state(lab.state.run.world, lab.state.run.state_values().__getitem__)
