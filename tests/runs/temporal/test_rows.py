import asyncio
import signal
import threading

from support.product import until
from support.rows import Club


async def test_another_worker_finishes_a_job_whose_worker_was_killed_in_mid_row(
    cluster, serve, workers, model, site
):
    app = await serve(takeover_seconds=4)
    (first,) = await workers(1, approvals="never", takeover_seconds=4)
    club, killed = Club(site, 5), threading.Event()
    club.on_post = lambda: len(club.posts) == 4 and killed.wait(120)
    job = club.job(app, model)
    running = asyncio.create_task(job.run())
    await until(lambda: len(club.posts) == 4)
    first.send_signal(signal.SIGKILL)
    killed.set()
    await workers(1, approvals="never", takeover_seconds=4)

    assert await running == "completed"
    assert club.has_each_once()
    assert await job.column("Status") == ["done"] * 5
    assert [request.query["name"] for request in site.hits("/find")] == ["Guest 003"]
    assert "Guest 004" not in job.by_model
