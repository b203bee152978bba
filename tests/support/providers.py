"""Mock endpoints that refuse what each provider is reported to refuse, and raw replies."""

import json

from .http import Response, json_response
from .model import completion


def refusal(message, status=400, headers=None, **more):
    return json_response({"error": {"message": message, **more}}, status, headers)


def reply(content=None, arguments=None, finish="stop", usage=None, **more):
    message = {"role": "assistant", "content": content, **more}
    if arguments is not None:
        function = {"name": "AgentOutput", "arguments": arguments}
        message["tool_calls"] = [{"id": "1", "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return json_response({"choices": [choice], "usage": usage})


def event(delta, finish=None):
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n"


def stream(pieces):
    return Response(pieces, headers={"Content-Type": "text/event-stream"})


def text_stream(*pieces):
    return stream([*(event({"content": p}) for p in pieces), event({}, "stop"), "data: [DONE]\n\n"])


def in_turn(*answers):
    """A script that gives these answers in order, and the last one from then on."""
    left = list(answers)
    return lambda chat: left.pop(0) if len(left) > 1 else left[0]


def form_of(body):
    return body.get("response_format", {}).get("type")


def _forced(body):
    return body.get("tool_choice") not in (None, "auto", "none")


def _deepseek(body):
    if _forced(body) and body.get("thinking") != {"type": "disabled"}:
        return refusal("Thinking mode does not support this tool_choice")
    if form_of(body) == "json_schema":
        return refusal("This response_format type is unavailable now")
    if form_of(body) == "json_object" and "json" not in json.dumps(body["messages"]).lower():
        return refusal("Prompt must contain the word 'json' in some form")
    if any(m.get("tool_calls") and "reasoning_content" not in m for m in body["messages"]):
        return refusal("The reasoning_content in the thinking mode must be passed back")
    return None


def _ark(body):
    if form_of(body):
        return refusal("The parameter `response_format.type` is not supported by this model")
    return None


def _qwen(body):
    if _forced(body) and body.get("enable_thinking") is not False:
        return refusal("The tool_choice parameter does not support being set to object in thinking")
    if not body.get("stream"):
        return refusal("This model only support stream mode, please enable the stream parameter")
    if any(m["role"] == "system" for m in body["messages"][1:]):
        return refusal("The system message must come first")
    return None


def _openai(body):
    if "max_tokens" in body:
        return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    reasoning = body.get("reasoning_effort") != "none"
    if body.get("tools") and reasoning:
        return refusal(
            "Function tools with reasoning_effort are not supported in /v1/chat/completions."
        )
    if "temperature" in body and reasoning:
        return refusal("Unsupported value: 'temperature' does not support 0.2 with this model.")
    if '"strict": true' in json.dumps(body):
        return refusal("Invalid schema: 'required' must include every key in properties.")
    if unknown := body.keys() & {"thinking", "enable_thinking"}:
        return refusal(f"Unrecognized request argument supplied: {unknown.pop()}")
    return None


def _gemini(body):
    problem = None
    if any(m.get("tool_calls") for m in body["messages"]):
        problem = "Function call is missing a thought_signature"
    if unknown := body.keys() & {"thinking", "enable_thinking"}:
        problem = f"Invalid JSON payload received. Unknown name {unknown.pop()!r}"
    return problem and json_response([{"error": {"code": 400, "message": problem}}], 400)


def _vllm(body):
    if body.get("tools") and not _forced(body):
        message = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser'
        return json_response({"object": "error", "message": message, "code": 400}, 400)
    return None


def _kimi(body):
    if _forced(body) and body.get("thinking") != {"type": "disabled"}:
        return refusal("tool_choice 'specified' is incompatible with thinking enabled")
    if "temperature" in body:
        return refusal("invalid temperature: only 0.6 is allowed for this model")
    return None


def _zhipu(body):
    if body.get("thinking") == {"type": "disabled"}:
        return refusal("该模型始终思考，不支持关闭思考")
    return refusal("API 调用参数有误，请检查文档。", code="1210") if _forced(body) else None


def _anthropic(body):
    return refusal("`temperature` is deprecated for this model.") if "temperature" in body else None


def _openrouter(body):
    if _forced(body) and body.get("reasoning") != {"effort": "none"}:
        raw = "Thinking mode does not support this tool_choice"
        return refusal("Provider returned error", code=400, metadata={"raw": raw})
    return None


def _lm_studio(body):
    if isinstance(body.get("tool_choice"), dict):
        return json_response({"error": "Invalid tool_choice type: 'object'."}, 400)
    if form_of(body) == "json_object":
        return json_response({"error": "'response_format.type' must be 'json_schema'"}, 400)
    return None


def _ignores_tools(body):
    return reply("Sure, I can help with that.") if body.get("tools") else None


RULES = {
    "deepseek": _deepseek,
    "ark": _ark,
    "qwen": _qwen,
    "qwen-intl": _qwen,
    "kimi": _kimi,
    "zhipu": _zhipu,
    "openai": _openai,
    "azure": _openai,
    "anthropic": _anthropic,
    "openrouter": _openrouter,
    "lmstudio": _lm_studio,
    "gemini": _gemini,
    "ollama": _ignores_tools,
    "vllm": _vllm,
    "llama.cpp": _ignores_tools,
}


def provider(name, answer):
    """A script for ScriptedModel that gives `answer` to any request that the provider takes."""
    return lambda chat: RULES[name](chat.body) or completion(chat, answer)
