"""The show in a terminal: the SSH endpoint and `glyphlive watch`."""
