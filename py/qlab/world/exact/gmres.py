"""Solves a system by repeated correction, for worlds where elimination would fill the memory.

Such a world is one where a few steps lead almost anywhere, and that makes GMRES quick.
"""

import numpy as np

from qlab.wire.pulse import pulse
from qlab.world.exact.linear import Floats, Solver, System

MAX_ROUNDS = 40  # enough to pass through the whole range of a float
TOLERANCE = 1e-10  # of one correction; two of them reach the last digit of a float


def by_correction(
    system: System, roughly: Solver, directions: int, tries: int, rewards: Floats
) -> Floats | None:
    """`roughly` solves a similar system. The answer is None if `tries` corrections fail."""
    rows, columns, weights, exits = system
    leaving = system.leaving()

    def rewards_of(v: Floats) -> Floats:
        """Differences keep their digits even where V is a billion times the rewards."""
        return exits * v + system.by_row(weights * (v[rows] - v[columns]))

    def correction(residual: Floats) -> tuple[Floats, bool]:
        found, is_close = _gmres(
            lambda x: rewards_of(roughly(x * leaving)) / leaving, residual / leaving, directions
        )
        return roughly(found * leaving), is_close

    v, failures, is_settled = np.zeros(system.size), 0, False
    for _ in range(MAX_ROUNDS):
        residual = rewards - rewards_of(v)
        if is_settled:  # the largest values are right, but far smaller ones may not be
            sizes = abs(rewards) + leaving * abs(v) + system.by_row(weights * abs(v)[columns])
            residual *= abs(residual) > 1e-14 * sizes + 1e-300
        if not residual.any():
            return v
        change, is_close = correction(residual)
        v += change
        is_settled |= is_close and bool(abs(change).max() <= 1e-8 * abs(v).max())
        failures += not is_close
        if failures == tries:
            break
    return v if is_settled else None


def _gmres(apply: Solver, wanted: Floats, directions: int) -> tuple[Floats, bool]:
    """The x for which apply(x) is nearest to `wanted`, and whether it is within the tolerance."""
    largest = abs(wanted).max()
    length = np.linalg.norm(wanted / largest)
    basis = np.empty((directions + 1, len(wanted)))
    basis[0] = wanted / largest / length
    images = np.zeros((directions + 1, directions))  # of the directions, in that basis
    normal = np.ones(directions + 1)  # to every image; the error is 1 over its length
    for n in range(1, directions + 1):
        pulse()
        image, column = apply(basis[n - 1]), images[:, n - 1]
        for _ in range(2):  # the second pass removes the rounding errors of the first
            parts = basis[:n] @ image
            image -= parts @ basis[:n]
            column[:n] += parts
        column[n], along = np.linalg.norm(image), normal[:n] @ column[:n]
        if is_close := bool(column[n] <= TOLERANCE * abs(along)):
            break
        basis[n], normal[n] = image / column[n], -along / column[n]
    q, r = np.linalg.qr(images[: n + 1, :n])
    if not r.diagonal().all():
        return np.zeros_like(wanted), False
    return np.linalg.solve(r, q[0]) @ basis[:n] * length * largest, is_close
