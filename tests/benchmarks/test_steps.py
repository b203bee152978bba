import re

import httpx
import pytest

from benchmarks.evaluate.task import EvaluationError
from benchmarks.rig.errand import Errand


def visit(site, checked, city=None):
    """Checks some of the desk's parcels, as an agent would. Returns the last code."""
    with httpx.Client(base_url=site.url, trust_env=False) as client:
        pages = "".join(client.get(f"/desk/{n}").text for n in range(3))
        parcels = re.findall(r"Next parcel: (P\d{4}) for (\w+)", pages)
        for n in checked:
            client.get("/checked", params={"code": parcels[n][0], "city": city or parcels[n][1]})
    return parcels[-1][0]


def test_an_errand_counts_when_every_step_and_the_answer_are_right(site):
    errand = Errand(site, rows=3, parcels=2)
    errand.verify("It", visit(site, [0, 1]))
    with pytest.raises(EvaluationError, match="did not do the errand"):
        errand.verify("It", "Done.")


@pytest.mark.parametrize(
    ("checked", "city"), [([0], None), ([1, 0], None), ([0, 0, 1], None), ([0, 1], "None")]
)
def test_an_errand_with_a_step_missing_or_out_of_place_does_not_count(site, checked, city):
    errand = Errand(site, rows=0, parcels=2)
    with pytest.raises(EvaluationError, match="did not do the errand"):
        errand.verify("It", visit(site, checked, city))
