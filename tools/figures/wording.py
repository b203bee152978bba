"""What the check of figures says to the user: in English, then in Chinese."""

from ...domain.language import Language

_WORDS = {
    "nowhere": ("not found in the sources", "来源中未找到"),
    "differs": ("the sources give {}", "来源为 {}"),
    "untrue": ("the sources contradict this statement", "此说法与来源不符"),
    "unresolved": ("value not found", "未找到该数值"),
    "link": ("link not found in the sources", "来源中未找到此链接"),
    "unmatched": ("It could not be tied to one fact in the sources.", "未能对应到来源中的某一项。"),
    "unsure": (
        "It rests on a value that the model supplied.",
        "它依据的是模型提供的数值。",
    ),
    "altered": ("typed onto a value from the sources", "附加在来源数值上的数字"),
    "own": ("It is not a statement about the sources.", "它不是对来源内容的陈述。"),
    "nothing_read": ("No source was read.", "没有查阅任何来源。"),
    "sent_back": (
        "The answer went back to have its figures put right.",
        "回答已退回，以更正其中的数字。",
    ),
    "no_figures": ("There were no figures to check.", "没有需要核对的数字。"),
    "count": ("Figures: {}.", "数字核对：{}。"),
    "confirmed": ("{} confirmed", "{} 个已核实"),
    "flagged": ("{} flagged ({})", "{} 个存疑（{}）"),
    "unchecked": ("{} not checked ({})", "{} 个未核对（{}）"),
    "links": (" Links not found in the sources: {}.", "{} 个链接在来源中未找到。"),
    "comma": (", ", "，"),
    "mark": (" (⚠ {})", "（⚠ {}）"),
}


def say(language: Language, key: str, *values: object) -> str:
    return _WORDS[key][language == "zh"].format(*values)
