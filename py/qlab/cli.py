"""The `qlab` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="qlab", description="Q-Learning Lab in the terminal.")
    actions = parser.add_subparsers(dest="action", required=True)
    run = actions.add_parser("run", help="run the lab's commands")
    run.add_argument(
        "commands", nargs="*", metavar="COMMAND", help="default: standard input's lines"
    )
    run.add_argument("--script", metavar="FILE", help="run this file's lines, before any COMMAND")
    run.add_argument("--json", action="store_true", help="print one line of JSON for each command")
    world = run.add_mutually_exclusive_group()
    world.add_argument("--map", metavar="FILE", help="start on this map")
    world.add_argument(
        "--world", metavar="FILE", help="start in this world: a name, or Python (no sandbox)"
    )
    run.add_argument(
        "--code", metavar="FILE", help="run this agent (no sandbox: it can change your files)"
    )
    run.add_argument(
        "--trust-code", action="store_true", help="run code found in labs, links and scripts"
    )
    run.add_argument("--workers", type=int, default=0, metavar="N", help="processes for /compare")
    serve = actions.add_parser("serve", help="serve the lab's site")
    serve.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves a whole classroom")
    serve.add_argument("--port", type=int, default=8000)
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if arguments[:1] == ["run"]:  # so that options may stand between commands
        options = run.parse_intermixed_args(arguments[1:], argparse.Namespace(action="run"))
    else:
        options = parser.parse_args(arguments)

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline=None)
    if options.action == "serve":
        from qlab.terminal.server import serve_forever

        return serve_forever(Path(__file__).parent / "site", options.host, options.port)
    from qlab.terminal.session import Session

    session = Session(options.json, options.trust_code, options.workers)
    try:
        session.prepare(options.map, options.world, options.code)
        return session.run(options.script, options.commands)
    except (KeyboardInterrupt, BrokenPipeError):
        return 130
