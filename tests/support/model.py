"""Stand-ins for a model: an OpenAI-compatible server, and a decider for testing tools alone."""

import json

from .http import Response, Site, json_response


class Chat:
    """One request to the model, as a script reads it."""

    def __init__(self, body):
        self.body = body
        self.messages = [_text(message["content"]) for message in body["messages"]]
        self.system, self.last = self.messages[0], self.messages[-1]
        self.text = "\n".join(self.messages)
        tool = body["tools"][0]["function"] if body.get("tools") else {}
        self.tool, self.schema = tool.get("name"), tool.get("parameters")


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "[image]") for part in content)
    return content or ""


def completion(chat, answer):
    """A dict is a call of the offered tool, and a string is text."""
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    message, reason = {"role": "assistant", "content": text}, "stop"
    if chat.tool and not isinstance(answer, str):
        function = {"name": chat.tool, "arguments": text}
        call = {"index": 0, "id": "call_1", "type": "function", "function": function}
        message, reason = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    sent, written = len(json.dumps(chat.body, ensure_ascii=False).encode()) // 3, len(text) // 3
    usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
    head = {"id": "chat_1", "created": 0, "model": chat.body["model"]}
    if not chat.body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return json_response(
            {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        )
    chunks = [
        {"choices": [{"index": 0, "delta": message}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
        {"choices": [], "usage": usage},
    ]
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    body = "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])
    return Response(body, headers={"Content-Type": "text/event-stream"})


class ScriptedModel(Site):
    """Set `script` to a function of a Chat that returns a dict, text, or a raw Response."""

    def __init__(self, script=None):
        super().__init__({"/v1/chat/completions": self._complete})
        self.base_url = f"{self.url}/v1"
        self.script = script
        self.chats = []
        self.failures = []

    def _complete(self, request):
        chat = Chat(request.json())
        self.chats.append(chat)
        try:
            answer = self.script(chat)
        except Exception as error:
            self.failures.append(error)
            return json_response({"error": {"message": f"the script failed: {error!r}"}}, 401)
        return answer if isinstance(answer, Response) else completion(chat, answer)


class ScriptedDecider:
    """Set `script` to a function of a Question that returns the reply's JSON or text.

    The check of typed figures gets `addresses`, and its questions are kept in `checks`.
    """

    def __init__(self):
        self.script = None
        self.addresses = []
        self.checks = []
        self.questions = []
        self.tokens = 12_000

    async def decide(self, question):
        if question.shape.name == "Addresses":
            self.checks.append(question)
            return question.shape.parse({"figures": self.addresses})
        self.questions.append(question)
        return question.shape.parse(self.script(question))

    def room(self, role):
        return self.tokens
