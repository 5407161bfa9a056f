"""A shader duel in a terminal: the referee's frames, and the compiler's log."""

from glyphlive.terminal.palette import to_rgb
from tests.shader.samples import gauge, shader
from tests.support.server import script
from tests.support.ssh import ssh_viewer


async def test_gpu_frames_in_half_blocks_beside_the_log(server):
    async with ssh_viewer(server.ssh_port, 204, 32) as viewer:
        await server.start(script(gauge("glsl")), script(shader("glsl", "iTime")), kind="glsl")
        await viewer.shows("GPU frames", "COMPILE_ERROR", "'iTime' : undeclared identifier", "▀" * 50)
        ink, _ = to_rgb(viewer.grid())
        red, green = ink[1:31, 1:101, 0].astype(int), ink[1:31, 1:101, 1].astype(int)
        assert (red[:, 90] - red[:, 10]).mean() > 170 and (green[27] - green[3]).mean() > 170
