"""Reading and writing users' files."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from cpsolve._core import limits
from cpsolve._core.errors import CpsolveError

_PIECE = 2**20  # characters


def read_text(path: str | os.PathLike[str], errors: str = "strict") -> str:
    """A UTF-8 file's text, without any byte-order mark and with plain newlines."""
    try:
        with open(path, encoding="utf-8-sig", errors=errors) as file:
            # The size of a pipe or a device is known only by reading it.
            is_huge = os.fstat(file.fileno()).st_size > limits.MAX_FILE_BYTES
            # In pieces, because one large read would first allocate room for the whole limit.
            pieces = iter(lambda: file.read(_PIECE), "")
            text = "" if is_huge else "".join(islice(pieces, limits.MAX_FILE_BYTES // _PIECE + 1))
    except OSError as error:
        raise CpsolveError(f"cannot read the file: {error.strerror}", str(path)) from None
    except UnicodeDecodeError:
        raise CpsolveError("the file is not UTF-8 text; save it as UTF-8", str(path)) from None
    if is_huge or len(text) > limits.MAX_FILE_BYTES:
        raise CpsolveError(
            f"the file is past the limit of {limits.MAX_FILE_BYTES >> 20} MB", str(path)
        )
    return text


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if all goes well."""
    given = Path(path)
    try:
        if given.exists() and not given.is_file():  # a device or a pipe cannot be replaced
            yield given
            return
        target = given.resolve()
        draft = target.with_name(f".{os.urandom(6).hex()}{target.suffix}")
        try:
            draft.touch(exist_ok=False)
            yield draft
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CpsolveError(f"cannot write the file: {error.strerror or error}", str(path)) from None


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
