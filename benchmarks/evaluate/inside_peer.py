"""This plays one episode in browser-use's own venv, and stops when its input is closed.

The first line of input is the job. Each line of output is an object of news about the run.
"""

import asyncio
import itertools
import json
import sys
from typing import Any
from urllib.parse import urljoin

from browser_use import Agent, ChatOpenAI  # pyright: ignore[reportMissingImports]

from ..rig.inside_peer import FASTEST, new_session


def report(**news: Any) -> None:
    print(json.dumps(news), file=sys.__stdout__, flush=True)


def counted_model(job: dict[str, Any]) -> Any:
    """Calls are counted at the client, so that replies which it cannot parse count too."""
    usage = {"calls": 0, "promptTokens": 0, "completionTokens": 0}
    model = ChatOpenAI(**job["endpoint"], add_schema_to_system_prompt=True, timeout=job["patience"])
    client = model.get_client()
    create = client.chat.completions.create

    async def counted(**request: Any) -> Any:
        reply = await create(**request, extra_body=job["extra_body"])
        usage["calls"] += 1
        if reply.usage:
            usage["promptTokens"] += reply.usage.prompt_tokens
            usage["completionTokens"] += reply.usage.completion_tokens
        report(usage=usage)
        return reply

    client.chat.completions.create = counted
    model.get_client = lambda: client
    report(usage=usage, steps=0)
    return model


async def play(job: dict[str, Any]) -> None:
    session = new_session(job["browser"], allowed_domains=[urljoin(job["url"], "/")])
    agent = Agent(
        task=job["task"],
        llm=counted_model(job),
        browser_session=session,
        initial_actions=[{"navigate": {"url": job["url"], "new_tab": False}}],
        llm_timeout=job["patience"],
        step_timeout=job["patience"],
        register_new_step_callback=lambda _state, _reply, number: report(steps=number),
        enable_signal_handler=False,
        **FASTEST,
    )
    ended = itertools.count(1)

    async def after_step(_: Any) -> None:
        if next(ended) == job["steps"] and job["end_early"]:
            agent.stop()

    # Its last step can only end the task, as Handiwork's closing call does.
    running = asyncio.create_task(agent.run(max_steps=job["steps"] + 1, on_step_end=after_step))

    def stop(_: object) -> None:
        agent.stop()
        running.cancel()

    closed = asyncio.create_task(asyncio.to_thread(sys.stdin.read))
    closed.add_done_callback(stop)
    try:
        history = await running
        errors = [error for error in history.errors() if error]
        report(
            status="completed" if history.is_successful() else "incomplete",
            answer=history.final_result() or "",
            error=errors[-1] if errors and not history.is_done() else None,
        )
    except asyncio.CancelledError:
        pass
    finally:
        await session.kill()
        report(ended=True)  # upon which its input is closed


if __name__ == "__main__":
    sys.stdout = sys.stderr
    asyncio.run(play(json.loads(sys.stdin.readline())))
