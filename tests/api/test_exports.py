import io

import openpyxl

from support.cast import Cast, done


async def test_any_dataset_is_exported_as_excel_or_csv(app, model):
    model.script = Cast(
        worker=[{"query": {"sql": "SELECT 城市, 价格 * 2 AS 两倍 FROM d1"}}, done()]
    )
    upload = await app.post(
        "/api/v1/files", files={"file": ("茶.csv", "城市,价格\n=杭州,1.5\n成都,38")}
    )
    events = await app.run("算一下", "tools", files=[upload.json()["id"]])
    base = f"/api/v1/runs/{events[0]['runId']}/datasets"

    response = await app.get(f"{base}/d2/export?format=xlsx")
    book = openpyxl.load_workbook(io.BytesIO(response.content))
    assert list(book["数据"].values) == [("城市", "两倍"), ("=杭州", 3), ("成都", 76)]
    assert "茶.csv" in str(list(book["来源"].values))
    assert response.headers["content-type"].endswith("spreadsheetml.sheet")

    response = await app.get(f"{base}/d1/export?format=csv")
    assert response.content.decode() == "\ufeff城市,价格\r\n'=杭州,1.5\r\n成都,38\r\n"
    assert response.headers["content-disposition"].endswith("UTF-8''%E8%8C%B6.csv")
    assert (await app.get(f"{base}/d1/export?format=pdf")).status_code == 422
    assert (await app.get(f"{base}/d9/export?format=csv")).status_code == 404
