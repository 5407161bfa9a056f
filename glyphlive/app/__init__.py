"""The only place that wires the parts together.

`origin` holds duels, `front` listens, `server` is the two with a presenter, and `edge` is a front on the bus.
"""
