"""The one card that approves the rest of a job's rows, and the calls that it then lets through."""

from itertools import islice

from ...domain.actions import Call, Intent
from ...domain.journal import Answered, Entry, Place, Started
from ...domain.procedures import Way
from ...domain.runs import Prompt
from ...tools.action import Action
from ...tools.procedures.grants import Grant, GrantedRow
from ...tools.procedures.traces import would_send
from ..context import RunContext
from .running import RunningJob
from .words import say

_MOST_ROWS_SHOWN, _LONGEST_CELL = 200, 80


class RestOffered(Entry):
    """The user is to be asked to approve the job's other rows on these terms."""

    kind = "rest offered"
    grant: Grant


def card_id(running: RunningJob) -> str:
    return f"{running.task['id']}.rows"


def needs_approval(context: RunContext, way: Way) -> bool:
    """Say whether a stored way has a step for which the user would be asked."""
    policy = context.scope.settings.approvals
    risky = any(step.risk for step in way.steps)
    writes = any(step.find or step.sends for step in way.steps)
    asked = {"never": False, "risky": risky, "forms": risky or way.sends, "always": risky or writes}
    return asked[policy]


def card(context: RunContext, running: RunningJob, grant: Grant) -> Prompt:
    language, sheet = running.job.language, running.sheet
    last = next((step for step in reversed(grant.steps) if step.sends), grant.steps[-1])
    site = next(
        (e.origin for step in reversed(grant.steps) for e in step.find.values()), running.job.agent
    )
    button = next((b.text for b in last.binds.get("element.name", []) if b.text), last.do)
    form = f'"{button}"' + (f" ({last.form.partition(' ')[0]})" if last.form else "")
    parts = [f"{' + '.join(columns)} → {label}" for label, columns in grant.mapping.items()]
    if grant.unplaced:
        parts.append(say(language, "unplaced", columns=", ".join(grant.unplaced)))
    count, dataset = running.tracker.left, running.job.loop.dataset
    rows = [
        [cell.text[:_LONGEST_CELL] for cell in sheet.row(number).values()]
        for number in islice(running.tracker.open_rows(), _MOST_ROWS_SHOWN)
    ]
    text = say(
        language,
        "card",
        count=count,
        dataset=dataset,
        site=site,
        form=form,
        mapping="; ".join(parts),
    )
    if len(rows) < count:
        text += " " + say(language, "unlisted", count=count, dataset=dataset)
    details = {"action": "for_each", "site": site, "form": form, "risk": last.risk}
    details |= {"mapping": grant.mapping, "fixed": grant.fixed, "dataset": dataset, "count": count}
    details |= {"unplaced": grant.unplaced, "columns": sheet.columns, "rows": rows}
    return Prompt(
        id=card_id(running),
        kind="approval",
        text=context.clean(text),
        task=running.task["id"],
        details=details,
    )


def covers(
    context: RunContext,
    running: RunningJob,
    place: Place,
    action: Action,
    call: Call,
    intent: Intent,
) -> bool:
    """Say whether the card lets this call of a row through. It lets each row be sent once."""
    journal = context.journal
    offer, answer = (
        journal.get(RestOffered, Place(running.task["id"])),
        journal.get(Answered, label=card_id(running)),
    )
    if not (offer and answer and answer.approve):
        return False
    earlier = journal.all(Started, place.task, place.row)
    if would_send(intent) and any(
        would_send(each.intent) and (each.intent.form or each.call) == (intent.form or call)
        for each in earlier
    ):
        return False
    row = GrantedRow(
        cells=running.sheet.row(place.row),
        parameters=running.job.values,
        today=context.scope.now().date(),
        entered={target.name for each in earlier for target in each.intent.targets.values()},
    )
    return offer.grant.covers(call, action.traits, intent, row)
