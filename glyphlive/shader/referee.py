"""Who decides a shader's official result: a headless browser, or else a presenter's page that volunteers."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterator
from typing import Self

from glyphlive.duel.records import Kind
from glyphlive.errors import Unavailable
from glyphlive.shader.chromium import can_sandbox, find_chromium
from glyphlive.shader.headless import HeadlessPage, open_headless
from glyphlive.shader.ruling import Allowance, Case, Ruling, read_report

Volunteer = Callable[[Case], Awaitable[str]]
"""Gives a case to a presenter's page and returns its report. Raises Unavailable if the page goes away."""

ROOT_WARNING = (
    "The shader referee runs without Chromium's sandbox, which root cannot have. "
    "Run glyphlive as an ordinary user."
)
_HOW_TO_GET_ONE = (
    "Install Chrome or Chromium (`sudo apt install chromium`, or `brew install --cask google-chrome`), "
    "give its path as `chromium` under [server] in the config file, or choose to referee in the "
    "presenter's page."
)

log = logging.getLogger(__name__)


class Referee:
    """An async context manager. The browser starts with the first shader, and afresh after any trouble."""

    def __init__(self, chromium: str | None = None, allowance: Allowance | None = None) -> None:
        self.page_allowed = False
        self._chromium = chromium
        self.allowance = allowance or Allowance()
        self._volunteers: list[Volunteer] = []
        self._browser = contextlib.AsyncExitStack()
        self._page: HeadlessPage | None = None
        self._warned = False
        self._turn = asyncio.Lock()  # two shaders at once would share a GPU, and the blame for hanging it

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._kill_browser()

    def problem(self) -> str | None:
        """Why there is no referee and how to get one, for the presenter; None if there is one."""
        if find_chromium(self._chromium) or self._volunteer():
            return None
        if self.page_allowed:
            return "Shaders are refereed in the presenter's page, and none is open. Open /present."
        missing = f"{self._chromium} is not a program" if self._chromium else "no browser was found"
        return f"Shader duels need a referee, and {missing}. {_HOW_TO_GET_ONE}"

    def warning(self) -> str | None:
        """What the presenter should know about the referee that there is."""
        return ROOT_WARNING if not can_sandbox() and find_chromium(self._chromium) else None

    @contextlib.contextmanager
    def volunteering(self, volunteer: Volunteer) -> Iterator[None]:
        self._volunteers.append(volunteer)
        try:
            yield
        finally:
            self._volunteers.remove(volunteer)

    async def judge(self, kind: Kind, source: str) -> Ruling:
        """Compiles and films `source` exactly as given. Cancelling kills the browser.

        Raises Unavailable, with a message for the presenter, when the fault is not the shader's.
        """
        case = Case(kind, source, self.allowance)
        async with self._turn:
            try:
                return await self._judge_headless(case)
            except Unavailable:
                if volunteer := self._volunteer():
                    return await _rule(volunteer, case)
                raise

    def _volunteer(self) -> Volunteer | None:
        return self._volunteers[-1] if self.page_allowed and self._volunteers else None

    async def _judge_headless(self, case: Case) -> Ruling:
        healthy = False
        try:
            page = await self._open_page()
            ruling = await _rule(page.report, case)
            healthy = ruling.status != "TIMEOUT"
            return ruling
        finally:
            if not healthy:
                await self._kill_browser()

    async def _open_page(self) -> HeadlessPage:
        if self._page and await self._page.responds():
            return self._page
        await self._kill_browser()
        program = find_chromium(self._chromium)
        if program is None:
            raise Unavailable(self.problem())
        if not can_sandbox() and not self._warned:
            self._warned = True
            log.warning(ROOT_WARNING)
        self._page = await self._browser.enter_async_context(open_headless(program))
        return self._page

    async def _kill_browser(self) -> None:
        self._page = None
        await self._browser.aclose()


async def _rule(report: Volunteer, case: Case) -> Ruling:
    try:
        async with asyncio.timeout(case.allowance.deadline_s):
            return read_report(await report(case))
    except TimeoutError:
        return Ruling(status="TIMEOUT", detail="It froze the referee.")
