"""The HTTP and websocket transport."""
