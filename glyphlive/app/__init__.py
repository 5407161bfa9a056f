"""The only place that wires the parts together.

`origin` holds duels, `front` listens, `server` is the two with a presenter, and `edge` is a front on the bus.
Names are imported on first use, so that an edge never loads the model client or the sandbox.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glyphlive.app.edge import Edge as Edge
    from glyphlive.app.edge import open_edge as open_edge
    from glyphlive.app.front import Listen as Listen
    from glyphlive.app.origin import Origin as Origin
    from glyphlive.app.origin import open_gate as open_gate
    from glyphlive.app.origin import open_origin as open_origin
    from glyphlive.app.server import Server as Server
    from glyphlive.app.server import open_server as open_server
else:
    _MODULES = {
        "edge": ("Edge", "open_edge"),
        "front": ("Listen",),
        "origin": ("Origin", "open_gate", "open_origin"),
        "server": ("Server", "open_server"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(name)
