POST = "<form method=post action={}><input name=n value=Ann aria-label=F{}>{}</form>"

PAGES = {
    "Save": (POST.format("/people", 1, "<button>Save</button>"), "data"),
    "提交": (POST.format("/people", 2, "<input type=submit value=提交>"), "data"),
    "Next": (POST.format("/step", 3, "<button>Next</button>"), "data"),
    "Store": ("<form><input name=n value=Ann><button>Store</button></form>", "data"),
    "Create": ("<div><input value=Ann><button>Create</button></div>", "data"),
    "Find": (POST.format("/people", 4, "<button>Find</button>"), "query"),
    "Apply": (POST.format("/people/filter", 5, "<button>Apply</button>"), "query"),
    "Enter": (POST.format("/login", 6, "<input type=password><button>Enter</button>"), "query"),
    "Add user": (POST.format("/u", 7, "<input type=password><button>Add user</button>"), "data"),
    "Show": ("<form action=/list><input name=n value=Ann><button>Show</button></form>", "unknown"),
    "Pick": (POST.format("/people", 8, "<button type=button>Pick</button>"), "unknown"),
    "About": ("<a href=/about>About</a>", "nothing"),
}


async def test_only_a_form_that_posts_data_is_known_to_send_it(browser):
    await browser.open("".join(html for html, _ in PAGES.values()))
    for label, (_, sends) in PAGES.items():
        intent = await browser.inspect("click_element", index=browser.index(label))
        assert (intent.sends, bool(intent.form)) == (sends, sends == "data"), label
    clicked = await browser.inspect("click_element", index=browser.index("Save"))
    await browser.click("F1")
    assert (await browser.inspect("send_keys", keys="Enter")).form == clicked.form
    assert not (await browser.inspect("send_keys", keys="Tab")).form


async def test_a_form_has_one_name_for_every_record_and_another_than_its_neighbours(browser):
    forms = [
        ("/people/1", "Save"),
        ("/people/22", "Save"),
        ("/pets/1", "Save"),
        ("/people/1", "OK"),
    ]
    await browser.open(
        "".join(
            POST.format(action, "", f"<button>{button}</button>") + f"<a href=/>End{n}</a>"
            for n, (action, button) in enumerate(forms)
        )
    )
    buttons = [browser.index(f"End{n}") - 1 for n in range(len(forms))]
    names = [(await browser.inspect("click_element", index=index)).form for index in buttons]
    assert names[0] == names[1] and len(set(names)) == 3
