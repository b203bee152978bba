import json

import pytest

from support.http import json_response
from support.providers import form_of
from support.questions import CLICK


@pytest.mark.parametrize(
    ("owner", "form"), [("llamacpp", "json_schema"), ("library", "json_schema"), ("acme", None)]
)
async def test_a_server_given_by_its_address_alone_is_known_by_its_list(
    owner, form, model, connect
):
    model.pages["/v1/models"] = json_response({"data": [{"id": "small", "owned_by": owner}]})
    model.script = lambda chat: CLICK if chat.tool else json.dumps(CLICK)
    asker = connect()
    await asker.step()
    await asker.step()
    assert [form_of(chat.body) for chat in model.chats] == [form, form]
    assert len(model.hits("/v1/models")) == 1
