"""Telling what kind of failure an endpoint's status and words amount to."""

import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from ..domain.errors import ContentRefused, ModelError
from .endpoint import Endpoint


class Kind(Enum):
    KEY = auto()
    CREDIT = auto()
    QUOTA = auto()
    """A free or daily allowance is spent."""
    REGION = auto()
    FORBIDDEN = auto()
    MODEL = auto()
    ADDRESS = auto()
    FILTERED = auto()
    OVERFLOW = auto()
    REFUSED = auto()
    """The request has something in it that the endpoint does not take."""
    PASSING = auto()
    LIMITED = auto()
    """Too many requests or tokens, for a minute or so."""
    UNREACHABLE = auto()
    SILENT = auto()
    OVERSIZED = auto()


_WORDS = {
    Kind.REGION: r"unsupported.country|(country|region|location|territory).{0,30}not supported"
    r"|not (available|supported) in your (country|region)",
    Kind.QUOTA: r"freetieronly|free (tier|quota).{0,40}(exhausted|expired)|free allocated quota"
    r"|per.?day|\b[tr]pd\b|setlimitexceeded|免费额度",
    Kind.CREDIT: r"insufficient.?(balance|quota|credit|funds)|arrearage|overdue|credit balance"
    r"|余额不足|欠费",
    Kind.FILTERED: r"content.?(filter|policy|management|exists.risk)|data.?inspection"
    r"|inappropriate content|sensitive.?(content|information)|prohibited.content|敏感|不安全",
    Kind.OVERFLOW: r"context.?(length|size|window|limit)|maximum context|too many (input )?tokens"
    r"|(prompt|input|messages?) (is |are )?too long|range of input length|input token count"
    r"|exceeds? (the )?max(imum)?.(message tokens|model length|length)|max_model_len"
    r"|model token limit|超长|上下文长度",
    Kind.KEY: r"(invalid|incorrect|missing|valid).{0,12}api.?key|api.?key.{0,20}(invalid|not valid)"
    r"|authentication|unauthorized",
    Kind.MODEL: r"model.?not.?(found|exist|open)|(unknown|invalid|no such) model|模型不存在"
    r"|model\b.{0,80}(not found|not exist)|supported (api )?model names|not a valid model"
    r"|deploymentnotfound|^model: \S+; code=not_found",
}
# Qwen and Gemini word a limit per minute much as OpenAI words an empty account.
_RATE = re.compile(r"rate.?limit|per.?min|\b[tr]pm\b|throttl|allocated quota|token-limit", re.I)
_UNSUPPORTED = re.compile(r"not support|unsupported|requires|only support|不支持", re.I)
_WINDOW = re.compile(
    r"(?:context (?:length|size|window)(?: is| of)?(?: only)?|n_ctx|tokens allowed|token limit"
    r"|input length should be \[1,|tokens >)\W{0,3}(\d{3,8})",
    re.I,
)


