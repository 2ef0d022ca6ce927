"""The JSON that passes between recording, observing and the verdict."""

from typing import Any, Literal, NotRequired, TypedDict

Base = Literal["Agent", "PolicyAgent", "Predictor", "Planner", "World"]
Changes = dict[str, float]  # by the number of an entry of the table. One that is left out is 0.
Counts = list[list[int]]  # how often each move was played, in each state
Outcomes = list[list[str | float]]  # each is [next state, chance, reward, the reward's sd]


class Cases(TypedDict):
    """Inputs only. `plans.py` makes each case from the seed and the case's number."""

    base: Base
    seed: int
    values: list[dict[str, float]]  # of the Parameters. Each case uses one of these.
    numbers: NotRequired[list[int]]  # of the cases of learning or planning that are used
    runs: NotRequired[list[int]]  # of each of those. More than one where luck may matter.
    moves: NotRequired[list[int]]  # the numbers of the cases in which moves are counted
    length: NotRequired[int]  # of an episode in those. With 0, `learn` is not called.
    rates: NotRequired[list[str]]  # the Parameters that are step sizes, as α is
    own_start: NotRequired[list[int]]  # the cases that start from the table that the code makes
    own_settings: NotRequired[bool]  # the code may change α, γ and ε as it goes
    size: NotRequired[float]  # the largest value, if larger ones leave some moves no chance
    forced: NotRequired[bool]  # no luck makes the solution play every move


class Expected(TypedDict):
    changes: Changes  # the solution's commonest result
    others: NotRequired[list[float]]  # checksums of the other results that are right
    share: NotRequired[float]  # of the commonest result, where luck matters


class WorldTable(TypedDict):
    """The states that can be reached, by their text. An ending has no actions."""

    starts: dict[str, float]
    states: dict[str, Any]  # the Outcomes of each action. `checked` would be slow on those.


class WorldDigest(TypedDict):
    size: int  # the number of states
    starts: float  # a checksum
    sums: list[float]  # a checksum for each group of states
    within: float  # how far rounding can move a checksum
    examples: dict[str, dict[str, Outcomes]]  # a few actions


class Known(TypedDict):
    """What some code that is wrong does, and the sentence for code that does the same."""

    says: str
    sums: NotRequired[list[float]]  # a checksum for each case of `Recorded.telling`
    counts: NotRequired[list[Counts]]


class Recorded(TypedDict):
    role: Literal["agent", "world"]
    cases: Cases
    expected: NotRequired[list[Expected]]  # for each of the cases' `numbers`
    counts: NotRequired[list[Counts]]  # for each of their `moves`
    steady: NotRequired[list[int]]  # the `moves` whose counts luck hardly changes, as with UCB
    surprise: NotRequired[float]  # the most that a count may have
    tables: NotRequired[list[WorldTable]]  # for each of their `values`, unless they are public
    digests: NotRequired[list[WorldDigest]]  # the same, if they are public
    known: NotRequired[list[Known]]
    telling: NotRequired[list[int]]  # positions in `expected` of the cases that name a mistake


class Observed(TypedDict, total=False):
    error: str  # the code failed
    raised: str  # the kind of exception, if it failed by one
    parameters: list[str]  # that it declares
    changes: list[list[Changes]]  # for each run of each case
    counts: list[Counts]
    resists: bool  # no luck made it play some move that the solution can play
    tables: list[WorldTable]
