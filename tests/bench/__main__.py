"""`make bench` runs every benchmark, one after another; `make bench ARGS="web ssh"` runs only those."""

import subprocess
import sys

BENCHMARKS = [
    "web", "ssh", "edges", "features", "running", "pictures", "pages",
    "ranking", "lab", "lab_import", "lab_page",
]  # fmt: skip

chosen = sys.argv[1:] or BENCHMARKS
if unknown := set(chosen) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark called {', '.join(unknown)}. Choose from: {' '.join(BENCHMARKS)}.")
failed = [name for name in chosen if subprocess.run([sys.executable, "-m", f"tests.bench.{name}"]).returncode]
sys.exit(f"These benchmarks failed: {', '.join(failed)}." if failed else 0)
