"""Calling models: providers, the streaming client, and the gate that every call passes."""
