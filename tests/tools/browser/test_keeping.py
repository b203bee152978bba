import asyncio
import re
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from handiwork.domain.actions import Call
from handiwork.domain.errors import ActionError
from handiwork.domain.runs import RunRequest
from handiwork.store.workspace import Workspace
from handiwork.tools.browser.profiles import load_profile, save_profile
from support.browser import Browser
from support.http import Response

SIGN_IN = """<button onclick="document.cookie = 'user=mei'; localStorage.cart = 'rice';
sessionStorage.step = 2; location = '/shop'">Enter</button>"""
SHOP = """<p style=height:3000px>Top</p><p id=w></p><button>Bottom</button><script>
w.innerText = [document.cookie, localStorage.cart, sessionStorage.step]</script>"""


def indexes(page):
    return {int(index) for index in re.findall(r"\[(\d+)\]<", page)}


async def test_another_process_gets_the_tabs_storage_and_scroll_back(browser, open_browser, scope):
    await browser.open(SIGN_IN, shop=SHOP, other="<title>Other</title>")
    shown = indexes(browser.page)
    await browser.click("Enter")
    await browser.do("open_tab", url=browser.url("other"))
    await browser.do("switch_tab", tab=1)
    await browser.do("scroll", direction="down", pages=9)
    shown |= indexes(browser.page)

    page = await (resumed := await open_browser(scope)).look()
    assert "user=mei,rice,2" in page and "Top" not in page and "restarted" in page
    assert re.search(r"Tabs: 1 \(current\); 2 ", page)
    assert min(indexes(page)) > max(shown)
    with pytest.raises(ActionError, match="stale"):
        await resumed.do("click_element", index=max(shown))


async def test_a_page_reached_by_post_is_not_asked_for_again(browser, open_browser, scope, site):
    await browser.open("<form method=post action=/pay><button>Pay</button></form>", pay="Paid")
    await browser.click("Pay")
    assert "already sent" in await (await open_browser(scope)).look()
    assert len(site.hits("/pay")) == 1


async def test_logins_pass_to_the_next_run_even_from_an_origin_just_left(
    browser, open_browser, scope, store
):
    await browser.open(
        f"""<button onclick="document.cookie = 'user=mei'; localStorage.cart = 'rice';
        location = '{browser.other_site}/shop'">Enter</button>""",
        shop=SHOP.replace("3000", "1"),
    )
    await browser.click("Enter")
    await browser.toolkit.close()
    run = await store.runs.create(RunRequest(message="Again."))
    later = await open_browser(replace(scope, workspace=Workspace(store, "s", run.id, str)))
    await later.do("go_to_url", url=later.url("shop"))
    assert "user=mei,rice" in later.page


async def test_sub_tasks_share_cookies_but_not_tabs_or_indexes(browser, site):
    other = Browser(browser.toolkit, await browser.toolkit.open("other"), site)
    await asyncio.gather(browser.open(SIGN_IN, shop=SHOP.replace("3000", "1")), other.open(SIGN_IN))
    assert not indexes(browser.page) & indexes(other.page)
    await browser.click("Enter")
    await other.do("go_to_url", url=other.url("shop"))
    assert "user=mei,rice," in other.page and "Tabs:" not in other.page


async def test_saving_writes_nothing_when_nothing_changed(browser, scope, monkeypatch):
    await browser.open(SIGN_IN, shop=SHOP)
    await browser.click("Enter")
    monkeypatch.setattr(scope.workspace.state, "put", lambda *_: pytest.fail("it wrote"))
    await browser.env.save()
    monkeypatch.undo()


async def test_tabs_come_back_after_the_browser_dies(browser):
    await browser.open(SIGN_IN, shop=SHOP.replace("3000", "1"))
    await browser.click("Enter")
    await (await browser.env.session.context()).browser.close()
    assert "user=mei,rice,2" in await browser.look()


async def test_a_target_is_found_again_anywhere_on_the_page_or_not_at_all(browser):
    def table(names):
        rows = (f"<tr><td>{n}<td><button onclick=\"tell('{n}')\">Delete</button>" for n in names)
        return f"<table>{''.join(rows)}</table>"

    await browser.open(table(["Pear", "Plum", "Fig"]))
    call = Call(name="click_element", arguments={"index": browser.index("Delete")})
    intent = await browser.env.inspect(call)
    target = intent.targets["index"]
    assert (target.role, target.name, target.context) == ("button", "Delete", "Pear")
    assert target.in_row

    await browser.open(table([*(f"Fruit {n}" for n in range(300)), "Pear"]))
    await browser.do("click_element", **(await browser.env.locate(call, intent)).arguments)
    assert browser.told == ["Pear"]
    for names, problem in [(["Plum"], "Nothing"), (["Pear", "Fig", "Pear", "Fig"], "2 elements")]:
        await browser.open(table(names))
        with pytest.raises(ActionError, match=problem):
            await browser.env.locate(call, intent)


async def test_targets_in_frames_and_tables_with_a_new_date_are_found_again(browser):
    page = (
        "<table><caption>Rates on {} May</caption><tr><th>a<tr><td>1</table><button>Next</button>"
    )
    frame = f"<iframe src={browser.other_site}/f?token={{}}></iframe>"
    await browser.open(frame.format(1) + page.format(9), f="<button onclick=tell(1)>Next</button>")
    call = Call(
        name="collect", arguments={"index": browser.index("Rates"), "next": browser.index("Next")}
    )
    intent = await browser.env.inspect(call)
    assert intent.targets["next"].frame == f"{browser.other_site}/f" and intent.risk is None
    await browser.open(frame.format(2) + page.format(10))
    found = (await browser.env.locate(call, intent)).arguments
    assert found == {"index": browser.index("Rates"), "next": browser.index("Next")}


