"""What a job says to the user: in English, then in Chinese."""

from typing import Any

from ...domain.jobs import Tally
from ...domain.language import Language

_WORDS: dict[str, tuple[str, str]] = {
    "title": ("{title}, row by row", "{title}（逐行结果）"),
    "count": ("{done} of {total} rows done", "已完成 {done}/{total} 行"),
    "failed": ("{count} failed", "{count} 行失败"),
    "unknown": ("{count} unknown", "{count} 行结果不明"),
    "skipped": ("{count} skipped", "{count} 行已跳过"),
    "comma": (", ", "，"),
    "seconds": ("about {count} s left", "约剩 {count} 秒"),
    "minutes": ("about {count} min left", "约剩 {count} 分钟"),
    "report": ("{counts}. They are in {result}.", "{counts}。结果在 {result} 中。"),
    "row": ("Row {row}, {status}: {note}", "第 {row} 行（{status}）：{note}"),
    "unfinished": (
        "Not every row of {result} is done: {counts}.",
        "{result} 并非每行都已完成：{counts}。",
    ),
    "partial": ("Some rows have not been done.", "部分行尚未处理。"),
    "not reached": ("The job ended before this row.", "任务在处理到此行之前结束。"),
    "total": ("It sums up other rows.", "这是汇总行。"),
    "cut off": (
        "The job ended while this row was being sent. Check the site before sending it again.",
        "提交此行时任务中断。再次提交前请先到网站核对。",
    ),
    "status": ("The site answered HTTP {status}.", "网站返回 HTTP {status}。"),
    "no page": ("The page did not load.", "页面未能打开。"),
    "empty": ("{columns} is empty.", "{columns} 为空。"),
    "no model": ("{problem} No model is there to do it.", "{problem}（没有可用的模型来处理。）"),
    "doubted": (
        "The model did row {row} differently from code. Check the rows that code had sent before.",
        "模型处理第 {row} 行的方式与代码不同，请核对此前由代码提交的行。",
    ),
    "doubted row": (
        "Code sent it in a way with which the model later disagreed.",
        "此行由代码提交，之后模型的做法与之不同，请核对。",
    ),
    "refused": ("The user did not approve the rest.", "用户未批准其余各行。"),
    "stopped": ("The user stopped the job.", "用户停止了任务。"),
    "corrected": ("The user sent a correction.", "用户发来了更正。"),
    "go on": (
        "Three rows in a row have failed:\n\n{rows}\n\n{left} are left. Carry on? "
        "You can also say what to do differently, or cancel the run.",
        "连续三行失败：\n\n{rows}\n\n还剩 {left} 行，是否继续？也可以说明如何调整，或取消任务。",
    ),
    "card": (
        "Approve the other {count} rows of {dataset}? Each is sent once to {site} with {form}: "
        "{mapping}. This covers nothing else.",
        "是否批准 {dataset} 的其余 {count} 行？每行通过 {form} 向 {site} 提交一次：{mapping}。"
        "此批准不涵盖其他任何操作。",
    ),
    "unplaced": ("{columns} where it belongs in that form", "{columns} 填入该表单的相应位置"),
}


def say(language: Language, phrase: str, /, **values: Any) -> str:
    return _WORDS[phrase][language == "zh"].format(**values)


def tallied(language: Language, tally: Tally, left: int = 0) -> str:
    """Return words such as "38 of 40 rows done, 2 failed"."""
    counts = tally.model_dump()
    total = sum(counts.values()) + left
    parts = [say(language, "count", done=f"{counts.pop('done'):,}", total=f"{total:,}")]
    parts += [say(language, name, count=f"{count:,}") for name, count in counts.items() if count]
    return say(language, "comma").join(parts)
