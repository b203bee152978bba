"""What datasets tell their readers, in both languages."""

from collections.abc import Iterable

from ...domain.language import Language

_NOTES = {
    "approximate": ("Some values are estimates or bounds: {}", "部分数值是约数或上下限：{}"),
    "converted": ("Converted to {} from {}", "已换算为 {}，原单位：{}"),
    "units": ("Kept as text: the units differ ({})", "单位不一致（{}），保留为文本"),
    "unlike": ("Mixes different units: {}", "混有不同的单位：{}"),
    "separator": (
        "Kept as text: in {} the separator could mark decimals or thousands",
        "{} 中的分隔符可能是小数点，也可能是千位分隔符，保留为文本",
    ),
    "point": ("{} is read with a decimal point", "{} 中的点按小数点读取"),
    "order": (
        "Kept as text: in {} the day and the month could be either way round",
        "无法确定 {} 中月和日的顺序，保留为文本",
    ),
    "slash": (
        "Kept as text: {} could be a date, a fraction or a pair",
        "{} 可能是日期、分数或一对数值，保留为文本",
    ),
    "letter": (
        "Kept as text: “{}” could be a multiple or a unit",
        "“{}”可能是数量级，也可能是单位，保留为文本",
    ),
    "unscaled": (
        "“{}” could be a multiple or a unit; the numbers are as written",
        "“{}”可能是数量级，也可能是单位；数值未作换算",
    ),
    "month": (
        "Kept as text: {} could be numbers or different months",
        "{} 可能是数值，也可能是不同的月份，保留为文本",
    ),
    "october": ("A month written .1 is read as October", "写作 .1 的月份按十月读取"),
    "january": ("A month written .1 is read as January", "写作 .1 的月份按一月读取"),
    "century": ("Years have two digits: “{}” is read as {}", "年份只有两位：“{}”按 {} 读取"),
    "year_first": (
        "Kept as text: in {} the year could come first or last",
        "无法确定 {} 中年份在前还是在后，保留为文本",
    ),
    "remark": ("Not counted in the values: {}", "数值未计入：{}"),
    "stated": ("The table says: {}", "表中注明：{}"),
    "multiplied": (
        "Multiplied out as the table says (“{}”), except in {} rows that this is not for",
        "已按表中注明的“{}”换算，其中 {} 行不适用，未换算",
    ),
    "mixed": ("Kept as text because of values such as {}", "含有 {} 等值，保留为文本"),
    "strays": ("{} unreadable, left empty: {}", "{} 个值无法识别，已留空：{}"),
    "lone": ("{} stood alone and is put here by its size", "{} 单独出现，按数值大小归入此列"),
    "relative": ("Partial dates are completed as of {}", "不完整的日期按 {} 推算"),
    "serial": ("{} is read as a spreadsheet's day number", "{} 按电子表格的日期序号读取"),
    "constant": ("Uses a number that the model supplied: {}", "计算用到了模型给出的数：{}"),
    "judged": ("The model's judgement: {}", "模型的判断：{}"),
    "unjudged": ("The model gave no judgement for {} rows.", "有 {} 行模型未作判断。"),
    "knowledge": ("From the model's own knowledge, not fetched.", "来自模型自身的知识，未经查证。"),
    "untyped": (
        "{} values are not in the user's message and are labelled as the model's.",
        "有 {} 个值不在用户的消息中，已标为模型提供。",
    ),
    "refused": (
        "Part {} of {} of {} was left out: the model's content filter refused it.",
        "第 {} 部分（共 {} 部分，{}）被模型的内容过滤拒绝，已略去。",
    ),
    "unusable": (
        "Part {} of {} of {} was left out: the model gave no usable reply.",
        "第 {} 部分（共 {} 部分，{}）未得到模型的有效回复，已略去。",
    ),
    "scanned": (
        "Pages {} of {} have no text (they may be scans) and were not read.",
        "第 {} 页（{}）没有文字（可能是扫描件），未读取。",
    ),
    "outside": ("Text outside the table: {}", "表格之外的文字：{}"),
    "headless": ("The table has no header row.", "该表没有表头。"),
    "ragged": (
        "Row {} has {} cells where the header has {}; the missing ones are empty.",
        "第 {} 行有 {} 个单元格，而表头有 {} 个；缺少的已留空。",
    ),
    "totals": (
        "Total or average rows, left out of the data ({}): {}",
        "{} 行是合计或平均，未计入数据：{}",
    ),
    "totals_kept": (
        "Total or average rows, which sums, averages and counts leave out ({}): {}",
        "{} 行是合计或平均，求和、平均和计数时不计入：{}",
    ),
    "stale": (
        "Called a total, though the other rows do not add up to it ({}): {}",
        "{} 行标为合计，但与其余各行之和不符：{}",
    ),
    "not_total": (
        "Kept as data, since the other rows do not add up to it ({}): {}",
        "{} 行与其余各行之和不符，仍作为数据保留：{}",
    ),
    "without_totals": ("The total rows of {} were left out.", "未计入 {} 中的合计行。"),
    "formulas": (
        "Formulas with no saved result are empty ({}). Open and save the file to fill them.",
        "未保存计算结果的公式已留空（{}）。用表格软件打开并保存即可补全。",
    ),
    "merged": (
        "A number that is merged over several rows is given in the first of them only.",
        "跨行合并的数值只记在第一行。",
    ),
    "hidden": (
        "Rows, columns or sheets hidden in the file are included.",
        "包含文件中隐藏的内容。",
    ),
    "encoding": ("The encoding was guessed to be {}.", "文件编码推测为 {}。"),
    "column": ("Column {}", "列{}"),
    "low": ("{} low", "{} 最低"),
    "high": ("{} high", "{} 最高"),
    "page": ("{}, page {}", "{}，第 {} 页"),
    "computed": ("{} from {}", "{}（来自 {}）"),
    "filtered": ("{} where {}", "{}，条件 {}"),
    "figure": ("not found in the sources", "来源中未找到"),
    "differs": ("not what the sources give for {}", "与来源中“{}”的数据不符"),
    "url": ("link not found in the sources", "来源中未找到此链接"),
}


def say(language: Language, key: str, *values: object) -> str:
    return _NOTES[key][language == "zh"].format(*values)


def examples(texts: Iterable[str], limit: int = 3, length: int = 30) -> str:
    """The first few different texts, quoted."""
    different = list(dict.fromkeys(texts))
    quoted = ", ".join(f"“{text[:length]}”" for text in different[:limit])
    return f"{quoted}, …" if len(different) > limit else quoted
