"""Settings from the environment. Each is read from PQRIG_ and its name in capitals."""

from pathlib import Path
from typing import Annotated, Literal, Self

import platformdirs
from pydantic import AfterValidator, BeforeValidator, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from .errors import InputError
from .model import describe_errors

_Path = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
_Level = Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]


class FromEnvironment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PQRIG_", env_ignore_empty=True, frozen=True)

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise InputError(describe_errors(error, lambda key: f"PQRIG_{key.upper()}")) from None


class Settings(FromEnvironment):
    home: _Path | None = None
    database_url: str | None = None
    reader_password: str | None = None
    """For the role with which Grafana reads the store."""
    lab: _Path | None = None
    cpucycles: str | None = None
    server: str = ""
    token: str = ""
    log_level: Annotated[_Level, BeforeValidator(str.upper)] = "INFO"

    @property
    def data_folder(self) -> Path:
        return self.home or platformdirs.user_data_path("pqrig")

    @property
    def cache_folder(self) -> Path:
        return self.home / "cache" if self.home else platformdirs.user_cache_path("pqrig")

    @property
    def lab_file(self) -> Path:
        return self.lab or self.data_folder / "lab.toml"