@dataclass(eq=False)
class Fault(Exception):
    """One request failed. `words` are the provider's own, with no key in them."""

    kind: Kind
    words: str
    retry_after: float | None = None

    def __str__(self) -> str:
        return self.words

    @property
    def stated_window(self) -> int | None:
        found = _WINDOW.search(self.words)
        return int(found[1]) if found else None

    def explain(self, endpoint: Endpoint) -> ModelError:
        """The error for a person: what happened, and which setting to look at."""
        names = endpoint.variables
        happened, advice = {
            Kind.KEY: ("did not accept the key", f"Check {names['api_key']}."),
            Kind.CREDIT: ("has no credit left", f"Top up, or change {names['api_key']}."),
            Kind.QUOTA: (
                "has no free or daily quota left",
                f"Wait for it to renew, enable paid use, or change {names['model']}.",
            ),
            Kind.REGION: (
                "does not serve your country or region",
                f"Choose another provider with {names['provider']}.",
            ),
            Kind.FORBIDDEN: (
                "forbade the request",
                f"It may not serve your region, or {names['api_key']} may lack a permission.",
            ),
            Kind.MODEL: (f"does not serve {endpoint.model!r}", f"Check {names['model']}."),
            Kind.ADDRESS: (
                "did not answer as a model endpoint",
                f"Check {names['base_url']}, which usually ends in /v1, and {names['model']}.",
            ),
            Kind.FILTERED: ("refused the text through its content filter", ""),
            Kind.OVERFLOW: ("found the text too long", ""),
            Kind.REFUSED: ("refused the request", f"Check {names['model']}."),
            Kind.PASSING: ("keeps failing", "Try again later."),
            Kind.LIMITED: ("keeps limiting the rate", "Try again later."),
            Kind.UNREACHABLE: ("cannot be reached", f"Check {names['base_url']}."),
            Kind.SILENT: ("is too slow", "HANDIWORK_MODEL_TIMEOUT sets how long to wait."),
            Kind.OVERSIZED: ("sent too much", f"Check {names['base_url']} and {names['model']}."),
        }[self.kind]
        error = ContentRefused if self.kind is Kind.FILTERED else ModelError
        return error(
            f"The model endpoint {endpoint.host} {happened} ({self.words}). {advice}".strip()
        )


def fault_of(endpoint: Endpoint, status: int, body: Any, retry_after: str | None = None) -> Fault:
    """`body` is the JSON or text of an error, which may have come with status 200."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error") or error
    words = " ".join(endpoint.redact(_words_of(error)).split())[:600]
    code = str(error.get("code")) if isinstance(error, dict) else ""
    if status == 200 and re.fullmatch(r"[45]\d\d", code):
        status = int(code)
    told = words if status == 200 else f"HTTP {status}: {words}"
    return Fault(_kind_of(status, words), told, _seconds(retry_after or _retry_delay(error)))


def _words_of(error: Any) -> str:
    if not isinstance(error, dict) or not error.get("message"):
        return str(error)
    details = [f"{name}={error[name]}" for name in ("code", "param", "n_ctx") if error.get(name)]
    quotas = [
        f"quota={violation['quotaId']}"
        for detail in _records(error.get("details"))
        for violation in _records(detail.get("violations"))
        if violation.get("quotaId")
    ]
    # OpenRouter's own message is only "Provider returned error".
    raw = [str(entry["raw"]) for entry in _records([error.get("metadata")]) if entry.get("raw")]
    # Which quota ran out comes first, since Gemini's message is long enough to be cut.
    return "; ".join([*quotas, str(error["message"]), *raw, *details])


def _retry_delay(error: Any) -> str | None:
    """Gemini names the wait in the body, as in `"retryDelay": "37s"`."""
    details = _records(error.get("details")) if isinstance(error, dict) else []
    return next(
        (str(d["retryDelay"]).removesuffix("s") for d in details if "retryDelay" in d), None
    )


def _records(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _kind_of(status: int, words: str) -> Kind:
    named = next((kind for kind, found in _WORDS.items() if re.search(found, words, re.I)), None)
    if status == 429:
        spent = named is Kind.QUOTA or (named is Kind.CREDIT and not _RATE.search(words))
        return named if named and spent else Kind.LIMITED
    if status == 401:
        return Kind.KEY
    if status in (408, 409, 425) or status > 501:
        return Kind.PASSING
    if named:
        return named
    if status in (200, 500):
        # llama.cpp and some gateways answer an unsupported feature with 500.
        return Kind.REFUSED if _UNSUPPORTED.search(words) else Kind.PASSING
    if status in (404, 405) or status < 400:
        return (
            Kind.REFUSED
            if re.search(r"support.*(tool|image)|requested parameters", words)
            else Kind.ADDRESS
        )
    by_status = {402: Kind.CREDIT, 403: Kind.FORBIDDEN, 407: Kind.UNREACHABLE, 413: Kind.OVERFLOW}
    return by_status.get(status, Kind.REFUSED)


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None
