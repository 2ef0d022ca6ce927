"""Checks JSON or TOML from outside against the TypedDict that describes it."""

import math
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from qlab.text.errors import LabError, clipped, listed, suggestion

T = TypeVar("T")
NOUNS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
    type(None): "nothing",
}


def checked(value: object, shape: type[T], place: str) -> T:
    """Returns the value, or raises an error that names the place where it has the wrong shape."""
    _check(value, shape, place)
    return cast(T, value)


def _check(value: Any, shape: Any, place: str) -> None:
    if shape is Any or (type(value) is shape and shape in (str, int, bool)):
        return
    options = _options(shape)
    fitting = [option for option in options if _is_kind(value, option)]
    if not fitting:
        raise LabError(f"{place} should be {listed(map(_noun, options))}.")
    shape = fitting[0]
    if get_origin(shape) is list:
        [item_shape] = get_args(shape)
        if item_shape not in (str, int) or set(map(type, value)) - {item_shape}:
            for number, item in enumerate(value, 1):
                _check(item, item_shape, f"{place} {number}")
    elif get_origin(shape) is dict:
        for key, item in value.items():
            _check(item, get_args(shape)[1], f"{place}, {clipped(key)}")
    elif isinstance(value, dict):
        _check_record(value, shape, place)


def _check_record(value: dict[str, Any], shape: Any, place: str) -> None:
    fields = _fields(shape)
    for key, item in value.items():
        if key not in fields:
            raise LabError(f'{place} has an unknown key "{clipped(key)}".{suggestion(key, fields)}')
        if type(item) is not fields[key] or type(item) is float:
            _check(item, fields[key], f"{place}, {key}")
    if missing := shape.__required_keys__ - value.keys():
        raise LabError(f'{place} has no "{min(missing)}".')


def _is_kind(value: Any, shape: Any) -> bool:
    if get_origin(shape) is Literal:
        return value in get_args(shape)
    if shape is float:
        return type(value) in (int, float) and abs(value) < 1e308 and not math.isnan(value)
    return type(value) is _kind(shape)


@cache
def _options(shape: Any) -> tuple[Any, ...]:
    return get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,)


@cache
def _kind(shape: Any) -> Any:
    return dict if hasattr(shape, "__required_keys__") else get_origin(shape) or shape


def _noun(shape: Any) -> str:
    return listed(get_args(shape)) if get_origin(shape) is Literal else NOUNS[_kind(shape)]


@cache
def _fields(shape: Any) -> dict[str, Any]:
    return get_type_hints(shape)
