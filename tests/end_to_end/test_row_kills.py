"""`kill -9` during a form job. ROW_KILLS, KILL_ROWS and KILL_SEED say how often, and when."""

import asyncio
import os
import random
import sys

import pytest

from support.cast import Gate, done
from support.forked import forked_server
from support.product import until
from support.rows import Club

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGKILL")

KILLS = int(os.environ.get("ROW_KILLS", "2"))
ROWS = int(os.environ.get("KILL_ROWS", "6"))
SEED = int(os.environ.get("KILL_SEED", "1"))


async def test_no_row_is_lost_or_repeated_whenever_the_server_is_killed(model, site):
    dice, club = random.Random(SEED), Club(site, ROWS)
    # Each row opens the form and sends it, so moments count from these requests.
    moments = sorted(dice.randrange(1, 2 * ROWS - 2) for _ in range(KILLS))
    async with forked_server(model, approvals="never") as server:
        job = club.job(server.client, model)
        await job.begin()
        kills = 0
        for moment in moments:
            seen = len(site.requests)
            while len(site.requests) == seen or 2 * len(club.posts) + 1 < moment:
                await asyncio.sleep(0.001)
            await asyncio.sleep(dice.random() ** 2 * 0.5 * (len(club.posts) < ROWS - 2))
            await server.crash()
            kills += 1
            assert (await job.app.detail(job.run_id))["status"] == "interrupted"
            if drafts := (await job.app.detail(job.run_id))["datasets"][1:]:
                assert len(club.posts) - 1 <= drafts[0]["rowCount"] <= len(club.posts)
            async with job.app.stream("POST", f"/api/v1/runs/{job.run_id}/resume", json={}):
                pass
        events = await job.app.follow(job.run_id)
        assert events.status == "completed"
        assert club.has_each_once()
        assert await job.column("Status") == ["done"] * ROWS
    doubted = {r.query["name"] for r in site.hits("/find")}
    print(f"{kills} kills, {len(doubted)} rows looked up, {len(model.chats)} model calls")


async def test_a_row_whose_reply_the_model_had_yet_to_judge_is_looked_up_not_sent_again(
    model, site
):
    club, judging = Club(site, 1), Gate(done())
    async with forked_server(model, approvals="never") as server:
        job = club.job(server.client, model)
        job.turn = lambda chat, row: judging if "Welcome" in chat.last else club.turn(chat, row)
        await job.begin()
        await until(judging.reached.is_set)
        await server.crash()
        judging.opened.set()
        assert await job.answer() == "completed"
    assert club.has_each_once()
    assert len(site.hits("/find")) == 1
