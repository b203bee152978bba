"""A source stays stored for as long as a receipt of any remaining run leads to it."""

from sqlalchemy import Connection, bindparam, select, update

from .database import one_at_a_time
from .tables import citations, datasets, runs, snapshots


def hand_over_cited(connection: Connection, run_id: str) -> None:
    """Before a run is deleted, give its cited datasets and snapshots to a run that cites them.

    They are deleted with that run in turn, unless yet another one cites them then.
    """
    session_id = connection.scalar(select(runs.c.session_id).filter_by(id=run_id))
    if session_id is None:
        return
    one_at_a_time(connection, f"datasets {session_id}")
    citing = _citing_runs(connection, session_id, run_id)
    for table, key, prefix, changes in (
        (datasets, datasets.c.number, "d", {"inherited": True}),
        (snapshots, snapshots.c.id, "", {}),
    ):
        owned = connection.scalars(select(key).filter_by(run_id=run_id))
        moves = [{"own": k, "heir": citing[n]} for k in owned if (n := f"{prefix}{k}") in citing]
        if moves:
            move = update(table).where(table.c.run_id == run_id, key == bindparam("own"))
            connection.execute(move.values(run_id=bindparam("heir"), **changes), moves)


def _citing_runs(connection: Connection, session_id: str, leaving: str) -> dict[str, str]:
    """Map each id that another run cites, directly or through datasets, to one such run."""
    columns = datasets.c.number, datasets.c.run_id, datasets.c.cites, datasets.c.inherited
    stored = connection.execute(select(*columns).filter_by(session_id=session_id)).all()
    cites = {f"d{row.number}": row.cites for row in stored}
    in_answers = select(citations).join(runs).where(runs.c.session_id == session_id)
    waiting = [(row.cited, row.run_id) for row in connection.execute(in_answers)]
    waiting += [(f"d{row.number}", row.run_id) for row in stored if not row.inherited]
    citing: dict[str, str] = {}
    while waiting:
        cited, run_id = waiting.pop()
        if run_id != leaving and cited not in citing:
            citing[cited] = run_id
            waiting += [(further, run_id) for further in cites.get(cited, ())]
    return citing
