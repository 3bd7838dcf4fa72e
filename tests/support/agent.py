"""A coding agent: the official MCP client, talking to `fc-lsp mcp` in a sandbox."""

import asyncio

from mcp import Client, StdioServerParameters


def drive(box, conversation, *given, cwd=None, **options):
    """Runs `conversation(call, client)`. `call` gives a tool's text, which must be an error if it `fails`."""

    async def run():
        command, *arguments = [*box.command, "mcp", *map(str, given)]
        server = StdioServerParameters(command=command, args=arguments, env=box.env, cwd=cwd or box.root)
        async with Client(server, **options) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                (content,) = result.content
                assert result.is_error == fails, content.text
                return content.text

            await conversation(call, client)

    asyncio.run(run())
