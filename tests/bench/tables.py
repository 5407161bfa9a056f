"""Figures as Markdown."""

import os
import platform
import re
from pathlib import Path

import numpy as np


def print_table(title, header, rows, note=None):
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n### {title}\n")
    print("\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines))
    print(f"\n{note}" if note else "", flush=True)


def number(value):
    """About three significant digits, never in exponent form."""
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def ms(seconds):
    return f"{number(seconds * 1000)} ms"


def kb(size_bytes):
    return f"{number(size_bytes / 1000)} kB"


def times(ratio):
    return f"{number(ratio)}×"


def met(target, reached):
    return f"{target}: {'met' if reached else '**missed**'}"


def percentile(values, percent):
    return float(np.percentile(values, percent))


def hardware():
    """One line on the machine, with its load, since a busy one spoils every delay."""
    info = Path("/proc/cpuinfo")
    model = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{platform.system()} {platform.release().split('-')[0]}, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f} at the start"
    )
