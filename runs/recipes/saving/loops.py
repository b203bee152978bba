"""A job that was done for every row becomes a recipe's loop, with what it learnt."""

from datetime import date
from urllib.parse import unquote

from ....domain.procedures import BLANK, Learnt, Loop, Step
from ....domain.recipes import EVERY_ROW, Task, texts_in
from ....tools.procedures.text import contains
from .days import holds_a_reckoned_date
from .parameters import is_number, mentions
from .steps import StepWriter
from .templates import PROSE, template
from .trace import RecordedTask, Trace


def loop_task(trace: Trace, writer: StepWriter, task: RecordedTask, loop: Loop) -> Task:
    given = trace.datasets[loop.dataset]
    columns = {column.name for column in given.columns}
    parameters = {name: v for name, v in writer.parameters.items() if name not in columns}
    # The odd parts of the split are what stood between a blank's braces.
    parts = BLANK.split(task.goal)
    goal = "".join(
        (f"${{{part}}}" if part is not None else "$$")
        if n % 2
        else template(part, parameters | writer.days, {}, PROSE)
        for n, part in enumerate(parts)
    )
    others = (trace.datasets[name] for name in writer.datasets if name != given.id)
    cells = {str(value) for dataset in (given, *others) for row in dataset.rows for value in row}
    # The rows never varied such a value, but another day's data may.
    copies = {text for text in _constants(loop.learnt) if len(text) > 3} & cells
    is_copied = any(not contains(writer.said, text) for text in copies)
    learnt = Learnt() if is_copied else loop.learnt
    stored = loop.model_copy(
        update={"dataset": f"${{{writer.datasets[given.id]}}}", "learnt": learnt}
    )
    step = Step(
        do=EVERY_ROW,
        assumes=loop_assumptions(learnt, goal, writer.parameters, writer.said, writer.today),
        needs_model=None if learnt.ways else "to choose" if is_copied else "to read",
        makes=writer.outputs(task.actions[0], set()).makes,
    )
    return Task(agent=task.agent, goal=goal, steps=[step], loop=stored)


def loop_assumptions(
    learnt: Learnt, goal: str, parameters: dict[str, str], said: str, today: date
) -> dict[str, str]:
    """The ways were learnt for the values that the goal or their own steps name."""
    constants = _constants(learnt)
    fixed = " ".join(constants)
    assumed = {
        name: value
        for name, value in parameters.items()
        if f"${{{name}}}" in goal
        or value in constants
        or (not is_number(value) and mentions(fixed, value))
    }
    if holds_a_reckoned_date(constants, said, today):
        assumed["today"] = today.isoformat()
    return assumed if learnt.ways else {}


def _constants(learnt: Learnt) -> list[str]:
    """Return the texts that the ways use for every row alike."""
    texts: list[str] = []
    for step in (step for way in learnt.ways for step in way.steps):
        texts += texts_in([v for name, v in step.arguments.items() if name not in step.binds])
        texts += [each.text for options in step.binds.values() for each in options[:1] if each.text]
    return [unquote(BLANK.sub(" ", text)) for text in texts]
