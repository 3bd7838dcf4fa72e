"""The server's life: which folders it serves, progress, and exiting with its client."""

import asyncio
import logging
import os
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from fc_lsp import __version__
from fc_lsp.engine import Engine
from fc_lsp.errors import UserError
from fc_lsp.files.locations import path_of
from fc_lsp.live_settings import LiveSettings
from fc_lsp.mcp import tools
from fc_lsp.present.status import describe_work
from fc_lsp.processes import Worker
from fc_lsp.settings import require_valid
from fc_lsp.text import printable

log = logging.getLogger(__name__)

_INSTRUCTIONS = (
    "Code search over this project, always up to date. Call search before you grep or read files, "
    "uses for callers, outline before you read a long file, and related before you change code."
)
_PROGRESS_SECONDS = 0.25
_ROOTS_SECONDS = 5
Context = ServerRequestContext[Any]


class _Handlers:
    def __init__(self, engine: Engine, settings: LiveSettings, folders: Sequence[str], usual_folder: str) -> None:
        self._engine, self._settings, self._tools = engine, settings, tools.Tools(engine)
        self._usual_folder = usual_folder
        self._asks_for_roots = not folders
        self._roots: set[str] = set()
        self._serve(folders)

    async def list_tools(self, _context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tools.description(name),
                    input_schema=tools.input_schema(name),
                    annotations=types.ToolAnnotations(
                        read_only_hint=True,
                        destructive_hint=False,
                        idempotent_hint=True,
                        # Only a deep search reaches outside.
                        open_world_hint=name == "search" and not self._engine.settings.remote.no_external,
                    ),
                )
                for name in tools.TOOLS
            ]
        )

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            call = tools.parse_call(params.name, params.arguments)
            if self._settings.refresh():
                self._engine.configure(self._settings.user, self._settings.current)
            # As on the command line: a line that cannot be read may be the one that excludes a folder.
            require_valid((self._settings.current, self._settings.problems))
            capabilities = context.session.client_capabilities
            if self._asks_for_roots and capabilities and capabilities.roots is not None:
                # Asked at each call, as the newer protocol has no notice of a change. It has the call made again.
                if context.session.can_send_request:
                    await self._ask_for_roots(context)
                elif isinstance(answer := (params.input_responses or {}).get("roots"), types.ListRootsResult):
                    self._serve_roots(answer)
                else:
                    return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
            if not self._roots:
                self._serve([self._usual_folder])
            if not self._engine.workspaces:
                raise UserError(f"{self._engine.status().notices[0].message} Or start `fc-lsp mcp PATH`.")
            async with self._progress(context) as report:
                text, failed = await self._tools.call(call, report), False
        except UserError as error:
            text, failed = printable(str(error)), True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def _ask_for_roots(self, context: Context) -> None:
        try:
            asking = context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
            self._serve_roots(await asyncio.wait_for(asking, _ROOTS_SECONDS))
        except (MCPError, TimeoutError, ValueError) as error:
            log.warning("The client gave no roots: %s", type(error).__name__)
            self._asks_for_roots = False

    def _serve_roots(self, answer: types.ListRootsResult) -> None:
        self._serve(list(filter(None, (path_of(str(root.uri)) for root in answer.roots))) or [self._usual_folder])

    def _serve(self, folders: Sequence[str]) -> None:
        roots = set(map(self._engine.add_folder, folders))
        for root in self._roots - roots:
            self._engine.remove_folder(root)
        self._roots = roots

    @asynccontextmanager
    async def _progress(self, context: Context) -> AsyncIterator[Callable[[str], None]]:
        """Reports a long wait, which also keeps the client from giving up. It yields a way to name the present step."""
        steps: list[str] = []

        async def report() -> None:
            for count in range(1, sys.maxsize):
                await asyncio.sleep(_PROGRESS_SECONDS)
                message = steps[-1] if steps else describe_work(self._engine.status())
                await context.session.report_progress(count, None, printable(message))

        task = asyncio.create_task(report())
        try:
            yield steps.append
        finally:
            task.cancel()


def serve(folders: Sequence[str], usual_folder: str, settings: LiveSettings, worker: Worker | None) -> None:
    """Until the input ends. Without folders, it serves the client's roots, or else the usual folder."""

    async def live() -> None:
        engine = Engine(settings.user, settings.current, watch=True, on_change=lambda: None, warm_worker=worker)
        handlers = _Handlers(engine, settings, folders, usual_folder)
        server = Server(
            "fc-lsp",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=handlers.list_tools,
            on_call_tool=handlers.call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
        await engine.close()
        # Threads may still be in native code, and the interpreter would wait for them.
        os._exit(0)

    asyncio.run(live())
