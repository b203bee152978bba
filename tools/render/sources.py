"""A numbered source in words, for files that have no receipts to click."""

from .receipts import Entry, PageReceipts, spans


def source_name(receipts: PageReceipts, entry: Entry) -> str:
    own = entry.kind in ("query", "model", "user")
    return receipts.words[entry.kind] if own else entry.title or entry.location


def source_time(entry: Entry) -> str:
    return entry.time and f"{entry.time[:16].replace('T', ' ')} UTC"


def source_inputs(receipts: PageReceipts, entry: Entry) -> list[str]:
    label = receipts.words["inputs"]
    return [f"{label}: {each['title']} [{spans(each['cites'])}]" for each in entry.inputs]


def source_line(receipts: PageReceipts, entry: Entry) -> str:
    parts = [source_name(receipts, entry), entry.location, *source_inputs(receipts, entry)]
    return " · ".join(dict.fromkeys(filter(None, [*parts, source_time(entry)])))


def with_inputs(receipts: PageReceipts, numbers: list[int]) -> list[Entry]:
    """Return these sources, and all that they were computed from, in the order of their numbers."""
    found, waiting = set(), list(numbers)
    while waiting:
        if (number := waiting.pop()) not in found:
            found.add(number)
            waiting += [n for each in receipts.sources[number - 1].inputs for n in each["cites"]]
    return [receipts.sources[number - 1] for number in sorted(found)]
