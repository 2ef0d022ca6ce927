"""Builds the site into the wheel, for `qlab serve`."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SiteHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        sys.path.insert(0, str(Path(self.root, "py")))
        from sitebuild import site, texts, tools

        build_data["force_include"][str(site.build(tools.CACHE / "wheel-site"))] = "qlab/site"
        build_data["force_include"][str(texts.FILE)] = "qlab/course/parsed.json"
