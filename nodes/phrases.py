"""What code says to the user: in English, then in Chinese."""

PHRASES: dict[str, tuple[str, str]] = {
    "started": ("Working on it.", "开始处理。"),
    "no_history": ("Nothing has been done yet.", "尚未执行任何子任务。"),
    "task_line": (
        "{agent}: {goal} ({steps} steps, {state})",
        "{agent}：{goal}（{steps} 步，{state}）",
    ),
    "done": ("done", "已完成"),
    "not_done": ("not done", "未完成"),
    "none": ("None.", "无。"),
    "files": ("Files", "文件"),
    "notes": ("Notes", "请注意"),
    "unfinished": ("Not finished", "未完成的部分"),
    "examined": (
        "Code checked the writes and {datasets} dataset(s), and found {count} problem(s).",
        "程序检查了写入操作和 {datasets} 个数据集，发现 {count} 个问题。",
    ),
    "gave_up": ("The agent could not finish the errand.", "未能完成任务。"),
    "step_limit": ("The limit of {steps} steps was reached.", "已达到 {steps} 步的上限。"),
    "no_progress": (
        "The agent stopped because it was making no progress.",
        "因反复尝试没有进展而停止。",
    ),
    "failed_write": ("{what} failed ({detail}).", "{what} 失败（{detail}）。"),
    "missing_chart": ("A chart was asked for, but none was made.", "要求生成图表，但没有生成。"),
    "missing_table": ("A table was asked for, but none was made.", "要求生成表格，但没有生成。"),
    "missing_document": (
        "A document was asked for, but none was made.",
        "要求生成文档，但没有生成。",
    ),
    "missing_file": (
        "A file in {format} format was asked for, but none was made.",
        "要求生成 {format} 文件，但没有生成。",
    ),
    "too_late": (
        "This came too late to be acted on, so send it as a new message: {message}",
        "这条消息来得太晚，未能照办，请作为新消息重新发送：{message}",
    ),
    "failed_render": ("The {agent} could not be made.", "未能生成 {agent}。"),
    "no_result": (
        "No result fits the given schema: {cause}",
        "无法给出符合所给 schema 的结果：{cause}",
    ),
    "unsourced": ("Found in no source: {values}", "以下内容在来源中找不到：{values}"),
    "nothing_read": (
        "No source was read for this answer, so its figures are the model's own.",
        "本回答没有查阅任何来源，其中的数字出自模型。",
    ),
    "empty_dataset": ("Dataset {id} has no rows.", "数据集 {id} 没有数据。"),
    "partial_dataset": ("Dataset {id} is partial. {notes}", "数据集 {id} 不完整。{notes}"),
    "unverified": (
        "{count} cell(s) of dataset {id} were not found in their source.",
        "数据集 {id} 有 {count} 个单元格未能在来源中核实。",
    ),
    "refused": (
        "The provider's content filter refused {url}, so it was left out.",
        "模型服务商的内容过滤拒绝了 {url}，该来源已略过。",
    ),
    "unreadable": ("Could not read {name}: {cause}", "无法读取 {name}：{cause}"),
    "approve": ("Approve this? {action}", "是否批准此操作？{action}"),
    "approved": ("Approved.", "已批准。"),
    "form_allowed": (
        "Approved. This form is allowed for the rest of the run.",
        "已批准，本次任务中此表单不再询问。",
    ),
    "rejected": ("Not approved.", "未批准。"),
}
