"""Notes that last as long as the tab, and so outlive a reload. Blocked storage keeps none."""

from contextlib import suppress

from pyodide.ffi import JsException
from pyscript import window


def recall(name: str) -> str:
    try:
        return str(window.sessionStorage.getItem(_key(name)) or "")
    except JsException:
        return ""


def remember(name: str, text: str) -> None:
    with suppress(JsException):
        window.sessionStorage.setItem(_key(name), text)


def _key(name: str) -> str:
    """One origin can host many projects."""
    return f"qlab:{name}:{window.location.pathname}"
