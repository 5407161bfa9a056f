"""Time and peak memory of `glyphlive lab import`, start-up included, on made-up exports.

python -m tests.bench.lab_import [TASKS…]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from glyphlive.lab.files import Lab
from glyphlive.spreadsheet import write_csv
from tests.bench.tables import hardware, number, print_table
from tests.support import exports

OPENINGS = [
    "Write a Python function that", "Draft an email to my team saying", "Plan a trip to Lisbon so that",
    "Should I ask my doctor whether", "Explain why", "Write a YouTube script on how",
]  # fmt: skip
REPLY = "A made-up reply of about the usual length. " * 35

# A child's peak memory starts from its parent's, so a small process stands between.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def prompts(count):
    """Of 20 to 60 words, drawn from 20,000 by Zipf's law."""
    chance = random.Random(count)
    words = ["".join(chance.choices("etaoinshrdlucmpk", k=chance.randint(3, 9))) for _ in range(20_000)]
    drawn = chance.choices(words, [1 / rank for rank in range(1, 20_001)], k=count * 40 + 60)
    for n in range(count):
        yield f"{chance.choice(OPENINGS)} {' '.join(drawn[n * 40 : n * 40 + chance.randint(20, 60)])} ({n})"


def chatgpt(count):
    return json.dumps([exports.chatgpt_chat([it, "yes, continue"], REPLY) for it in prompts(count)]).encode()


def claude_code(count):
    turn, result = exports.claude_code_turn, [{"type": "tool_result", "content": REPLY}]
    turns = ((turn(it, session=it[-9:]), turn(REPLY, "assistant"), turn(result)) for it in prompts(count))
    return exports.jsonl(record for records in turns for record in records)


def table(count):
    return write_csv([["prompt"], *([prompt] for prompt in prompts(count))])


def imported(path, folder):
    command = [Path(sys.executable).with_name("glyphlive"), "lab", "import", path]
    command += ["--vault", folder / "vault", "--data", folder / "data"]
    started = time.perf_counter()
    peak_bytes = int(subprocess.check_output([sys.executable, "-c", MEASURED, *command]))
    return f"{number(time.perf_counter() - started)} s", f"{peak_bytes / 1e6:.0f} MB"


def main():
    machine, rows = hardware(), []
    for name, write in (("ChatGPT", chatgpt), ("Claude Code", claude_code), ("CSV", table)):
        for count in map(int, sys.argv[1:] or (10_000, 100_000)):
            with tempfile.TemporaryDirectory() as temporary:
                folder = Path(temporary)
                size_bytes = (folder / "export").write_bytes(write(count))
                figures = imported(folder / "export", folder)
                added = len(Lab(folder / "vault", 0, {}).tasks())
                rows.append([name, f"{number(size_bytes / 1e6)} MB", f"{added:,}", *figures])
    print_table("Importing history", ["Export", "Size", "Tasks added", "Time", "Peak memory"], rows, machine)


if __name__ == "__main__":
    main()
