"""Scanning, running, recording and drawing a script."""
