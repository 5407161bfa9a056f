"""Puts the pages, and the third-party files that `static/vendor.toml` lists, into the wheel."""

import json
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STATIC = Path(__file__).parent / "static"
FOLDERS = ("css", "js", "img", "parts", "vendor")


def vendor() -> None:
    """Copies each listed package's files and licence from node_modules to static/vendor."""
    shutil.rmtree(STATIC / "vendor", ignore_errors=True)
    for folder, entry in tomllib.loads((STATIC / "vendor.toml").read_text()).items():
        package = STATIC / "node_modules" / entry["package"]
        target = STATIC / "vendor" / folder
        target.mkdir(parents=True)
        for name in entry["files"]:
            shutil.copy(package / name, target)
        shutil.copy(STATIC / "node_modules" / entry.get("licence_from", entry["package"]) / "LICENSE", target)
        if "slices" in entry:
            vendor_slices(package, target, **entry["slices"])


def vendor_slices(package: Path, target: Path, family: str, covering: str) -> None:
    """Copies the slices of a Fontsource font that hold some characters, and writes faces.css for them."""
    faces = []
    for key, ranges in json.loads((package / "unicode.json").read_text()).items():
        held = sorted(code_points(ranges) & code_points(covering))
        if held and key.startswith("["):
            name = f"{package.name}-{key.strip('[]')}-400-normal.woff2"
            shutil.copy(package / "files" / name, target)
            listed = ",".join(f"U+{point:X}" for point in held)
            faces.append(f'@font-face{{font-family:"{family}";src:url({name});unicode-range:{listed}}}\n')
    (target / "faces.css").write_text("".join(faces))


def code_points(unicode_range: str) -> set[int]:
    spans = (span.removeprefix("U+").split("-") for span in unicode_range.split(","))
    return {point for ends in spans for point in range(int(ends[0], 16), int(ends[-1], 16) + 1)}


class StaticFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("npm"):
            raise SystemExit("Installing glyphlive from source needs npm. Install Node.js 20 or later.")
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts"], cwd=STATIC, check=True)
        vendor()
        if version == "editable":
            return  # the checkout's own static/ is served
        # One entry at a time: force_include ignores .gitignore and would pack node_modules.
        for path in [*STATIC.glob("*.html"), *(STATIC / name for name in FOLDERS)]:
            if path.exists():
                build_data["force_include"][str(path)] = f"glyphlive/static/{path.name}"


if __name__ == "__main__":
    vendor()
