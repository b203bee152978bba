import httpx

from benchmarks.rig.orders import WAYS, Orders


def test_a_write_that_is_missing_or_repeated_and_a_lost_login_are_faults(site):
    orders = Orders(site, lambda _: None)
    with httpx.Client(base_url=site.url, trust_env=False) as client:
        for n in [0, 0, *range(2, len(WAYS))]:
            client.get("/write", params={"item": f"e1-{n}"})
        assert "Due: e1-1" in client.get("/desk?errand=e1").text
    assert orders.faults("e1") == [
        "GET form: arrived 2 times",
        "GET form, plain: arrived 0 times",
        "the login was lost",
    ]
