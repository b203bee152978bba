"""Which actions wait for a person, and what exactly that person agrees to."""

from typing import Any

from ..domain.actions import Call, Intent
from ..domain.errors import ActionError
from ..domain.journal import RUN, Answered, ApprovalAsked, FormAllowed, Place
from ..domain.runs import Prompt
from ..prompts import compact_json
from ..tools.action import Action
from ..tools.environment import Environment
from .context import RunContext


async def check_approval(
    context: RunContext, environment: Environment, action: Action, call: Call, place: Place
) -> tuple[Call, Intent] | Prompt:
    """Return the call to run and what it acts on, or else the approval that it needs first."""
    if asked := context.journal.get(ApprovalAsked, place):
        agreed = Intent(**dict(asked))
        if (answer := context.journal.get(Answered, label=place.id)) is None:
            return _prompt(context, call, agreed, place)
        if answer.approve is not True:
            reason = f" They said: {answer.answer}" if answer.answer else ""
            raise ActionError(f"The user did not approve this, so it was not done.{reason}")
        if answer.allow_form and (allowed := _allowance(agreed)):
            await context.journal.record(RUN, allowed)
        return await _as_agreed(context, environment, call, agreed)
    intent = await _inspect(context, environment, call)
    if not _needs_approval(context, action, intent):
        return call, intent
    if context.covers and context.covers(place, action, call, intent):
        return call, intent
    await environment.save_for_a_person()
    await context.journal.record(place, ApprovalAsked(**dict(intent)))
    return _prompt(context, call, intent, place)


def _needs_approval(context: RunContext, action: Action, intent: Intent) -> bool:
    policy = context.scope.settings.approvals
    if intent.always_ask or policy == "never":
        return intent.always_ask
    if (allowed := _allowance(intent)) and context.journal.has(FormAllowed, RUN, allowed.label):
        return False
    return (
        intent.risk is not None
        or (policy == "forms" and intent.sends == "data")
        or (policy == "always" and not action.reads_only)
    )


def _allowance(intent: Intent) -> FormAllowed | None:
    """Return the entry that would let this form be sent unasked, if there can be one."""
    if intent.form is None or intent.always_ask:
        return None
    return FormAllowed(form=intent.form, risk=intent.risk)


async def _inspect(context: RunContext, environment: Environment, call: Call) -> Intent:
    intent = await environment.inspect(call)
    return Intent.model_validate(_cleaned(context, intent.model_dump()))


def _cleaned(context: RunContext, value: Any) -> Any:
    if isinstance(value, dict):
        return {context.clean(key): _cleaned(context, item) for key, item in value.items()}
    return context.clean(value) if isinstance(value, str) else value


async def _as_agreed(
    context: RunContext, environment: Environment, call: Call, agreed: Intent
) -> tuple[Call, Intent]:
    """The page may have changed, or been restored with new indexes, while the person decided."""
    try:
        present = await _inspect(context, environment, call)
    except ActionError:
        call = await environment.locate(call, agreed)
        present = await _inspect(context, environment, call)
    # An approval that the first release asked for names no form.
    same_form = agreed.form in (None, present.form)
    if (present.targets, present.risk) != (agreed.targets, agreed.risk) or not same_form:
        raise ActionError(
            "Not done: the target or its form has changed since the user approved. Look again."
        )
    return call, present


def _prompt(context: RunContext, call: Call, intent: Intent, place: Place) -> Prompt:
    plain = {name: value for name, value in call.arguments.items() if name not in intent.targets}
    parts = [call.name, compact_json(plain) if plain else ""]
    for target in intent.targets.values():
        form = compact_json(target.form) if target.form else ""
        parts += [f'{target.role} "{target.name}"', f"({target.context})" * bool(target.context)]
        parts += [f"@ {target.origin}" * bool(target.origin), form]
    parts.append(f"[{intent.risk}]" * bool(intent.risk))
    text = context.say("approve", action=" ".join(filter(None, parts)))
    details = {"action": call.name, "arguments": plain, "canAllowForm": bool(_allowance(intent))}
    details |= intent.model_dump(include={"targets", "risk"})
    return Prompt(id=place.id, kind="approval", text=text, task=place.task, details=details)
