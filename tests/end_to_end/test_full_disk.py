"""A server whose writes fail says why, everywhere, and loses nothing."""

import psutil
import pytest

from support.cast import Cast, done
from support.product import START

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="it limits another process's files")


async def test_every_answer_names_the_cause_and_the_run_resumes_afterwards(spawn, model):
    server = spawn()
    app = await server.start()

    def limit_files(size):
        psutil.Process(server.pid).rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    def fill_the_disk(chat):
        limit_files(1000)
        return done()

    model.script = Cast(worker=[fill_the_disk])
    events = await app.run(agent="tools")
    run, (error, complete) = f"/api/v1/runs/{events.run_id}", events[-2:]
    assert (error["type"], complete["type"], events.status) == ("error", "complete", "failed")
    assert "disk I/O error" in error["content"]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))

    assert (await app.detail(events.run_id))["error"] == error["content"]
    assert [each["status"] for each in (await app.get("/api/v1/runs")).json()] == ["failed"]
    for response, cause in (
        (await app.get("/healthz"), "File too large"),
        (await app.post(START, json={"message": "Hello"}), "disk I/O error"),
        (await app.post(f"{run}/resume", json={}), "disk I/O error"),
        (await app.post(f"{run}/cancel"), "disk I/O error"),
        (await app.post("/api/v1/files", files={"file": ("a", bytes(5000))}), "File too large"),
        (await app.post("/api/v1/files", files={"file": ("a", bytes(2**21))}), "File too large"),
    ):
        assert response.status_code == 503, response.url
        assert cause in response.json()["detail"]

    limit_files(psutil.RLIM_INFINITY)
    assert (await app.get("/healthz")).json() == {"status": "ok"}
    recorded = await app.follow(events.run_id)
    assert [(e["seq"], e["content"]) for e in recorded] == [
        (e["seq"], e["content"]) for e in events
    ]
    model.script = Cast(worker=[done()])
    assert (await app.resume(events.run_id)).status == "completed"
