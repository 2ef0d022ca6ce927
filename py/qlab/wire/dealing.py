"""Shares a batch's jobs among workers, for the page's pool and the terminal's."""

from collections import deque
from collections.abc import Callable
from functools import partial

from qlab.wire.connection import Allowance, Connection
from qlab.wire.messages import Bundle, FromWorker, JobResult, Jobs, Report
from qlab.wire.results import UNUSABLE
from qlab.wire.waiting import Waiting

Connect = Callable[[Callable[[FromWorker], None], Callable[[str], None]], Connection]
AHEAD = 3  # bundles that a shared worker holds, so that it never waits for its host


class Member:
    """A worker, and what it has been given."""

    connection: Connection

    def __init__(self) -> None:
        self.jobs: deque[int] = deque()
        self.groups: set[int] = set()  # that it has been sent, of the present batch
        self.bundle = 1  # the size of its latest
        self.is_used = False  # it has been sent a job, of any batch
        self.has_begun = False  # the isolated job that it holds
        self.has_finished_one = False


class Dealer:
    def __init__(self, connect: Connect, report: Callable[[Report], None]) -> None:
        self._connect, self._report = connect, report
        self._members: list[Member] = []
        self._work = Jobs(batch=0, groups=[], jobs=[], is_built_in=False, is_isolated=False)
        self._waiting = Waiting()
        self._size = 0
        self._false_starts = 0  # workers that did not start, since the latest result

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting) or any(member.jobs for member in self._members)

    @property
    def has_workers(self) -> bool:
        return bool(self._members)

    def warm(self, count: int) -> None:
        """Starts workers until there are that many."""
        while len(self._members) < count:
            member = Member()
            member.connection = self._connect(
                partial(self._hear, member), partial(self._lose, member)
            )
            member.connection.expect(True)
            self._members.append(member)

    def run(self, work: Jobs, size: int) -> None:
        """Uses up to `size` workers at a time."""
        self.cancel()
        self._work, self._waiting = work, Waiting(work["jobs"])
        self._size, self._false_starts = size, 0
        for member in [*self._members]:
            member.groups.clear()
            if work["is_isolated"] and member.is_used:
                self._retire(member)
        if not work["jobs"]:
            self._tell({}, {})
        self._deal()

    def cancel(self) -> None:
        for member in [member for member in self._members if member.jobs]:
            self._retire(member)
        self._waiting = Waiting()

    def close(self) -> None:
        for member in [*self._members]:
            self._retire(member)
        self._waiting = Waiting()

    def _hear(self, member: Member, message: FromWorker) -> None:
        if "began" in message and member.connection.allowance and not member.has_begun:
            member.has_begun, member.connection.allowance = True, Allowance()
        if results := message.get("results"):
            if [*results] != [str(number) for number in [*member.jobs][: len(results)]]:
                member.connection.lose(UNUSABLE)
                return
            numbers = [member.jobs.popleft() for _ in results]
            member.has_finished_one, self._false_starts = True, 0
            if message.get("failure") == "fatal":  # its memory will never shrink again
                self._retire(member)
            if message.get("failure"):  # only the last can have failed
                self._skip_after(numbers[-1])
            self._tell(results, {})
        self._deal()

    def _lose(self, member: Member, reason: str) -> None:
        is_before_job = self._work["is_isolated"] and not member.has_begun
        # If it is lost between two jobs, the earlier one did that, and the later is dealt again.
        is_between_jobs = is_before_job and member.has_finished_one
        failed = member.jobs.popleft() if member.jobs and not is_between_jobs else None
        self._retire(member)
        if failed is not None:
            self._fail(failed, reason, not_run=is_before_job or member.connection.lacks_library)
        elif not member.is_used:
            self._false_starts += 1
            if self._false_starts >= self._size and not self._members:
                while self._waiting:
                    self._fail(self._waiting.take()[0], reason, not_run=True)
        self._deal()

    def _retire(self, member: Member) -> None:
        member.connection.kill()
        self._members.remove(member)
        self._waiting.put_back(member.jobs)

    def _fail(self, number: int, reason: str, not_run: bool) -> None:
        self._skip_after(number)
        result = JobResult(error=reason, not_run=True) if not_run else JobResult(error=reason)
        self._tell({}, {str(number): result})

    def _skip_after(self, failed: int) -> None:
        if not self._work["is_isolated"]:
            self._waiting.skip_after(failed)

    def _tell(self, results: dict[str, str], lost: dict[str, JobResult]) -> None:
        batch, finished = self._work["batch"], not self.is_busy
        self._report(Report(batch=batch, results=results, lost=lost, finished=finished))

    def _deal(self) -> None:
        wanted = self._deal_alone() if self._work["is_isolated"] else self._deal_shared()
        for member in self._members:
            member.connection.expect(bool(member.jobs) or not member.connection.is_up)
        # A machine that cannot start so many workers may manage fewer.
        self.warm(min(wanted, max(1, self._size - self._false_starts)))

    def _deal_shared(self) -> int:
        """Any worker runs any job. Returns the number of workers that there is work for."""
        wanted, sharers = len(self._waiting), self._size if self._work["is_built_in"] else 0
        for member in self._members:
            # Near the end, a job held in reserve could leave another worker idle.
            ahead = AHEAD if len(self._waiting) > AHEAD * len(self._members) else 1
            while self._waiting and member.connection.is_up:
                if len(member.jobs) > (ahead - 1) * member.bundle:
                    break
                self._send(member, self._waiting.take(sharers))
        return wanted

    def _deal_alone(self) -> int:
        """A worker runs one group's jobs, one at a time, and is then killed."""
        for member in [m for m in self._members if m.connection.is_up and not m.jobs]:
            if numbers := self._waiting.take_from(member.groups or self._unclaimed()):
                member.has_begun, member.connection.allowance = False, Allowance()
                self._send(member, numbers)
            elif member.is_used:
                self._retire(member)
        return len(self._unclaimed()) + sum(member.is_used for member in self._members)

    def _unclaimed(self) -> set[int]:
        return self._waiting.groups().difference(*(member.groups for member in self._members))

    def _send(self, member: Member, numbers: list[int]) -> None:
        jobs = {str(number): self._work["jobs"][number] for number in numbers}
        new = {job["group"] for job in jobs.values()} - member.groups
        member.jobs += numbers
        member.groups |= new
        member.bundle, member.is_used = len(numbers), True
        groups = {str(number): self._work["groups"][number] for number in new}
        is_isolated = self._work["is_isolated"]
        member.connection.send(Bundle(jobs=jobs, groups=groups, is_isolated=is_isolated))
