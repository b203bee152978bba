"""Runs in browser-use's own venv. Each line of input is an errand; each of output, its answer."""

import asyncio
import json
import sys
from typing import Any

from browser_use import Agent, BrowserSession, ChatOpenAI  # pyright: ignore[reportMissingImports]

FASTEST = {"flash_mode": True, "use_vision": False, "use_judge": False}


def new_session(browser: str, **options: Any) -> Any:
    return BrowserSession(
        executable_path=browser,
        headless=True,
        chromium_sandbox=False,
        enable_default_extensions=False,
        user_data_dir=None,
        highlight_elements=False,
        minimum_wait_page_load_time=0,
        wait_for_network_idle_page_load_time=0,
        wait_between_actions=0,
        viewport={"width": 1280, "height": 900},  # Handiwork's, and smaller than its own default
        args=[
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--no-proxy-server",
            "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",  # as Handiwork does
        ],
        **options,
    )


async def run(task: str, max_steps: int, model: str, browser: str) -> str:
    session = new_session(browser)
    agent = Agent(
        task=task,
        llm=ChatOpenAI(model="scripted", base_url=model, api_key="scripted", max_retries=0),
        browser_session=session,
        **FASTEST,
    )
    try:
        history = await agent.run(max_steps=max_steps)
    finally:
        await session.kill()
    return history.final_result() or str(history.errors())


async def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    while line := await asyncio.to_thread(sys.stdin.readline):
        print(json.dumps(await run(**json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    asyncio.run(main())
