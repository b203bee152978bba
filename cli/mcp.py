"""The command that serves MCP on standard input and output."""

import typer

from .common import configure, finish

app = typer.Typer()


@app.command()
def mcp() -> None:
    """Serve errands and recipes as MCP tools, to the program that started this command."""

    async def main() -> None:
        settings = configure()
        from ..api.mcp.transports import serve_stdio
        from ..runs.opening import open_engine

        async with open_engine(settings) as engine:
            await serve_stdio(engine)

    finish(main())
