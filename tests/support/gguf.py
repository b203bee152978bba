"""A tiny model that llama.cpp really loads, and a hub that serves files."""

import hashlib
import struct

from .http import Response, json_response

_WIDTH = 32
_TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
_NUMBERS = {bool: (7, "<?"), int: (4, "<I"), float: (6, "<f")}
_TEMPLATE = (
    "{% for m in messages %}{{ m.role }}:{{ m.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)


def _text(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def _value(value):
    if isinstance(value, str):
        return struct.pack("<I", 8) + _text(value)
    if isinstance(value, list):
        if isinstance(value[0], str):
            return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(_text, value))
        return struct.pack(f"<IIQ{len(value)}i", 9, 5, len(value), *value)
    kind, layout = _NUMBERS[type(value)]
    return struct.pack("<I", kind) + struct.pack(layout, value)


def _liking(token):
    return {"</s>": 3, f"<0x{ord('{'):02X}>": 2}.get(token, int("<0x21>" <= token <= "<0x7E>"))


def tiny_model():
    """Whatever it reads, it ends its reply as soon as a grammar lets it, and writes no spaces."""
    facts = {
        "general.architecture": "llama",
        "llama.context_length": 32_768,
        "llama.embedding_length": _WIDTH,
        "llama.feed_forward_length": _WIDTH,
        "llama.block_count": 1,
        "llama.attention.head_count": 1,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.add_space_prefix": False,
        "tokenizer.ggml.tokens": _TOKENS,
        "tokenizer.ggml.token_type": [2, 3, 3] + [6] * 256,
        "tokenizer.chat_template": _TEMPLATE,
    }
    squares = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
    shapes = {
        **dict.fromkeys(("token_embd", "output"), (_WIDTH, len(_TOKENS))),
        **dict.fromkeys(("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"), (_WIDTH, 1)),
        **{f"blk.0.{name}": (_WIDTH, _WIDTH) for name in squares},
    }
    head = b"GGUF" + struct.pack("<IQQ", 3, len(shapes), len(facts))
    head += b"".join(_text(name) + _value(value) for name, value in facts.items())
    data = b""
    for name, (columns, rows) in shapes.items():
        head += _text(f"{name}.weight") + struct.pack("<IQQIQ", 2, columns, rows, 0, len(data))
        values = map(_liking, _TOKENS) if name == "output" else [1] * rows
        data += b"".join(struct.pack("<f", value) * columns for value in values)
    return head + bytes(-len(head) % 32) + data


def publish(site, repository, files, size=None):
    """Have the site answer as the hub does. It claims `size` for each file, if that is given."""
    listing = [
        {"type": "file", "path": name, "size": size or len(data), "oid": "0"}
        for name, data in files.items()
    ]
    site.pages[f"/api/models/{repository}/tree/main"] = json_response(listing)
    for name, data in files.items():
        headers = {"ETag": hashlib.sha256(data).hexdigest(), "X-Repo-Commit": "a" * 40}
        site.pages[f"/{repository}/resolve/main/{name}"] = Response(data, headers=headers)
