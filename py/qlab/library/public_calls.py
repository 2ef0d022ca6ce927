"""What a script expects of a call: ordinary exceptions, and its random generators left alone."""

import random
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np

from qlab.text.errors import LabError

P = ParamSpec("P")
T = TypeVar("T")


def public(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        plain, of_numpy = random.getstate(), np.random.get_state(legacy=False)
        try:
            return function(*arguments, **keywords)
        except LabError as error:
            failure = error.__cause__ or ValueError(str(error))
            for note in getattr(error, "__notes__", []):
                failure.add_note(note)
        finally:
            random.setstate(plain)
            np.random.set_state(of_numpy)
        raise failure  # outside the handler, so that the traceback shows only this one

    return call
