"""Settings. Flags beat the environment, which beats `.env`, which beats `config.toml`."""

import tomllib
from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from ..errors import ConfigError
from .browser import BrowserSettings
from .cluster import ClusterSettings
from .connectors import ConnectorSettings
from .mail import MailSettings
from .model import ModelSettings
from .network import NetworkSettings
from .runs import RunSettings
from .server import ServerSettings
from .tools import ToolSettings


class Settings(  # pyright: ignore[reportIncompatibleVariableOverride]
    ModelSettings,
    BrowserSettings,
    NetworkSettings,
    ToolSettings,
    ConnectorSettings,
    RunSettings,
    ServerSettings,
    MailSettings,
    ClusterSettings,
    BaseSettings,
):
    """Each field is `HANDIWORK_<NAME>` in the environment and `<name>` in `config.toml`."""

    model_config = SettingsConfigDict(
        env_prefix="HANDIWORK_",
        env_nested_delimiter="__",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
    )

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        stronger = (init_settings, env_settings, dotenv_settings)
        homes = (source().get("home") for source in stronger)
        home = Path(next(filter(None, homes), user_data_path("handiwork", appauthor=False)))
        stored = _read_config(home.expanduser() / "config.toml")
        return (*stronger, InitSettingsSource(settings_cls, {**stored, "home": home}))


def load_settings(**flags: Any) -> Settings:
    """The settings in force. A flag that is None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problems = (
            f"HANDIWORK_{'__'.join(map(str, e['loc'])).upper()}: {e['msg']}" for e in error.errors()
        )
        raise ConfigError("; ".join(problems)) from None
    except SettingsError as error:
        raise ConfigError(f"{error}: {error.__cause__}") from None
    except UnicodeDecodeError:
        raise ConfigError("The .env file is not UTF-8. Save it again as UTF-8.") from None


def _read_config(path: Path) -> dict[str, Any]:
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise ConfigError(f"Cannot read {path}: {error}") from None
    if unknown := sorted(stored.keys() - Settings.model_fields.keys()):
        raise ConfigError(f"{path} has unknown settings: {', '.join(unknown)}")
    return stored
