"""Creating a file that is either whole or absent, and never replaces another."""

import errno
import os
import secrets
from contextlib import suppress
from pathlib import Path


def create(path: Path, data: bytes) -> bool:
    """False, with nothing changed, if the name is taken."""
    if path.parent.exists() and not path.parent.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path.parent))
    path.parent.mkdir(parents=True, exist_ok=True)
    directory = os.open(path.parent, os.O_RDONLY)
    try:
        if not _create_unnamed(directory, path.name, data):
            _create_hidden(path, data)
        with suppress(OSError):  # Some file systems cannot sync a directory.
            os.fsync(directory)
    except FileExistsError:
        return False
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        os.close(directory)
    return True


def _create_unnamed(directory: int, name: str, data: bytes) -> bool:
    """A file that has no name until it is whole leaves nothing behind, even after SIGKILL."""
    try:
        descriptor = os.open(".", os.O_TMPFILE | os.O_WRONLY, 0o666, dir_fd=directory)
    except (AttributeError, OSError):
        return False
    try:
        _fill(descriptor, data)
        try:
            os.link(f"/proc/self/fd/{descriptor}", name, dst_dir_fd=directory)
        except FileExistsError:
            raise
        except OSError:
            return False
    finally:
        os.close(descriptor)
    return True


def _create_hidden(path: Path, data: bytes) -> None:
    part = path.with_name(f".{secrets.token_hex(8)}.part")
    descriptor = os.open(part, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666)
    try:
        _fill(descriptor, data)
        try:
            os.link(part, path)
        except OSError as error:
            if error.errno not in (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS):
                raise
            # No hard links here. The name holds the digest, so a racing writer has the same run.
            if os.path.lexists(path):
                raise FileExistsError(path) from None
            part.rename(path)
    finally:
        os.close(descriptor)
        part.unlink(missing_ok=True)


def _fill(descriptor: int, data: bytes) -> None:
    with os.fdopen(descriptor, "wb", closefd=False) as file:
        file.write(data)
    os.fsync(descriptor)
