"""Named sets of logins (cookies and site storage), kept encrypted between runs."""

import re
import time
from collections.abc import Callable
from typing import Any, cast

from playwright.async_api import StorageState

from ...domain.errors import InvalidInput
from ...store.store import Store

CLEAN = "clean"
"""The profile that starts empty and keeps nothing."""

_SHELF = "profiles"
# Nearly every site stores something, and all of it is written again whenever a run's state
# changes. Cookies are small, and are all kept.
_MAX_SIGNED_IN_ORIGINS = 20
_MAX_OTHER_ORIGINS = 5
_LOOKS_SIGNED_IN = re.compile(
    r"(?i:token|auth(?!or\b)|jwt|log(ged)?_?in|credential)|eyJ[\w-]+\.eyJ"
)

Entries = dict[tuple[str, ...], Any]


async def load_profile(store: Store, name: str) -> StorageState | None:
    check_profile_name(name)
    return None if name == CLEAN else await store.shelf(_SHELF).get(name)


async def save_profile(
    store: Store,
    name: str,
    state: StorageState,
    since: StorageState | None = None,
    writable: Callable[[Any], bool] = lambda _: True,
) -> None:
    """Apply what changed between `since` and `state`, and leave what other runs saved meanwhile.

    An origin that `state` does not list keeps its storage; one listed as empty loses it.
    """
    check_profile_name(name)
    if name == CLEAN:
        return
    before, after = _entries(since), _entries(state)
    listed = {(kind, o["origin"]) for o in state.get("origins", []) for kind in o}
    gone = {key for key in before.keys() - after.keys() if key[0] == "cookies" or key[:2] in listed}
    changed = {key: entry for key, entry in after.items() if before.get(key) != entry}
    if not gone and not changed:
        return
    shelf = store.shelf(_SHELF)
    shelf.writable = writable
    await shelf.change(name, lambda stored: _state(_merge(_entries(stored), before, changed, gone)))


async def list_profiles(store: Store) -> dict[str, list[str]]:
    """The domains that each profile has cookies or storage for."""
    profiles = await store.shelf(_SHELF).all()
    return {
        name: sorted({key[1].rpartition("://")[2].lstrip(".") for key in _entries(state)})
        for name, state in profiles.items()
    }


async def remove_profile(store: Store, name: str) -> bool:
    """Whether there was such a profile."""
    return await store.shelf(_SHELF).remove(name)


def check_profile_name(name: str) -> None:
    if not re.fullmatch(r"[\w.@-]{1,64}", name):
        raise InvalidInput("profile", "use up to 64 letters, digits, dots, hyphens or underscores")


def _merge(stored: Entries, before: Entries, changed: Entries, gone: set[Any]) -> Entries:
    # A logout ends the session that this run had, not a newer one that another run has saved.
    merged = {
        key: entry
        for key, entry in stored.items()
        if key not in gone or _value(entry) != _value(before[key])
    }
    for key, entry in changed.items():
        # A mere new expiry date undoes neither another run's logout nor its newer login.
        renewed = _value(entry) == _value(before.get(key))
        if not renewed or _value(entry) == _value(stored.get(key)):
            merged.pop(key, None)  # the newest stand last
            merged[key] = entry
    return merged


def _value(entry: Any) -> Any:
    return entry and entry.get("value", entry)


def _entries(state: Any) -> Entries:
    entries: Entries = {}
    for cookie in (state or {}).get("cookies", []):
        partition = str(cookie.get("partitionKey", ""))
        entries["cookies", cookie["domain"], cookie["path"], cookie["name"], partition] = cookie
    for origin in (state or {}).get("origins", []):
        for kind in ("localStorage", "indexedDB"):
            entries |= {(kind, origin["origin"], x["name"]): x for x in origin.get(kind, [])}
    return entries


def _state(entries: Entries) -> StorageState:
    cookies: list[Any] = []
    origins: dict[str, Any] = {}
    for (kind, place, *_), entry in entries.items():
        if kind != "cookies":
            origin = origins[place] = origins.pop(place, {"origin": place, "localStorage": []})
            origin.setdefault(kind, []).append(entry)
        elif not 0 <= entry.get("expires", -1) <= time.time():
            cookies.append(entry)
    return cast(StorageState, {"cookies": cookies, "origins": _newest(list(origins.values()))})


def _newest(origins: list[Any]) -> list[Any]:
    signed_in: list[Any] = []
    others: list[Any] = []
    for origin in origins:
        stored = str([origin["localStorage"], origin.get("indexedDB")])
        (signed_in if _LOOKS_SIGNED_IN.search(stored) else others).append(origin)
    return others[-_MAX_OTHER_ORIGINS:] + signed_in[-_MAX_SIGNED_IN_ORIGINS:]
