"""The queue of a batch's jobs."""

from collections import deque
from collections.abc import Sequence

from qlab.wire.messages import Job

MAX_BUNDLE = 50  # jobs in one message. A message costs about as much as a short run.
TURNS = 12  # a bundle leaves enough jobs for each worker to have this many more


class Waiting:
    """The numbers of the jobs that no worker holds."""

    def __init__(self, jobs: Sequence[Job] = ()) -> None:
        self._jobs, self._numbers = jobs, deque(range(len(jobs)))

    def __len__(self) -> int:
        return len(self._numbers)

    def take(self, workers: int = 0) -> list[int]:
        """One job, or a bundle if they are shared among that many workers.

        Bundles shrink towards the end, so that the workers finish together. They grow from one at
        the start, so that the first results come at once.
        """
        nearer_end = min(len(self), 4 * (len(self._jobs) - len(self)))
        size = min(MAX_BUNDLE, nearer_end // (TURNS * workers)) if workers else 1
        return [self._numbers.popleft() for _ in range(max(size, 1))]

    def take_from(self, groups: set[int]) -> list[int]:
        """The first job of any of those groups, if they have one."""
        for number in self._numbers:
            if self._jobs[number]["group"] in groups:
                self._numbers.remove(number)
                return [number]
        return []

    def groups(self) -> set[int]:
        return {self._jobs[number]["group"] for number in self._numbers}

    def put_back(self, numbers: Sequence[int]) -> None:
        self._numbers.extendleft(reversed(numbers))

    def skip_after(self, failed: int) -> None:
        """Drops the later jobs of that one's group."""
        jobs, group = self._jobs, self._jobs[failed]["group"]
        self._numbers = deque(n for n in self._numbers if n < failed or jobs[n]["group"] != group)
