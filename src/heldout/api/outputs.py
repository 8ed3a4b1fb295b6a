"""Where results may be written, and the messages for where they may not."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from heldout.common.atomic import draft_of
from heldout.common.errors import InputError

AnyPath: TypeAlias = str | os.PathLike[str]

SAVED_RUN = ".parquet"
FIGURE_FORMATS = ("svg", "pdf", "png")


def check_output(path: AnyPath, inputs: Collection[Path]) -> Path:
    """The file that `--out path` would write. Refuses one that cannot or must not be written."""
    from heldout.report.formats.exports import FORMATS

    suffixes = [*FORMATS, SAVED_RUN]
    if Path(path).suffix.lower() not in suffixes:
        raise InputError(
            f"--out {os.fspath(path)!r}: the extension chooses the format, so end the name with "
            f"one of {', '.join(suffixes)}."
        )
    return check_file("--out", path, inputs)


def check_file(option: str, path: AnyPath, inputs: Collection[Path]) -> Path:
    """The file behind any links in `path`, once it is known to be safe to replace."""
    with _refusing(option, path) as refusal:
        file = resolve(path)
        if not file.parent.is_dir():
            raise refusal(f"there is no folder {str(file.parent)!r}. Create it first.")
        if any(_would_change(source, file) for source in inputs):
            raise refusal("this would overwrite the input data. Choose another path.")
        if _exists(file) and not (file.is_file() and os.access(file, os.W_OK)):
            raise refusal("this is a folder, a device or a read-only file. Choose another path.")
        tempfile.TemporaryFile(dir=file.parent).close()
        return file


def check_figures(path: AnyPath, format: str) -> Path:
    """The folder that `--figures path` would fill. It need not exist yet."""
    if format not in FIGURE_FORMATS:
        raise InputError(f"--figure-format is one of {', '.join(FIGURE_FORMATS)}, not {format!r}.")
    with _refusing("--figures", path) as refusal:
        folder = resolve(path)
        nearest = next(place for place in (folder, *folder.parents) if _exists(place))
        if not nearest.is_dir():
            raise refusal(f"{str(nearest)!r} is a file. Name a folder.")
        tempfile.TemporaryFile(dir=nearest).close()
        return folder


def make_folder(option: str, folder: Path) -> None:
    with _refusing(option, folder):
        folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def replacing(option: str, file: Path) -> Iterator[Path]:
    """A draft of `file`. Any failure to write it is put down to the option."""
    with _refusing(option, file), draft_of(file) as draft:
        yield draft


def resolve(path: AnyPath) -> Path:
    """An absolute path without links, which a later change of folder does not affect."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (never raises)


def _exists(path: Path) -> bool:
    """Any other fault, such as too long a name, is raised. From Python 3.14, `exists` hides it."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def _would_change(source: Path, file: Path) -> bool:
    if not source.exists():
        return False
    if source.is_dir():  # a Parquet data set, which any Parquet file inside would join
        return file.suffix.lower() == SAVED_RUN and source in file.parents
    return file.exists() and file.samefile(source)


@contextmanager
def _refusing(option: str, path: AnyPath) -> Iterator[Callable[[str], InputError]]:
    def refusal(reason: str) -> InputError:
        return InputError(f"{option} {os.fspath(path)!r}: {reason}")

    try:
        yield refusal
    except OSError as error:
        cause = error.strerror or error
        raise refusal(f"cannot write there ({cause}). Choose another path.") from error
