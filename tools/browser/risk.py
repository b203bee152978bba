"""Whether a person should approve an action first. A page's words can only add reasons."""

import re
from urllib.parse import urlsplit

from pydantic import BaseModel

from ...domain.actions import REGIONS

_ENGLISH = {
    "pays": r"pay|purchase|buy|donate|subscribe|top up|transfer|withdraw|recharge|place (a )?bid"
    r"|(confirm|complete|submit|make|authori[sz]e) (\w+ )?(payment|purchase|transfer)|renew|sell",
    "places an order": r"(place|submit|confirm|complete|finish) (\w+ )?(order|booking|reservation)"
    r"|order now|^order$|^book\b(?! \d)|book now|reserve|check ?out",
    "deletes": r"delete|remove|erase|destroy|discard|wipe|purge|trash|revoke|deactivate|terminate"
    r"|uninstall|unsubscribe|(cancel|close) (\w+ )?(order|booking|subscription|account|plan)"
    r"|clear (all|history|data)|refund|drop (table|database)|reset (password|account|all)",
    "sends": r"send|reply|forward|invite|submit (\w+ )?(application|request|claim|report)"
    r"|apply now|sign up|register|create (\w+ )?account",
    "publishes": r"publish|^post\b|repost|tweet|^comment$|(add|post|submit) (\w+ )?(comment|review)"
    r"|deploy|merge|^release$|^share\b|go live",
    "commits to something": r"approve|authori[sz]e|grant|e-?sign|sign (the )?(contract|document)"
    r"|(change|update) (password|email)|(allow|give) access",
}
_CHINESE = {
    "pays": "支付|付款|购买|購買|抢购|充值|转账|轉帳|汇款|提现|捐款|捐赠|打赏"
    "|续费|开通|订阅|出价|买入|卖出|缴费",
    "places an order": "下单|下單|(提交|确认|確認)(订单|訂單)|结算|結帳"
    "|预订|預訂|预定|预约|订购|订票|挂号",
    "deletes": "删除|刪除|移除|清空|销毁|注销|撤销|丢弃|作废"
    "|解绑|解散|退订|退款|退货|退票|取消.{0,2}(订单|预订|预约)",
    "sends": "发送|發送|傳送|寄出|回复|转发|邀请|投递|提交.{0,2}申请|立即申请|报名|注册",
    "publishes": "发布|發布|發佈|发表|发帖|^评论$|提交.{0,2}评[论价]|上线|上架|合并|部署|^分享",
    "commits to something": "批准|审批通过|授权|签署|签约|修改密码|重置密码",
}
_VERBS = {
    risk: re.compile(rf"\b(?:{english})\b|{_CHINESE[risk]}", re.IGNORECASE)
    for risk, english in _ENGLISH.items()
}
_NOUN_PHRASE = re.compile(
    r"^(待|已|未|我的)|(记录|历史|方式|须知|说明|帮助|指南|时间|日期|中心|列表|详情)$"
)
SEARCH = re.compile(
    r"\b(search|find|filter|look ?up|go)\b|搜索|搜尋|查询|查找|筛选|检索|搜一下", re.I
)
SIGN_IN = re.compile(r"\b(sign|log) ?(in|on)\b|登\s?[录錄入陆]", re.IGNORECASE)
PAGING = re.compile(
    r"^\W*((next|prev(ious)?|first|last|older|newer|(load|show|view|see) more|more)( \w+)?"
    r"|(page )?\d+|[上下]一?页|[首尾末]页|(加载|查看|显示)?更多)?\W*$",
    re.IGNORECASE,
)
AGREES = re.compile(
    r"^\W*(ok(ay)?|yes|confirm|continue|proceed|submit|accept|agree|done|finish|i.m sure"
    r"|确\s?[定认]|確[定認]|是|好|继续|提\s?交|同意|完成)",
    re.IGNORECASE,
)
DECLINES = re.compile(r"^\W*(cancel|no|back|close|not now|取\s?消|返回|关闭|否)\W*$", re.IGNORECASE)
_IRREVERSIBLE = re.compile(
    r"(can.?t|cannot) be undone|irreversibl|permanent|不可(恢复|撤销|逆)|无法(恢复|撤销)", re.I
)
_PAYMENT_FIELD = re.compile(
    r"cc-(number|csc)|card.?(number|no)|\bcv[vc]\b|\biban\b|卡号|支付密码", re.I
)
_PAYMENT_HOST = re.compile(
    r"(^|\.)(paypal|alipay|tenpay|stripe|unionpay|95516)\.com$|^(pay|checkout|cashier)\."
)
_PATHS = {
    "pays": r"pay(ment)?s?|charge|transfer|purchase|donate",
    "places an order": r"orders?|checkout|book(ing)?s?|buy",
    "deletes": r"delete|remove|destroy|cancel|unsubscribe",
    "sends": r"send|messages?|mail|reply|invite",
    "publishes": r"publish|comments?|posts?",
}
_ACTS = "(delete|remove|destroy|unsubscribe|del)"
_ACTING_LINK = re.compile(rf"[/=?&_-]{_ACTS}(?=$|[/?&=._])", re.IGNORECASE)
# With no label to go by, the verb must have an object: /wiki/Delete and ?q=delete only read.
_ACTING_ADDRESS = re.compile(
    rf"/\d+/{_ACTS}/?($|[?#])|[/_-]{_ACTS}([_-]\w+)?(/\d+\b|(\.(php|aspx?|jsp|do|cgi))?/?\?\w+=)"
    rf"|[?&](action|act|do|op|cmd|method|_method)={_ACTS}\b|[?&]{_ACTS}(_?id)?=\w",
    re.IGNORECASE,
)
_LONGEST_COMMAND = 40
_LONGEST_OBJECT = 12


