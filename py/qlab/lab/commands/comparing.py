"""Runs one comparison on a lab's bench. It needs NumPy, so it is imported late."""

from collections.abc import Generator
from time import monotonic

from qlab.analysis.compare import reading
from qlab.analysis.compare.design import take_options
from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.compare.planning import Backdrop, Plan
from qlab.analysis.compare.variants import Rival, known_to
from qlab.analysis.jobs import Batch
from qlab.lab.commands.agents import agent_names
from qlab.lab.core import Lab
from qlab.lab.pacing import SLICE_SECONDS
from qlab.lab.shelf import ORIGINAL
from qlab.lab.views.captions import usual_rules
from qlab.running.loading import AGENTS
from qlab.text.numbers import counted
from qlab.wire.messages import Progress

# Where many runs each need a world to be solved, the first few run while the rest are solved.
HEAD, MANY_RUNS = 90, 500


class Comparing:
    """What followed /compare. Running it changes nothing on the bench."""

    def __init__(self, lab: Lab, typed: str) -> None:
        self.lab = lab
        self.names: set[str] = set()  # of the agents
        agents, self._shared = reading.split(typed)
        self._rivals = self._rivals_in(agents or [reading.Named(lab.state.agent, {})])

    def run(self) -> Generator[Batch | Progress, None, Experiment | None]:
        """Meanwhile `lab.experiment` has the runs so far. It gives None if stopped at once."""
        lab, state = self.lab, self.lab.state
        with state.program.undisturbed():
            plan = self._plan()
            while not (plan.try_out.finished or lab.stopping):
                yield plan.try_out
            if lab.stopping:
                return None
            backdrop = Backdrop(state.world_label, usual_rules(state), state.run.settings)
            lab.experiment = experiment = plan.experiment(backdrop)
            yield from self._run_all(experiment)
            experiment.finish()
        lab.experiment = None
        return experiment

    def _run_all(self, experiment: Experiment) -> Generator[Batch | Progress, None, None]:
        lab, paused = self.lab, monotonic()
        for count, seed in enumerate(experiment.make_jobs(), 1):
            if count == HEAD and experiment.size >= MANY_RUNS:
                yield experiment.start_early()
            if monotonic() - paused > SLICE_SECONDS:
                while experiment.fold_one():
                    pass
                share = experiment.folded / experiment.size
                yield Progress(done=share, text=f"Solving the world of seed {seed}")
                paused = monotonic()
            if lab.stopping:
                break
        for batch in (experiment.head, experiment.batch):
            while batch.results or not (batch.finished or lab.stopping):
                if experiment.fold_one():
                    done, total = experiment.folded, experiment.size
                    yield Progress(done=done / total, text=f"{done:,} of {counted(total, 'run')}")
                else:
                    yield batch

    def _plan(self) -> Plan:
        state, rivals = self.lab.state, [rival for rival, _ in self._rivals]
        for rival, own in self._rivals:
            rival.lists = reading.lists_in(own, rival.settable(state.blueprint))
        known, shared = known_to(rivals, state.blueprint), dict(self._shared)
        options = reading.sizes_read(take_options(shared, known))
        lists = reading.lists_in(shared, known)
        return Plan(rivals, state.blueprint, lists, options, state.following)

    def _rivals_in(self, agents: list[reading.Named]) -> list[tuple[Rival, reading.Texts]]:
        """`original` alone stands for both forms of the agent before it."""
        lab, name, found = self.lab, self.lab.state.agent, {}
        for word, own in agents:
            stem, _, last = word.rpartition(":")
            stem = stem if last == ORIGINAL else word
            name = agent_names(lab).read(stem, "/compare") if stem else name
            source, original, forms = lab.source_of(name), lab.shelf.agent(name).original, {}
            self.names.add(name)
            if last != ORIGINAL or not stem:
                forms[f"{name} (edited)" if name in AGENTS and source != original else name] = (
                    source
                )
            if last == ORIGINAL:
                forms[f"{name} (original)"] = original
            for label, code in forms.items():
                found[label, *own.items()] = Rival(label, code, lab.state.chosen(name)), own
        return [*found.values()]
