"""Ratings, tournaments and the always-on channel."""
