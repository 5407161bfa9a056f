"""A scriptable OpenAI-compatible endpoint on loopback: the only stand-in that the tests use.

    with StandIn() as provider:
        provider.script("alpha", Say(fenced(CODE)))             # replies in order; the last one repeats
        provider.script("beta", Fail(429), Say("..."))
        provider.default = lambda body: Say(body["model"])      # any reply may be a function of the request
        config.write_text(provider.toml())                      # contestants are then mock/alpha, mock/beta

It serves from a thread of its own, so synchronous tests and subprocesses can use it too.
"""

import asyncio
import json
import threading
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from aiohttp import web

from glyphlive.config import load_config
from glyphlive.models.calls import Call
from glyphlive.models.gate import Gate
from glyphlive.models.providers import Providers
from glyphlive.vault import Vault

USAGE = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 150}
SCRIPT = "process.stdout.write('\\x1b[32mhello\\x1b[0m');"


def fenced(code=SCRIPT, tag="js"):
    return f"```{tag}\n{code}\n```"


def event(payload):
    return b"data: " + json.dumps(payload).encode() + b"\n\n"


def delta(finish=None, **fields):
    return event({"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]})


DONE = b"data: [DONE]\n\n"


@dataclass
class Raw:
    """Exact bytes, written piece by piece. A `threading.Event` among them is waited for, a number slept."""

    pieces: list
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/event-stream"})
    abort: bool = False  # drop the connection instead of ending the body


def Say(text="", *, reasoning="", finish="stop", usage=USAGE, tools=(), step=16, pause_s=0, hold=None):
    """A streamed answer. `tools` is [(name, arguments)]; `hold` is an Event awaited before the finish."""
    pieces = [delta(role="assistant", content=None)]
    for name, whole in (("reasoning_content", reasoning), ("content", text)):
        for start in range(0, len(whole), step):
            pieces += [delta(**{name: whole[start : start + step]}), *([pause_s] if pause_s else [])]
    for index, (name, arguments) in enumerate(tools):
        opening = {"index": index, "id": f"call_{index}", "function": {"name": name, "arguments": ""}}
        rest = {"index": index, "function": {"arguments": json.dumps(arguments)}}
        pieces += [delta(tool_calls=[opening]), delta(tool_calls=[rest])]
    pieces += [hold] if hold else []
    pieces.append(delta("tool_calls" if tools else finish))
    pieces += [event({"choices": [], "usage": usage})] if usage else []
    return Raw([*pieces, DONE])


def Json(payload, status=200, headers=None):
    return Raw(
        [json.dumps(payload).encode()], status, {"Content-Type": "application/json", **(headers or {})}
    )


def Fail(status, message="It went wrong", headers=None, **fields):
    """An HTTP error. It asks for no wait, so that retries are quick."""
    return Json({"error": {"message": message, **fields}}, status, {"Retry-After": "0", **(headers or {})})


def Hang():
    return Raw([threading.Event()])


@dataclass
class Request:
    path: str
    query: dict
    headers: dict  # names in lower case
    body: dict | None


class StandIn:
    def __init__(self):
        self.default = Say(fenced())
        self.requests = []
        self.routes = {  # every path but the chat endpoint; a function here is given the Request
            "/v1/models": lambda _: Json({"data": [{"id": model} for model in self._scripts]}),
            "/api/show": Json({"capabilities": ["completion"]}),
        }
        self._scripts = {}

    @property
    def chats(self):
        """The body of each chat request so far."""
        return [request.body for request in self.requests if request.path.endswith("/chat/completions")]

    def script(self, model, *replies):
        self._scripts[model] = list(replies)

    def toml(self, name="mock", *, prices=None, **settings):
        """A provider's section. It is a cloud unless `local=True`; `prices` is {model: (input, output)}."""
        lines = [f"[providers.{name}]"]
        lines += [f"{key} = {json.dumps(value)}" for key, value in {"base_url": self.url, **settings}.items()]
        for model, (per_input, per_output) in (prices or {}).items():
            lines.append(f'prices."{model}" = {{ input = {per_input}, output = {per_output} }}')
        return "\n".join(lines) + "\n"

    def __enter__(self):
        listening = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(listening)), daemon=True)
        self._thread.start()
        assert listening.wait(60)
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, listening):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        app = web.Application(client_max_size=16 * 1024**2)
        app.router.add_route("*", "/{path:.*}", self._handle)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        listening.set()
        await self._stop.wait()
        await runner.cleanup()

    async def _handle(self, http):
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = Request(
            http.path, dict(http.query), headers, await http.json() if http.body_exists else None
        )
        self.requests.append(request)
        reply = self._choose(request)
        response = web.StreamResponse(status=reply.status, headers=reply.headers)
        with suppress(ConnectionError):
            await response.prepare(http)
            for piece in reply.pieces:
                if isinstance(piece, bytes):
                    await response.write(piece)
                elif isinstance(piece, threading.Event):
                    while not piece.is_set():
                        await asyncio.sleep(0.005)
                else:
                    await asyncio.sleep(piece)
            if reply.abort:
                http.transport.close()
        return response

    def _choose(self, request):
        if request.path != "/v1/chat/completions":
            reply = self.routes.get(request.path, Raw([b"404 page not found"], 404))
            return reply(request) if callable(reply) else reply
        replies = self._scripts.get(request.body["model"]) or [self.default]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request.body) if callable(reply) else reply
        return Say(reply) if isinstance(reply, str) else reply


@asynccontextmanager
async def gate_for(folder, toml):
    """A real gate with this configuration. Its data folder is `folder/data`, its vault `folder/vault`."""
    path = folder / "glyphlive.toml"
    path.write_text(toml)
    config = load_config(path)
    providers = Providers(config, folder / "data")
    async with Gate(providers, Vault(folder / "vault"), config.budget.monthly_cap_usd) as gate:
        yield gate


def call(model="mock/m", text="Hello", max_tokens=1000, purpose="show", **settings):
    return Call(model, [{"role": "user", "content": text}], max_tokens, purpose, **settings)
