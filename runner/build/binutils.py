"""Asking binutils about an image. It is the implementation's to forge, so they run sandboxed."""

from collections.abc import Sequence

from ...core.errors import RigError
from ...core.text import excerpt
from ..sources.tree import Tree
from .image import Image
from .sandbox import OUTPUT, Command, Sandbox

PROGRAM = "image/program"

_SECONDS = 120


def ask(sandbox: Sandbox, image: Image, tool: str, arguments: Sequence[str]) -> str:
    """What `tool` prints. Its arguments name the image as PROGRAM."""
    # Into a file, since only the beginning of what a child prints is kept.
    words = ["sh", "-c", f'exec "$@" > {OUTPUT}/answer', "sh", image.toolchain.binutil(tool)]
    trees = {"image": Tree({"program": image.elf})}
    command = Command([*words, *arguments], trees, image.toolchain.installation)
    with sandbox.output_folder() as folder, sandbox.start(command, folder) as child:
        answer = folder / "answer"
        if not child.succeeds_within(_SECONDS) or answer.is_symlink() or not answer.is_file():
            raise RigError(f"{tool} could not read the image: {excerpt(child.head, 2)}")
        return answer.read_text(errors="replace")
