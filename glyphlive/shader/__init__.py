"""Compiling and judging a shader in a real browser."""
