import io

import msgspec
import pytest
from PIL import Image

from glyphlive.errors import BadInput, Unavailable
from glyphlive.shader.footage import Footage, decode_footage, encode_footage
from glyphlive.shader.ruling import read_report


def picture(colour="red", size=(10, 6), format="WEBP"):
    data = io.BytesIO()
    Image.new("RGB", size, colour).save(data, format)
    return data.getvalue()


def test_a_frame_stays_on_show_until_the_next():
    made = Footage(10, 6, [0, 2], [picture("red"), picture("blue", format="JPEG")])
    footage = decode_footage(encode_footage(made))
    assert [footage.index_at(t) for t in (-1, 0, 1.99, 2, 9)] == [0, 0, 0, 1, 1]
    assert [footage.rgb(index)[3, 5].argmax() for index in (0, 1)] == [0, 2]
    assert footage.rgb(0, (5, 3)).shape == (3, 5, 3)


@pytest.mark.parametrize(
    "change",
    [{"times": [1, 0]}, {"times": [0]}, {"times": [], "frames": []}, {"width": 10**6}, {"frames": 1}],
)
def test_malformed_footage_is_refused(change):
    fields = {"width": 10, "height": 6, "times": [0, 1], "frames": [b"", b""]}
    with pytest.raises(BadInput, match="not a shader's footage"):
        decode_footage(msgspec.json.encode(fields | change))


@pytest.mark.parametrize("frame", [b"", picture()[:-9], picture(size=(600, 360)), picture(format="PNG")])
def test_a_frame_that_is_not_what_it_claims_is_refused(frame):
    with pytest.raises(BadInput, match="Frame 0"):
        Footage(10, 6, [0], [frame]).rgb(0)


@pytest.mark.parametrize(
    "report", ["", "[]", '{"type": "judged"}', '{"type": "unable", "reason": "No GPU."}']
)
def test_a_report_without_a_ruling_blames_no_shader(report):
    with pytest.raises(Unavailable):
        read_report(report)