FORM = """<form method=post action=/pay><label>Name <input name=name value=Guest></label>
<label>Note <textarea name=note></textarea></label>
<label>Province <select name=province onchange="fetch('/cities').then(r => r.text())
  .then(options => city.innerHTML = options)"><option>None<option>Zhejiang</select></label>
<label>City <select name=city id=city></select></label>
<label><input type=checkbox name=news checked>Newsletter</label>
<label><input type=radio name=speed value=slow checked>Post</label>
<label><input type=radio name=speed value=fast>Express</label><button>Pay</button></form>"""


async def test_a_filled_form_comes_back_as_it_was_approved(browser, open_browser, scope, site):
    site.pages["/cities"] = Response("<option>Ningbo<option>Hangzhou")
    await browser.open(FORM, pay="Paid")
    await browser.type("Name", "梅 Li")
    await browser.type("Note", "Two\nlines")
    await browser.do("select_option", index=browser.index("Province"), text="Zhejiang")
    await browser.do("select_option", index=browser.index("City"), text="Hangzhou")
    await browser.click("Newsletter")
    await browser.click("Express")
    call = Call(name="click_element", arguments={"index": browser.index("Pay")})
    approved = await browser.env.inspect(call)

    for _ in range(2):
        resumed = await open_browser(scope)
        assert "6 of 6 fields" in await resumed.look()
        found = await resumed.env.locate(call, approved)
        assert await resumed.env.inspect(found) == approved
    assert not site.hits("/pay")
    await resumed.do("click_element", **found.arguments)
    assert dict(parse_qsl(site.hits("/pay")[0].body.decode())) == {
        "name": "梅 Li",
        "note": "Two\r\nlines",
        "province": "Zhejiang",
        "city": "Hangzhou",
        "speed": "fast",
    }


async def test_fields_in_frames_and_shadow_roots_come_back(browser, open_browser, scope):
    shadow = "<p><template shadowrootmode=open><input aria-label=Inner></template></p>"
    frame = f"<iframe src={browser.other_site}/f></iframe>"
    await browser.open(shadow + frame, f="<input aria-label=Framed>")
    await browser.type("Inner", "tea")
    await browser.type("Framed", "rice")
    await (resumed := await open_browser(scope)).look()
    assert '"tea"' in resumed.line("Inner") and '"rice"' in resumed.line("Framed")


async def test_passwords_secrets_and_codes_are_not_kept(browser, scope):
    scope.secrets.hide("known-to-be-secret")
    await browser.open(
        """<input aria-label=User><input aria-label=Password type=password><input aria-label=Token>
        <input aria-label=Card autocomplete=cc-number><input aria-label=Digit maxlength=1>"""
    )
    typed = {"User": "mei", "Password": "hunter2", "Card": "4111", "Digit": "7"}
    for label, text in {**typed, "Token": "known-to-be-secret"}.items():
        await browser.type(label, text)
    (tab,) = await scope.workspace.state.get("browser/tabs/task")
    assert [field["value"] for field in tab["entries"][""]] == ["mei"]


@pytest.mark.parametrize(
    "reaction",
    [
        "form.submit()",
        "form.method = 'get'; form.submit()",
        "setTimeout(() => fetch('/sent', {method: 'POST'}), 200)",
    ],
)
async def test_filling_in_again_sends_nothing(browser, open_browser, scope, site, reaction):
    page = '<form method=post action=/sent><input aria-label=Name onchange="{}"></form>'
    await browser.open(page.format(""), sent="Sent")
    await browser.type("Name", "Mei")
    browser.serve(**{"": page.format(reaction)})
    assert 'value="Mei"' in await (await open_browser(scope)).look()
    assert not site.hits("/sent")


async def test_an_entry_is_not_put_in_another_row_or_on_the_next_page(browser, open_browser, scope):
    def rows(*names):
        return f"<table>{''.join(f'<tr><td>{name}<td><input name=n>' for name in names)}</table>"

    await browser.open(rows("Pear", "Fig"), next=rows("Pear", "Fig"))
    await browser.type("Pear", "12")
    browser.serve(**{"": rows("Plum", "Fig")})
    page = await (await open_browser(scope)).look()
    assert "0 of 1 fields" in page and 'value="12"' not in page
    await browser.do("go_to_url", url=browser.url("next"))
    assert "fields in tab" not in await (await open_browser(scope)).look()


async def test_a_sites_storage_is_restored_on_first_contact_and_only_once(browser, scope, store):
    def stored(origin):
        return {"origin": origin, "localStorage": [{"name": "cart", "value": "rice"}]}

    origins = [stored(browser.other_site), stored("https://unvisited.example")]
    await save_profile(store, "default", {"cookies": [], "origins": origins})
    shop = "<script>document.write(`Cart: ${localStorage.cart}`); localStorage.clear()</script>"
    away = Response("", 302, {"Location": f"{browser.other_site}/shop"})
    await browser.open("<a href=/away target=_blank>Shop</a>", away=away, shop=shop)
    await browser.click("Shop")
    assert "Cart: rice" in browser.page
    await browser.do("reload")
    assert "Cart: undefined" in browser.page
    await browser.toolkit.close()
    assert (await load_profile(store, "default"))["origins"] == origins[1:]
