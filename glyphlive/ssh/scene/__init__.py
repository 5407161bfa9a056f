"""Decides what a viewer's window shows, and where. Nothing here does I/O or reads a clock."""
