"""The frames that the referee saw a shader draw. Their JSON is a corner's `.frames` artifact."""

import io
from bisect import bisect_right
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray
from PIL import Image

from glyphlive.errors import BadInput

Length = Annotated[int, Meta(ge=1, le=1024)]


class Footage(Struct, frozen=True):
    """`frames[i]` is a WebP or JPEG picture, drawn with `u_time` at `times[i]`. The shape is 5:3."""

    width: Length
    height: Length
    times: Annotated[list[float], Meta(min_length=1, max_length=300)]
    frames: list[bytes]

    def __post_init__(self) -> None:
        if len(self.frames) != len(self.times) or self.times != sorted(self.times):
            raise ValueError("footage needs one frame for each time, in order")

    def index_at(self, t: float) -> int:
        """The frame that is on show at second `t`."""
        return max(0, bisect_right(self.times, t) - 1)

    def image(self, index: int) -> Image.Image:
        try:
            with Image.open(io.BytesIO(self.frames[index]), formats=["WEBP", "JPEG"]) as picture:
                if picture.size != (self.width, self.height):
                    raise BadInput(f"Frame {index} of the footage is not {self.width}×{self.height}.")
                return picture.convert("RGB")
        except (OSError, Image.DecompressionBombError) as error:
            raise BadInput(f"Frame {index} of the footage is not a whole WebP or JPEG picture.") from error

    def rgb(self, index: int, size: tuple[int, int] | None = None) -> NDArray[np.uint8]:
        """A frame as height × width × 3, scaled to `size` (width, height) if one is given."""
        image = self.image(index)
        return np.asarray(image.resize(size, Image.Resampling.HAMMING) if size else image)


def encode_footage(footage: Footage) -> bytes:
    return msgspec.json.encode(footage)


def decode_footage(data: bytes) -> Footage:
    try:
        return msgspec.json.decode(data, type=Footage)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(f"This is not a shader's footage: {error}.") from error