class Facts(BaseModel):
    """What page/targets.js finds out about an element."""

    role: str
    name: str
    context: str = ""
    in_row: bool = False
    url: str = ""
    origin: str = ""
    form: dict[str, str] = {}
    hints: str = ""
    href: str = ""
    method: str = ""
    action: str = ""
    submits: bool = False
    is_field: bool = False
    default_button: str = ""
    field_hints: str = ""
    searches: bool = False
    question: str = ""
    """Of the dialog or confirmation page that it is in."""


def risk_of_words(text: str) -> str | None:
    """For the question that a dialog asks."""
    found = next((risk for risk, verbs in _VERBS.items() if verbs.search(text)), None)
    return found or ("cannot be undone" if _IRREVERSIBLE.search(text) else None)


def risk_of_click(target: Facts) -> str | None:
    if target.is_field or target.role in ("tab", "summary", *REGIONS):
        return None
    if is_plain_link(target):
        # Following a link only reads, unless its own address says that it acts.
        return _risk_of_label(target.name) if _ACTING_LINK.search(target.href) else None
    if risk := _risk_of_label(target.name) or _risk_of_label(target.hints):
        return risk
    if target.method.lower() == "delete":
        return "deletes"
    if DECLINES.match(target.name):
        return None
    if AGREES.match(target.name) and (risk := risk_of_words(target.question)):
        return risk
    if target.submits or AGREES.match(target.name):
        return _risk_of_form(target, target.name)
    return None


def risk_of_address(url: str) -> str | None:
    """Opening a link's address does what clicking the link would."""
    return "deletes" if _ACTING_ADDRESS.search(url) else None


def risk_of_enter(target: Facts) -> str | None:
    """Enter presses a button, and in a field it sends the form."""
    if not target.is_field:
        return risk_of_click(target)
    buttons = target.default_button.split(" / ")
    if risk := next(filter(None, map(_risk_of_label, buttons)), None):
        return risk
    if target.searches or target.role == "search" or SEARCH.search(target.name):
        return _risk_of_form(target, "search")
    chat = re.search(r"message|comment|reply|消息|评论|回复|留言", target.name, re.IGNORECASE)
    return _risk_of_form(target, target.default_button) or ("sends" if chat else None)


def risk_of_choice(option: str) -> str | None:
    """A menu of commands may act as soon as one is chosen."""
    return "deletes" if _risk_of_label(option) == "deletes" else None


def is_named_delete(label: str) -> bool:
    """Whether a short label opens with a verb that deletes."""
    verb = _VERBS["deletes"].match(label)
    return verb is not None and len(label) - verb.end() <= _LONGEST_OBJECT


def is_plain_link(target: Facts) -> bool:
    scripted = not target.href or target.href.lower().startswith(("#", "javascript:"))
    routed = target.href.startswith(("#/", "#!"))
    return target.role == "link" and (routed or not scripted) and target.method in ("", "get")


def _risk_of_label(label: str) -> str | None:
    # In a long label, such as a whole card, only the opening words can be a command.
    label = label.strip()
    if len(label) > _LONGEST_COMMAND:
        return next((r for r, verbs in _VERBS.items() if verbs.match(label)), None)
    if _NOUN_PHRASE.search(label) and not label.startswith(("删除", "清空")):
        return None
    return risk_of_words(re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])", "", label))


def _risk_of_form(target: Facts, button: str) -> str | None:
    if _PAYMENT_FIELD.search(f"{target.field_hints} {' '.join(target.form)}"):
        return "pays"
    if _PAYMENT_HOST.search(urlsplit(target.origin).hostname or ""):
        return "pays"
    if target.method.lower() != "post":
        return None
    # Some frameworks post every search and every turn of a page back to the page's own address.
    reads = SEARCH.search(button) or SIGN_IN.search(button) or (button and PAGING.match(button))
    path = urlsplit(target.action or ("" if reads else target.url)).path.lower()
    for risk, words in _PATHS.items():
        if re.search(rf"(^|[/_-])({words})(/?|\.\w+|/\d+/?)$", path):
            return risk
    return "sends" if not reads and "multiline" in target.field_hints else None
