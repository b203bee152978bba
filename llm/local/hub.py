"""This module downloads a model with huggingface_hub. It runs in the server's process."""

import errno
import io
import shutil
from collections.abc import Callable
from typing import Any

import httpx2
from filelock import FileLock
from huggingface_hub import HfApi, RepoFile
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError
from tqdm import tqdm

from ...domain.errors import ModelError
from .weights import HubModel, is_model

_LISTED_FILES = 30


def download(model: HubModel, tell: Callable[[int, int], None]) -> None:
    """Fetch the model's files, or raise a ModelError. `tell` hears the bytes done and in all."""
    hub, name = HfApi(endpoint=model.mirror), model.repository
    try:
        sizes = _sizes(hub, model)
        model.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(model.folder / ".lock"):
            if not model.downloaded():  # Another process may have held the lock to fetch it.
                _fetch(hub, model, sizes, tell)
    except GatedRepoError:
        raise ModelError(
            f"The hub gives {name} only to those it has admitted. Set HF_TOKEN."
        ) from None
    except RepositoryNotFoundError:
        raise ModelError(
            f"The hub has no public model {name}, and there is no such file. Check the name."
        ) from None
    except (HfHubHTTPError, httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise ModelError(f"Cannot save {name} in {model.folder}: {error.strerror}.") from None
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise ModelError(
            f"Cannot download {name} ({cause}). If the hub is out of reach, set HF_ENDPOINT to "
            "a mirror, or fetch a GGUF file yourself and give its path as the model."
        ) from None


def _sizes(hub: HfApi, model: HubModel) -> dict[str, int]:
    listing = hub.list_repo_tree(model.repository, recursive=True)
    sizes = {f.path: f.size for f in listing if isinstance(f, RepoFile) and is_model(f.path)}
    if not sizes:
        raise ModelError(
            f"{model.repository} holds no GGUF file. Look for a repository whose name ends in GGUF."
        )
    if not (chosen := model.choose(sizes)):
        listed = ", ".join(list(sizes)[:_LISTED_FILES])
        raise ModelError(f"Name one of these files, as {model.repository}/FILE: {listed}")
    return {name: sizes[name] for name in chosen}


def _fetch(
    hub: HfApi, model: HubModel, sizes: dict[str, int], tell: Callable[[int, int], None]
) -> None:
    # The library cannot go on with what a killed download has left.
    for leftover in model.folder.rglob("*.incomplete"):
        leftover.unlink()
    sizes = {name: size for name, size in sizes.items() if not (model.folder / name).exists()}
    total, free, done = sum(sizes.values()), shutil.disk_usage(model.folder).free, 0
    if total > free:
        raise ModelError(
            f"{model.repository} needs {total / 1e9:.1f} GB, but the disk of {model.folder} has "
            f"{free / 1e9:.1f} GB free."
        )

    class Reporter(tqdm):
        def __init__(self, **given: Any) -> None:
            super().__init__(total=given.get("total"), file=io.StringIO(), mininterval=0.2)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            tell(done + int(self.n), total)

    tell(0, total)
    for name in reversed(sizes):
        hub.hf_hub_download(model.repository, name, local_dir=model.folder, tqdm_class=Reporter)
        done += sizes[name]
    tell(total, total)
