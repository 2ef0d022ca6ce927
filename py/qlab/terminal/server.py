"""Serves the built site."""

import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


class SiteHandler(SimpleHTTPRequestHandler):
    # Stated outright, because Windows takes types from a registry that often has them wrong.
    extensions_map = {  # noqa: RUF012 - the base class declares it so
        ".html": "text/html; charset=utf-8",
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".css": "text/css",
        ".txt": "text/plain; charset=utf-8",
        ".svg": "image/svg+xml",
        ".png": "image/png",
        ".woff2": "font/woff2",
        ".webmanifest": "application/manifest+json",
        ".bin": "application/octet-stream",
    }

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        """A class of thirty would fill the terminal."""


class SiteServer(ThreadingHTTPServer):
    request_queue_size = 128  # a whole class opens the page at once
    # On Windows, this option would let a second server take a port that is in use.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, folder: Path, host: str, port: int) -> None:
        super().__init__((host, port), partial(SiteHandler, directory=str(folder)))

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a tab was closed in mid-download
            super().handle_error(request, client_address)


def serve_forever(folder: Path, host: str, port: int) -> int:
    if not (folder / "index.html").exists():
        print(
            "This copy has no built site. In a clone, run: python3 build.py serve", file=sys.stderr
        )
        return 1
    try:
        server = SiteServer(folder, host, port)
    except (OSError, OverflowError) as error:
        print(f"Cannot serve on {host}:{port}: {error}. Try another --port.", file=sys.stderr)
        return 1
    print(f"Q-Learning Lab is at http://{host}:{server.server_port}/ (Ctrl+C stops it)", flush=True)
    with server:
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            return 0
    return 0
