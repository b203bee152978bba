"""These functions match a person's answers to a waiting run's questions."""

from ..domain.errors import InvalidInput
from ..domain.runs import Answer, Prompt, ResumeRequest

_YES = ("y", "yes", "approve", "是", "同意", "批准")


def typed_answer(text: str) -> Answer:
    """Read an answer that was only typed. To an approval, anything but a plain yes is a no."""
    return Answer(answer=text.strip(), approve=text.strip().lower() in _YES)


def match_answers(questions: list[Prompt], request: ResumeRequest) -> dict[str, Answer]:
    """Return the answers by question id. A missing one stays open, and never approves."""
    open_ids = ", ".join(question.id for question in questions) or "none"
    if unknown := request.answers.keys() - {question.id for question in questions}:
        raise InvalidInput("answers", f"no open question is {min(unknown)!r}; open: {open_ids}")
    if request.answers:
        if request.answer is not None:
            raise InvalidInput("answer", "give either `answer` or `answers`")
        return request.answers
    if request.answer is None:  # "carry on", as after signing in by hand
        return {question.id: Answer() for question in questions if question.kind == "question"}
    if len(questions) > 1:
        raise InvalidInput("answer", f"several questions are open ({open_ids}): use `answers`")
    return {question.id: Answer(answer=request.answer) for question in questions}
