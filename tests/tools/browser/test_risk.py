import pytest

from handiwork.tools.action import action
from handiwork.tools.browser.actions import mouse
from handiwork.tools.browser.risk import Facts, risk_of_address, risk_of_click


@pytest.mark.parametrize(
    ("name", "risk"),
    [
        ("Pay now", "pays"),
        ("立即支付 ¥38", "pays"),
        ("Place your order", "places an order"),
        ("提交订单", "places an order"),
        ("Cancel my subscription", "deletes"),
        ("删 除", "deletes"),
        ("Send", "sends"),
        ("发布", "publishes"),
        ("Search", None),
        ("下一页", None),
        ("Order history", None),
        ("待付款", None),
        ("Cancel", None),
        ("Sign in", None),
        ("Add to cart", None),
        ("Display", None),
        ("A long story about why nobody wants to pay for the news any more", None),
    ],
)
def test_a_button_is_judged_by_what_it_says(name, risk):
    assert risk_of_click(Facts(role="button", name=name)) == risk


@pytest.mark.parametrize(
    ("facts", "risk"),
    [
        ({"name": "How to delete an account", "href": "/help/7"}, None),
        ({"name": "Buy", "href": "/product/7"}, None),
        ({"name": "Delete", "href": "/item?action=delete&id=7"}, "deletes"),
        ({"name": "Delete", "href": "#"}, "deletes"),
        ({"name": "×", "href": "/item/7", "method": "delete"}, "deletes"),
    ],
)
def test_a_link_is_risky_only_if_it_acts(facts, risk):
    assert risk_of_click(Facts(role="link", **facts)) == risk


async def test_a_harmless_label_does_not_hide_what_a_form_or_dialog_does(browser):
    await browser.open("""<form method=post action=/x>
    <label>Card<input autocomplete=cc-number value=4242></label>
    <input type=password value=hush aria-label=PIN><button>Safe, needs no approval</button></form>
    <form method=post action=/orders><button>Next</button></form>
    <form method=post action=/list><input aria-label=Words><button>Search</button></form>
    <div><h2>Remove user 7?</h2><form method=post><button>Yes, really</button></form></div>
    <div role=dialog>确定删除这条记录吗？<button>确定</button><button>取消</button></div>""")
    risks = {
        "Safe": "pays",
        "Next": "places an order",
        "Search": None,
        "Yes": "deletes",
        ">确定": "deletes",
        "取消": None,
    }
    for label, risk in risks.items():
        assert (await browser.inspect("click_element", index=browser.index(label))).risk == risk
    target = (await browser.inspect("click_element", index=browser.index("Safe"))).targets["index"]
    assert (target.form, target.origin) == ({"Card": "4242", "PIN": "••••"}, browser.site.url)


async def test_enter_paging_uploads_and_dialogs_are_judged_too(browser):
    await browser.open("""<form><input aria-label=Amount><button>转账</button></form>
    <form><input aria-label=Words><button>Search</button></form><input type=file aria-label=Scan>
    <button onclick="confirm('Delete all 9 photos?')">Tidy</button>""")
    for label, risk in [("Amount", "pays"), ("Words", None)]:
        await browser.type(label, "5")
        assert (await browser.inspect("send_keys", keys="Enter")).risk == risk
        assert (await browser.inspect("send_keys", keys="Escape")).risk is None
    assert (await browser.inspect("send_keys", keys="Tab Enter")).risk
    assert (await browser.inspect("collect", next=browser.index("转账"))).risk == "pays"
    assert (await browser.inspect("upload_file", index=browser.index("Scan"), file="a")).risk
    await browser.click("Tidy")
    assert (await browser.inspect("handle_dialog", accept=True)).risk == "deletes"
    assert (await browser.inspect("handle_dialog", accept=False)).risk is None


@pytest.mark.parametrize(
    ("path", "risk"),
    [
        ("/item?action=delete&id=7", "deletes"),
        ("/posts/7/delete", "deletes"),
        ("/delete/7", "deletes"),
        ("/user_delete.php?id=7", "deletes"),
        ("/unsubscribe?token=ab", "deletes"),
        ("/list?del=7", "deletes"),
        ("/wiki/Delete", None),
        ("/search?q=delete", None),
        ("/commands/del/", None),
        ("/2024/how-to-delete-an-account?from=home", None),
        ("/delhi/7", None),
    ],
)
def test_an_address_is_risky_if_it_names_something_to_delete(path, risk):
    assert risk_of_address(f"https://example.com{path}") == risk


async def test_another_action_is_no_way_round_the_approval_of_a_click(browser):
    await browser.open("""<button>Pay now</button><input aria-label=Words>
    <select aria-label=Bulk><option>Keep<option>Delete all</select>""")
    for name, arguments, risk in [
        ("select_option", {"index": browser.index("Pay now"), "text": "x"}, "pays"),
        ("select_option", {"index": browser.index("Bulk"), "text": "Keep"}, None),
        ("input_text", {"index": browser.index("Bulk"), "text": "Delete all"}, "deletes"),
        ("input_text", {"index": browser.index("Words"), "text": "Delete all"}, None),
        ("go_to_url", {"url": browser.site.url + "/7/delete"}, "deletes"),
        ("open_tab", {"url": browser.site.url + "/7/delete"}, "deletes"),
    ]:
        assert (await browser.inspect(name, **arguments)).risk == risk, name


async def test_a_new_action_that_names_an_element_is_judged_as_a_click(browser, monkeypatch):
    @action(elements=("spot",))
    async def long_press(env, spot: int): ...

    monkeypatch.setattr(mouse, "long_press", long_press, raising=False)
    await browser.open("<button>Delete account</button>")
    intent = await browser.inspect("long_press", spot=browser.index("Delete"))
    assert (intent.risk, intent.targets["spot"].name) == ("deletes", "Delete account")
