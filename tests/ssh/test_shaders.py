"""A shader duel in a terminal: the referee's frames, and the compiler's log."""

from glyphlive.terminal.palette import to_rgb
from tests.shader.samples import gauge, shader
from tests.support.server import script, until
from tests.support.ssh import ssh_viewer


async def test_gpu_frames_in_half_blocks_beside_the_log(server):
    async with ssh_viewer(server.ssh_port, 204, 32) as viewer:
        await server.start(script(gauge("glsl")), script(shader("glsl", "iTime")), kind="glsl")
        await viewer.shows("GPU frames", "COMPILE_ERROR", "'iTime' : undeclared identifier")
        await until(lambda: viewer.lines[30].startswith("│" + "▀" * 100))
        ink = to_rgb(viewer.grid())[0][1:31, 1:101].astype(int)
        assert (ink[:, 90, 0] - ink[:, 10, 0]).mean() > 170 and (ink[27, :, 1] - ink[3, :, 1]).mean() > 170
