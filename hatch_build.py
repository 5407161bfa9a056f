"""Puts the pages, and the third-party files that `static/vendor.toml` lists, into the wheel."""

import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STATIC = Path(__file__).parent / "static"


def vendor() -> None:
    """Copies each listed package's files and licence from node_modules to static/vendor."""
    shutil.rmtree(STATIC / "vendor", ignore_errors=True)
    for folder, entry in tomllib.loads((STATIC / "vendor.toml").read_text()).items():
        package = STATIC / "node_modules" / entry["package"]
        target = STATIC / "vendor" / folder
        target.mkdir(parents=True)
        for source in [*(package / name for name in entry["files"]), *package.glob("LICENSE*")]:
            shutil.copy(source, target)


class StaticFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("npm"):
            raise SystemExit("Installing glyphlive from source needs npm. Install Node.js 20 or later.")
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=STATIC, check=True)
        vendor()
        if version == "editable":
            return  # the checkout's own static/ is served
        # One entry at a time: force_include ignores .gitignore and would pack node_modules.
        for path in [*STATIC.glob("*.html"), *(STATIC / name for name in ("css", "js", "img", "vendor"))]:
            if path.exists():
                build_data["force_include"][str(path)] = f"glyphlive/static/{path.name}"


if __name__ == "__main__":
    vendor()
