"""Turns cells into the bytes that a viewer's terminal gets. Nothing here does I/O or knows of duels."""
