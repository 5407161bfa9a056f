"""A duel from request to verdict."""
