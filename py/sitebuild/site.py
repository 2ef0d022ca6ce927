"""Writes the site and the one-file edition. They differ only in where the assets lie."""

import gzip
import hashlib
import json
import re
import shutil
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

from sitebuild import assets, icons, markup
from sitebuild.assets import SCRIPTS
from sitebuild.tools import CACHE, DIST, ROOT, digest, node_packages, once

ONE_FILE = "q-learning-lab.html"
ICON_SIZES = (192, 512)
# PyScript wants its interpreter at an ordinary-looking URL. This answers from memory.
INTERPRETER = "data:text/javascript,export const { loadPyodide, version } = qlabGlue"
IMPORT_MAP = json.dumps({"imports": {"memory://python/pyodide.mjs": INTERPRETER}})
PYSCRIPT = """<script type="py" config='{"interpreter": "memory://python/pyodide.mjs"}'>
import js
try:
    from qlab.page.app import main
    await main()
except Exception as error:
    js.qlabGlue.fail(repr(error))
    raise
</script>"""
MANIFEST = {
    "name": "Q-Learning Lab",
    "short_name": "Q Lab",
    "start_url": ".",
    "scope": ".",
    "display": "standalone",
    "background_color": "#f3f4f7",
    "theme_color": "#2456d6",
    "icons": [
        {"src": f"icon-{n}.png", "sizes": f"{n}x{n}", "type": "image/png"} for n in ICON_SIZES
    ],
}


def build(folder: Path = DIST) -> Path:
    node_packages()
    packed = assets.gather()
    urls = {name: f"assets/{name}-{digest(data)}.bin" for name, data in packed.items()}
    files = {urls[name]: data for name, data in packed.items()}
    files |= {f"assets/{font.name}": font.read_bytes() for font in (SCRIPTS / "assets").iterdir()}
    files |= _icons() | {"manifest.webmanifest": json.dumps(MANIFEST).encode()}
    files["index.html"] = _page(packed, urls).encode()
    files["service-worker.js"] = service_worker(files)
    files["licences.txt"] = gzip.decompress(packed["licences"])
    files[ONE_FILE] = _page(packed, {}).encode()
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "assets").mkdir(parents=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def service_worker(files: dict[str, bytes]) -> bytes:
    """Each file's hash is checked, so a half-deployed release is never installed."""
    release = [
        {"url": name, "revision": None if "/" in name else digest(data), "integrity": _hash(data)}
        for name, data in files.items()
    ]
    code = (SCRIPTS / "service-worker.js").read_text(encoding="utf-8")
    constants = f"const NAME = {json.dumps(MANIFEST['name'])}, RELEASE = {json.dumps(release)};"
    return f"{constants}\n{code}".encode()


def _page(packed: dict[str, bytes], urls: dict[str, str]) -> str:
    """With no URLs, the assets go inside the page."""
    boot = (SCRIPTS / "boot.js").read_text(encoding="utf-8")
    style = (SCRIPTS / ("site.css" if urls else "one-file.css")).read_text(encoding="utf-8")
    icon = quote((ROOT / "static/icon.svg").read_text(encoding="utf-8"))
    head = f'<link rel="icon" href="data:image/svg+xml,{icon}">\n<style>{style}</style>'
    listed = {name: {"url": urls.get(name), "size": len(data)} for name, data in packed.items()}
    release = digest(boot, *packed.values())
    scripts = [
        f'<script type="importmap">{IMPORT_MAP}</script>',
        f'<script type="application/json" id="assets" data-release="{release}">'
        f"{json.dumps(listed)}</script>",
        f'<script type="application/json" id="commands">{markup.command_list()}</script>',
        PYSCRIPT,
        f"<script>{boot}</script>",
    ]
    if urls:
        head += '\n<link rel="manifest" href="manifest.webmanifest">'
        head += '\n<link rel="apple-touch-icon" href="icon-192.png">'
    else:
        scripts += [
            f'<script type="text/plain" id="asset-{name}">{b64encode(data).decode()}</script>'
            for name, data in packed.items()
        ]
    policy = _policy(boot, served=bool(urls))
    parts = markup.parts() | {
        "policy": f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        "head": head,
        "download": f'<a href="{ONE_FILE}" download>Download the lab as one file</a>' * bool(urls),
        "scripts": "\n".join(scripts),
    }
    template = (ROOT / "index.html").read_text(encoding="utf-8")
    page = re.sub(r"<!-- (?:build: (\w+)|.*?) -->", lambda m: parts[m[1]] if m[1] else "", template)
    return markup.first_screen(page)


def _policy(boot: str, served: bool) -> str:
    """Workers inherit this, so an agent's code can reach no other host."""
    own = "'self'" if served else ""
    hashes = " ".join(f"'{_hash(script.encode())}'" for script in (boot, IMPORT_MAP))
    rules = {
        "default-src": "'none'",
        "script-src": f"data: 'unsafe-eval' {hashes}",
        "worker-src": f"data: {own}",
        "connect-src": own or "data:",
        "style-src": "'unsafe-inline'",
        "img-src": f"data: {own}",
        "font-src": own or "data:",
        "manifest-src": own or "'none'",
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    return "; ".join(f"{name} {sources.strip()}" for name, sources in rules.items())


def _hash(data: bytes) -> str:
    return f"sha256-{b64encode(hashlib.sha256(data).digest()).decode()}"


def _icons() -> dict[str, bytes]:
    svg, folder = (ROOT / "static/icon.svg").read_text(encoding="utf-8"), CACHE / "icons"
    files = {size: folder / f"icon-{size}.png" for size in ICON_SIZES}
    once(folder, digest(svg), lambda: [f.write_bytes(icons.png(svg, n)) for n, f in files.items()])
    return {file.name: file.read_bytes() for file in files.values()}
