"""A local model's name stands for a GGUF file, which is on this computer or on the hub."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...domain.errors import ConfigError

_USUAL_QUANTISATION = "Q4_K_M"
_HUB_NAME = re.compile(
    r"(?:https?://[^/]+/|hf\.co/)?(?P<repository>\w[\w.-]*/\w[\w.-]*)"
    r"(?::(?P<tag>[\w.-]+)|(?:/(?:blob|resolve)/main)?/(?P<file>(?:\w[\w.-]*/)*\w[\w.-]*\.gguf))?"
    r"(?:\?download=true)?",
    re.ASCII | re.I,
)
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")


@dataclass(frozen=True)
class HubModel:
    repository: str
    wanted: str | None
    """This is a file's name or a quantisation. None stands for the usual quantisation."""
    folder: Path
    """The repository's files are kept here."""
    mirror: str | None

    def choose(self, names: Iterable[str]) -> list[str]:
        """Return the wanted file from among these, or all its parts if it is split."""
        ending = re.escape(self.wanted or _USUAL_QUANTISATION)
        fitting = [
            name
            for name in sorted(filter(is_model, names), key=lambda name: (len(name), name))
            if _PART.sub("", name) == _PART.sub("", self.wanted or "")
            or re.search(rf"(^|[-_./]){ending}\.gguf$", _PART.sub("", name), re.I)
        ]
        return [name for name in fitting if _PART.sub("", name) == _PART.sub("", fitting[0])]

    def downloaded(self) -> Path | None:
        """Return the file to load, if it is here. The first of several parts arrives last."""
        here = (path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*.gguf"))
        first = next(iter(self.choose(here)), None)
        if first is None or (_PART.search(first) and "-00001-of-" not in first):
            return None
        return self.folder / first


def is_model(name: str) -> bool:
    """Repositories also hold `mmproj` files, which only add sight to a model."""
    return name.endswith(".gguf") and "mmproj" not in name.lower()


def locate(name: str, home: Path, mirror: str | None, variable: str) -> Path | HubModel:
    """Return what the name stands for, or raise a ConfigError that names `variable`."""
    # Windows copies a path with quotes round it.
    name = name.strip().strip("\"'")
    hub = _HUB_NAME.fullmatch(name)
    try:
        path = Path(name).expanduser()
        if hub and not path.is_file() and not hub["repository"].lower().endswith(".gguf"):
            folder = home / "models" / hub["repository"]
            return HubModel(hub["repository"], hub["file"] or hub["tag"], folder, mirror)
        if not path.is_file():
            raise ConfigError(
                f"There is no file {name}. Set {variable} to a GGUF file, or to a hub name "
                "like OWNER/REPOSITORY:Q4_K_M."
            )
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise ConfigError(f"{name} is not a GGUF file. Check {variable}.")
    except (OSError, RuntimeError, ValueError) as error:
        raise ConfigError(f"Cannot read {name}: {error}") from None
    return path.absolute()
