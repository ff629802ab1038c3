"""The base of every validated record, and the reader of TOML files into one."""

import tomllib
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import InputError
from .text import decode

MAX_DOCUMENT_BYTES = 1 << 20


class Record(BaseModel):
    """Immutable, and a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")


ModelT = TypeVar("ModelT", bound=BaseModel)


def document_text(data: bytes, name: str) -> str:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB")
    return decode(data)


def validated(model: type[ModelT], document: Any, name: str) -> ModelT:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        found = error.errors()
        # A list whose only item is wrong counts as too short, which would mislead.
        causes = [problem for problem in found if problem["type"] != "too_short"] or found
        problems = (
            ": ".join(filter(None, [_path(problem["loc"]), problem["msg"]]))
            for problem in causes[:5]
        )
        message = "; ".join(problems).replace("Value error, ", "")
        message = message.replace("Extra inputs are not permitted", "unknown key")
        raise InputError(f"{name}: {message}") from None


def _path(steps: tuple[int | str, ...]) -> str:
    return ".".join(str(step) for step in steps if step != "")


def read_toml(model: type[ModelT], data: bytes, name: str) -> ModelT:
    try:
        document = tomllib.loads(document_text(data, name))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: not valid TOML: {error}") from None
    return validated(model, document, name)
