"""An agent that was written for one world may fail in another."""

from collections.abc import Iterator
from contextlib import contextmanager

from qlab.running.mistakes import reporting_mistakes
from qlab.running.user_file import OtherRoleError
from qlab.text.errors import CodeError, LabFaultError, WorldError


@contextmanager
def reporting_agent_errors(name: str, advice: str) -> Iterator[None]:
    """For a change of agent or of world. Only an error in the agent's code is reworded."""
    try:
        with reporting_mistakes():
            yield
    except (WorldError, LabFaultError, OtherRoleError):
        raise
    except CodeError as error:
        raise error.reworded(f"{name} cannot run in this world. {advice}\n{error}") from None
