from itertools import product

from qlab import Outcomes, World

STOPS = {"R": (0, 0), "G": (0, 4), "Y": (4, 0), "B": (4, 3)}
MOVES = {"south": (1, 0), "north": (-1, 0), "east": (0, 1), "west": (0, -1)}
WALLS = [((row, column), (row, column + 1)) for row, column in
         [(0, 1), (1, 1), (3, 0), (4, 0), (3, 2), (4, 2)]]  # fmt: skip
State = tuple[int, int, str, str]  # the taxi's row and column, the passenger, the destination


class Taxi(World):
    """Gymnasium's Taxi (Dietterich, 2000): fetch the passenger, and drive to the destination."""

    gamma = 0.99
    cap = 200
    picture_agent = "car"
    picture_walls = WALLS

    def __init__(self) -> None:
        self.states = list(product(range(5), range(5), [*STOPS, "taxi"], STOPS))
        waiting = [state for state in self.states if state[2] not in ("taxi", state[3])]
        self.start = dict.fromkeys(waiting, 1 / len(waiting))

    def actions(self, state: State) -> list[str]:
        _, _, passenger, destination = state
        return [] if passenger == destination else [*MOVES, "pickup", "dropoff"]

    def outcomes(self, state: State, action: str) -> Outcomes:
        row, column, passenger, destination = state
        here = row, column
        stop = next((name for name, place in STOPS.items() if place == here), None)
        if action in MOVES:
            there = row + MOVES[action][0], column + MOVES[action][1]
            is_off_the_map = min(there) < 0 or max(there) > 4
            is_blocked = is_off_the_map or (here, there) in WALLS or (there, here) in WALLS
            yield 1, (*(here if is_blocked else there), passenger, destination), -1
        elif action == "pickup" and stop == passenger:
            yield 1, (*here, "taxi", destination), -1
        elif action == "dropoff" and stop and passenger == "taxi":
            yield 1, (*here, stop, destination), 20 if stop == destination else -1
        else:
            yield 1, state, -10

    def place(self, state: State) -> tuple[int, int, str]:
        row, column, passenger, destination = state
        where = "in the taxi" if passenger == "taxi" else f"at {passenger}"
        return row, column, f"Passenger {where}, going to {destination}"

    def picture_signs(self, state: State) -> list[tuple[tuple[int, int] | None, str]]:
        _, _, passenger, destination = state
        stops = [(place, name) for name, place in STOPS.items()]
        return [*stops, (STOPS.get(passenger), "person"), (STOPS[destination], "flag")]
