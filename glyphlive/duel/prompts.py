"""The prompts on offer. The first of each kind is its default."""

from msgspec import Struct

from glyphlive.duel.records import Corner, Kind


class Preset(Struct, frozen=True):
    title: str
    prompt: str


def _terminal(title: str, subject: str) -> Preset:
    rules = (
        "Write a single Node.js script that animates the terminal for 5 seconds using ONLY raw ANSI escape "
        "codes. No libraries, no dependencies, no external processes. Output only code."
    )
    return Preset(title, f"{subject} {rules} The terminal is 100 columns by 30 rows." if subject else rules)


_SHADERS = [
    Preset("Neon tunnel", "Draw an animated neon tunnel that the camera flies through."),
    Preset("Ocean at sunset", "Draw an animated ocean at sunset, with the light glinting on moving waves."),
    Preset("Black hole", "Draw a black hole with a swirling accretion disc that bends the stars behind it."),
    Preset("Lava lamp", "Draw a lava lamp whose glowing blobs rise, merge and part."),
    Preset(
        "City in the rain", "Draw a city skyline at night, seen through a window with rain running down it."
    ),
]

PRESETS: dict[Kind, list[Preset]] = {
    "terminal": [
        _terminal("Anything goes", ""),
        _terminal("Fireworks", "Show fireworks bursting over a city skyline."),
        _terminal("Spinning solid", "Show a lit, shaded 3D solid turning in space."),
        _terminal("Aquarium", "Show an aquarium with fish, bubbles and swaying weed."),
        _terminal("Campfire", "Show a campfire at night, with sparks rising into the stars."),
        _terminal("Tiny story", "Tell a story with a beginning, a middle and an end, without words."),
    ],
    "glsl": _SHADERS,
    "wgsl": _SHADERS,
}


def repair_prompt(task: str, failed: Corner) -> str:
    """The task again, with the model's own code and the log, both verbatim."""
    return (
        f"{task}\n\nYou answered with this code:\n\n````\n{failed.code}\n````\n\n"
        f"It failed with this log:\n\n````\n{failed.log or failed.detail}\n````\n\n"
        "Fix it, and output only the complete corrected code."
    )
