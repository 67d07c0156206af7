"""Options given outright, or in `MINERAI_*` variables, or in `minerai.toml`, in that order."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError

from minerai.errors import UsageError, describe_invalid
from minerai.records import EngineName, Precision

SETTINGS_FILE = Path("minerai.toml")
_PREFIX = "MINERAI_"


class Settings(BaseModel):
    """The options that the Python API shares with the CLI."""

    store: str | Path = "minerai-store"
    models: str | Path | None = None
    precision: Precision = "int8"
    workers: PositiveInt | None = None

    engine: EngineName = "local"
    spark_master: str | None = None
    ray_address: str | None = None
    gpus_per_actor: Annotated[float, Field(ge=0, le=1)] | None = None
    cluster_wait: PositiveFloat = 900

    index: str | None = None
    index_name: str | None = None
    index_api_key: SecretStr | None = None
    index_user: str | None = None
    index_password: SecretStr | None = None
    index_ca_file: Path | None = None


def filed_options() -> dict[str, Any]:
    try:
        options = tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig")) if SETTINGS_FILE.exists() else {}
    except ValueError as error:
        raise UsageError(f"{SETTINGS_FILE} is not TOML in UTF-8: {error}") from error
    return {name.lower().replace("-", "_"): value for name, value in options.items()}


def standing_options() -> dict[str, Any]:
    """By name: `min_score` for --min-score."""
    return filed_options() | {
        name.removeprefix(_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(_PREFIX) and value
    }


def load_settings(**given: Any) -> Settings:
    """None stands for "not given"."""
    try:
        return Settings(
            **standing_options() | {name: value for name, value in given.items() if value is not None}
        )
    except ValidationError as error:
        raise UsageError(
            f"Wrong option, {_PREFIX} variable or entry in {SETTINGS_FILE}: {describe_invalid(error)}"
        ) from error
