"""Ghost replays: the prompts in a person's history exports become tasks.

sources.py finds the files, formats.py recognises and reads each, sieve.py decides what to keep, and intake.py
sorts and stores it.
"""

from glyphlive.lab.importers.intake import import_paths
from glyphlive.lab.importers.report import Report

__all__ = ["Report", "import_paths"]
