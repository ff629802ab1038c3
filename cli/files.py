"""The files that commands write."""

from pathlib import Path

from ..core.errors import InputError


def require_writable(*paths: Path | None) -> None:
    """So that a mistake shows at once, and not after an hour's runs."""
    for path in filter(None, paths):
        if path.is_dir() or not path.parent.is_dir():
            problem = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise InputError(f"cannot write {path}: {problem}")


def save(path: Path, content: bytes, append: bool = False) -> None:
    try:
        with path.open("ab" if append else "wb") as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
