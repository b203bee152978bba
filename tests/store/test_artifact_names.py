import asyncio

import pytest


async def names(scope, *wanted):
    saving = (scope.workspace.save_rendered(kind, title, "html", b"") for kind, title in wanted)
    return [file.name for file in await asyncio.gather(*saving)]


async def test_renderers_with_one_title_get_a_file_each_even_at_once(scope):
    wanted = [("table", "Rain"), ("chart", "Rain"), ("document", "Rain")]
    assert await names(scope, *wanted) == ["Rain.html", "Rain (2).html", "Rain (3).html"]


async def test_rendering_again_makes_a_new_version_even_after_an_edit(scope):
    await names(scope, ("table", "Rain"), ("chart", "Rain"))
    await scope.workspace.save_file("Rain (2).html", b"edited", "artifact")
    assert await names(scope, ("chart", "Rain")) == ["Rain (2).html"]
    assert len(await scope.workspace.files()) == 2


async def test_an_upload_is_not_replaced(scope):
    await scope.workspace.save_file("Rain.html", b"mine", "upload")
    assert await names(scope, ("table", "Rain")) == ["Rain (2).html"]


@pytest.mark.parametrize("titles", [("a/b", "a:b"), ("雨" * 60 + "甲", "雨" * 60 + "乙")])
async def test_titles_that_make_the_same_name_stay_two_files(scope, titles):
    assert len(set(await names(scope, *(("chart", title) for title in titles)))) == 2
