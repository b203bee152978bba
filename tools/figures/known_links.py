"""The links in a text that nothing the conversation has read holds."""

from ...domain.datasets import Snapshot
from ...domain.threads import in_thread
from ..scope import Scope
from .links import before_prose, identity, urls_in
from .passages import Span
from .sources import Sources
from .typed import CODE
from .written import blanked


async def unknown_links(scope: Scope, text: str, sources: Sources) -> list[Span]:
    prose = blanked(text, [match.span() for match in CODE.finditer(text)])
    if not any(urls_in(prose)):
        return []
    workspace, base = scope.workspace, scope.settings.link_base
    files = await workspace.store.files.of_session(workspace.session_id)
    own = {f"{base}/content/{way}/{file.id}" for file in files for way in ("open", "download")}
    visited = [base, *(file.origin for file in files)]
    await sources.load_small(workspace)
    known = await in_thread(_known_to, sources, visited)
    if _unknown(prose, known, own):
        asked = {identity(form) for _, url in urls_in(prose) for form in (url, before_prose(url))}
        async for some in sources.scan_unread(workspace):
            known |= asked & await in_thread(_known, some, [], [])
            if not _unknown(prose, known, own):
                break
    return _unknown(prose, known, own)


def _known_to(sources: Sources, visited: list[str]) -> set[str]:
    visited, texts = [*visited], [sources.goal]
    for dataset in sources.datasets.values():
        visited += [s.location for s in dataset.sources if s.kind in ("page", "file")]
        texts += [
            value
            for values, receipts in zip(dataset.rows, dataset.receipts, strict=True)
            for value, (source, _, verified) in zip(values, receipts, strict=True)
            if isinstance(value, str) and verified and dataset.sources[source].kind != "model"
        ]
    return _known(sources.snapshots, visited, texts)


def _known(snapshots: list[Snapshot], visited: list[str], texts: list[str]) -> set[str]:
    visited = [*visited, *(snapshot.location for snapshot in snapshots)]
    texts = [*texts, *(snapshot.text for snapshot in snapshots)]
    urls = {url for text in [*texts, *visited] if "://" in text for _, url in urls_in(text)}
    known = {identity(form) for url in urls for form in (url, before_prose(url))}
    home_pages = {identity(address).partition("/")[0] for address in visited if address}
    return known | home_pages


def _unknown(prose: str, known: set[str], own: set[str]) -> list[Span]:
    spans = []
    for start, written in urls_in(prose):
        is_whole = prose[start - 1 : start] in ("(", "<") or identity(written) in known
        url = written if is_whole else before_prose(written)
        if identity(url) not in known and url.partition("?")[0] not in own:
            spans.append((start, start + len(url)))
    return spans
