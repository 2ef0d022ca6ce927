"""One failed case in plain words: what went in, what was expected and what the code gave."""

from qlab.course.cases import plans
from qlab.course.cases.plans import END, STATES, WIDTH, Play
from qlab.course.cases.shapes import Cases, Changes, Counts
from qlab.course.checking.models import NAMES, state_text
from qlab.text.directions import MOVES
from qlab.text.errors import listed
from qlab.text.numbers import apart, counted, short

AFTER = {
    "": "",
    "ending": " That ends the episode.",
    "cap": " The step cap then stops the episode, which is not an ending.",
}
AT_THE_CAP = "It is wrong only when the step cap stops an episode."
CARRIED_OVER = "Something is kept from an episode that the step cap stopped, and changes the next."
TOO_LATE = "It is right after each episode, but its updates come at the wrong time."
IMPOSSIBLE = "It gives a result that the solution cannot give with any luck."
NO_LUCK = "It always gives the same result, where the result should depend on luck."


def of_values(values: dict[str, float]) -> list[str]:
    return [f"{name} {short(value)}" for name, value in values.items()]


def of_sweep(
    cases: Cases, number: int, entry: str, right: Changes, got: Changes
) -> tuple[str, str]:
    sweep, s = plans.sweep_of(cases, number), int(entry)
    should, did = apart(right.get(entry, 0), got.get(entry, 0))
    given = [state_text(sweep.model, s), f"{NAMES[sweep.model.index([])]} is an ending."]
    if sweep.settles:
        read = sorted({s2 for action in sweep.model[s] for _, s2, _ in action} - {s})
        given += [f"V({NAMES[s2]}) should be {short(right.get(str(s2), 0))}." for s2 in read]
    given.append(f"In {NAMES[s]}, self.chances gives {_row_text(sweep.policy[s])}.")
    settings = listed([f"γ {short(sweep.gamma)}", *of_values(sweep.values)], "and")
    when = f"after {counted(sweep.sweeps, 'sweep')} from {short(sweep.start)}"
    return (
        f"In case {number + 1}, V({NAMES[s]}) is {did} {when}. It should be {should}.",
        f"{' '.join(given)} With {settings}, V({NAMES[s]}) should be {should} {when}. Your code "
        f"gave {did}.",
    )


def of_play(cases: Cases, number: int, entry: str, right: Changes, got: Changes) -> tuple[str, str]:
    play, name = plans.play_of(cases, number), _entry_name(cases, int(entry))
    should, did = apart(right.get(entry, 0), got.get(entry, 0))
    if not play.table and not play.first_compared:
        result = f"Then {name} should be {should}. Your code gave {did}."
    elif play.first_compared:
        result = f"The last episode should change {name} by {should}. Your code gave {did}."
    else:
        result = f"This should change {name} by {should}. Your code changed it by {did}."
    mistake = f"In case {number + 1}, the result for {name} is {did}. It should be {should}."
    if play.first_compared:
        mistake = CARRIED_OVER
    elif play.steps[-1].then != "ending":
        mistake = AT_THE_CAP if play.steps[-1].then else TOO_LATE
    return mistake, f"{given_in(cases, play)} {result}"


def given_in(cases: Cases, play: Play) -> str:
    names = ("α", "γ", "ε") if cases["base"] == "Agent" else ("α", "γ")
    settings = of_values(dict(zip(names, play.settings, strict=False)) | play.values)
    sentences = [f"The settings are {listed(settings, 'and')}."]
    if play.table:
        states = sorted({s for step in play.steps for s in (step.s, step.s2)})
        rows = [text for s in states for text in _held(cases, s, play.table[s])]
        sentences.append(f"At first, {listed(rows, 'and')}.")
    for s, a, r, s2, then in play.steps:
        sentences.append(
            f"From {STATES[s]}, move {a} ({MOVES[a]}) pays {short(r)} and leads to "
            f"{STATES[s2]}.{AFTER[then]}"
        )
    return " ".join(sentences)


def of_moves(
    cases: Cases, number: int, s: int, a: int, right: Counts, got: Counts
) -> tuple[str, str]:
    choose = plans.choose_of(cases, number)
    should, did = (counts[s][a] / sum(counts[s]) for counts in (right, got))
    table = "H" if cases["base"] == "PolicyAgent" else "Q"
    settings = of_values({"ε": choose.epsilon} | choose.values)
    given = listed([f"{table}(s,·) = {_row_text(choose.rows[s])}", *settings], "and")
    return (
        "When moves tie, they are not chosen as often as they should be."
        if number == plans.TIES
        else f"At ε {short(choose.epsilon)}, the moves are not chosen as often as they should be.",
        f"With {given}, move {a} ({MOVES[a]}) should be played about {should:.1%} of the time. "
        f"Your code played it {did:.1%} of the time, in {choose.times} moves.",
    )


def _held(cases: Cases, s: int, row: list[float]) -> list[str]:
    if cases["base"] == "Agent":
        return [f"Q({STATES[s]},·) = {_row_text(row)}"]
    texts = [f"V({STATES[s]}) = {short(row[0])}", f"H({STATES[s]},·) = {_row_text(row)}"]
    return [] if s == END else texts[:1] if cases["base"] == "Predictor" else texts


def _entry_name(cases: Cases, entry: int) -> str:
    if cases["base"] == "Predictor":
        return f"V({STATES[entry]})"
    state, move = STATES[entry // WIDTH], MOVES[entry % WIDTH]
    return f"Q({state}, {move})" if cases["base"] == "Agent" else f"π({move} | {state})"


def _row_text(row: list[float] | tuple[float, ...]) -> str:
    return f"[{', '.join(map(short, row))}]"
