from handiwork.domain.runs import Outcome, RunRequest

ROUTE = "/api/v1/conversations"


async def test_conversations_are_listed_searched_renamed_and_deleted(app):
    async def said(session, message, answer="Done."):
        runs = app.engine.store.runs
        run = await runs.create(RunRequest(message=message, session_id=session))
        await runs.end(run, "completed", Outcome(answer=answer))

    async def titles(**params):
        return [each["title"] for each in (await app.get(ROUTE, params=params)).json()]

    await said("a/b", "Tea prices", "绿茶 costs 38.")
    await said("other", "100% coffee")
    for n in range(101):
        await said("a/b", f"And {n}?")
    assert await titles() == ["Tea prices", "100% coffee"]
    assert await titles(limit=1, offset=1) == await titles(search="%") == ["100% coffee"]
    assert await titles(search="TEA 绿茶") == ["Tea prices"]
    assert await titles(search="tea coffee") == []

    renamed = (await app.patch(f"{ROUTE}/a%2Fb", json={"title": " Drinks "})).json()
    assert (renamed["title"], renamed["runs"], renamed["status"]) == ("Drinks", 102, "completed")
    assert await titles(search="drink") == ["Drinks"]
    await app.patch(f"{ROUTE}/other", json={"title": "Gone"})
    assert [(await app.delete(f"{ROUTE}/other")).status_code for _ in "12"] == [204, 404]
    await said("other", "Anew")
    assert await titles() == ["Anew", "Drinks"]
