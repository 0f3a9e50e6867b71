"""A set of files: safe names, portable hashes, and archives."""

import io
import os
import posixpath
import re
import stat
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from hashlib import sha256
from typing import NamedTuple, Protocol

from skillyard import limits
from skillyard.errors import SkillyardError

# Each of these is unsafe as one whole part of a path.
_UNSAFE_PARTS = (
    r"",  # As in `/etc` or `a//b`.
    r".*[. ]",  # `.`, `..`, and `name.` or `name `, which Windows takes for `name`.
    r"\.git|git~\d",  # git's own folder, and its short name on Windows.
    r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?",  # A device on Windows, such as `nul.txt`.
    r".*[\\:].*",  # A separator or a drive on Windows, as in `C:` or `a\b`.
    r".*[\0-\x1f\x7f\ud800-\udfff].*",  # A control character, or a byte that is not UTF-8.
)
_UNSAFE_PART = re.compile("|".join(_UNSAFE_PARTS), re.IGNORECASE | re.DOTALL)
_NOT_ON_WINDOWS = r'[<>"|?*]'
_TAR_HEADER_BYTES = 2048  # About what each file adds to a tar archive.


ANY_READER = 0o777


class Content(Protocol):
    """Bytes, or something that fetches them each time that they are needed."""

    def __bytes__(self) -> bytes: ...

    def __len__(self) -> int: ...


class File(NamedTuple):
    """A copy gets no permission that `mask` lacks. Files that differ only in that are equal."""

    content: Content
    is_executable: bool = False
    mask: int = ANY_READER

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, File):
            return False
        return self.data == other.data and self.is_executable == other.is_executable

    def __ne__(self, other: object) -> bool:
        return not self == other

    @property
    def data(self) -> bytes:
        return bytes(self.content)

    @property
    def size(self) -> int:
        return len(self.content)

    @property
    def hash(self) -> str:
        """Line ends do not count in text, because a checkout on Windows changes them."""
        data = self.data
        return digest_of(data if b"\0" in data else data.replace(b"\r\n", b"\n"))


# By relative path, with `/` on every platform.
Bundle = dict[str, File]


def mask_for(mode: int) -> int:
    """The mask that shuts out whoever may not read a file of this mode."""
    mask = stat.S_IRWXU
    if mode & stat.S_IRGRP:
        mask |= stat.S_IRWXG
    if mode & stat.S_IROTH:
        mask |= stat.S_IRWXO
    return mask


def digest_of(data: bytes) -> str:
    return f"sha256:{sha256(data).hexdigest()}"


def hashes(files: Mapping[str, File]) -> dict[str, str]:
    return {name: files[name].hash for name in sorted(files)}


def version_of(files: Mapping[str, File]) -> str:
    """Line ends count here, so that a fix of them is a new version."""
    listing = "".join(f"{name}\0{digest_of(files[name].data)}\n" for name in sorted(files))
    return digest_of(listing.encode())


def short_version(files: Mapping[str, File]) -> str:
    return version_of(files).removeprefix("sha256:")[:16]


def joined(folder: str, path: str) -> str:
    """A path in a source, whose top has the empty path."""
    result = posixpath.normpath(posixpath.join(folder, path))
    return "" if result == "." else result


def refusal(message: str) -> SkillyardError:
    return SkillyardError(message, code="unsafe_source")


class _Entry(NamedTuple):
    path: str
    is_file: bool


def require_safe(paths: Iterable[str]) -> None:
    """Each path must stay inside its folder, and be one distinct file, on every platform."""
    seen: dict[str, _Entry] = {}
    for path in paths:
        parts = path.split("/")
        if len(path) > limits.PATH_CHARS or any(map(_UNSAFE_PART.fullmatch, parts)):
            raise refusal(f"`{path[:200]}` is not a safe relative path")
        # Elsewhere these do no harm, and a lock may already name such a file.
        if os.name == "nt" and (found := re.search(_NOT_ON_WINDOWS, path)):
            raise refusal(f"`{path}` has a `{found[0]}`, which Windows does not allow in a name")
        for depth in range(1, len(parts) + 1):
            entry = _Entry("/".join(parts[:depth]), is_file=depth == len(parts))
            # macOS and Windows ignore case, and macOS also how an accent is encoded.
            key = unicodedata.normalize("NFC", entry.path).casefold()
            first = seen.setdefault(key, entry)
            if first.path != entry.path:
                raise refusal(f"`{first.path}` and `{entry.path}` differ only by case")
            if first.is_file != entry.is_file:
                raise refusal(f"`{entry.path}` is both a file and a folder")


def require_names(names: Collection[str]) -> None:
    """Each must be one folder's name."""
    for name in names:
        if "/" in name:
            raise refusal(f"`{name}` is not a safe name for a folder")
    require_safe(names)


def require_size(what: str, count: int, size: int) -> None:
    if count > limits.SKILL_FILES or size > limits.SKILL_BYTES:
        most = f"{limits.SKILL_FILES:,} files or {limits.SKILL_BYTES // 2**20} MiB"
        raise SkillyardError(f"{what} holds more than {most}", code="limit_exceeded")


def pack(files: Mapping[str, File], *, compress: bool = True) -> bytes:
    """A tar archive whose bytes depend on the files alone."""
    import gzip
    import tarfile

    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, file in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size = file.size
            mode = 0o755 if file.is_executable else 0o644
            # The owner's bits stay, since they hold the run bit.
            member.mode = mode & (file.mask | stat.S_IRWXU)
            archive.addfile(member, io.BytesIO(file.data))
    packed = io.BytesIO()
    level = 9 if compress else 0
    with gzip.GzipFile(fileobj=packed, mode="wb", mtime=0, compresslevel=level) as stream:
        stream.write(buffer.getvalue())
    return packed.getvalue()


def unpack(data: bytes, what: str) -> Bundle:
    """A `.zip` or `.tar.gz`. Nothing is written, and a bomb is stopped at the limit."""
    import lzma
    import tarfile
    import zipfile
    import zlib

    read_members = _zip_members if data.startswith(b"PK") else _tar_members
    format_errors = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
    try:
        members = list(read_members(data, what))
    except (*format_errors, OSError, EOFError, RuntimeError, ValueError) as error:
        raise refusal(f"{what} is not a whole .tar.gz or .zip archive: {error}") from None
    files = {name.removeprefix("./"): file for name, file in members}
    require_safe(files)
    return files


def _tar_members(data: bytes, what: str) -> Iterator[tuple[str, File]]:
    import gzip
    import tarfile

    # Headers can be a bomb too, so the limit is put on the whole stream.
    headers = limits.SKILL_FILES * _TAR_HEADER_BYTES
    plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SKILL_BYTES + headers + 1)
    require_size(what, 0, len(plain) - headers)
    with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as archive:
        size = 0
        for count, member in enumerate(archive, start=1):
            size += member.size
            require_size(what, count, size)
            if member.isdir():
                continue
            stream = archive.extractfile(member) if member.isreg() else None
            if stream is None:
                raise refusal(f"`{member.name}` in {what} is a link or a device")
            file = File(stream.read(), _is_executable(member.mode), mask_for(member.mode))
            yield member.name, file


def _zip_members(data: bytes, what: str) -> Iterator[tuple[str, File]]:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if _names_a_file(member.filename)]
        require_size(what, len(members), sum(member.file_size for member in members))
        for member in members:
            mode = member.external_attr >> 16  # The upper half holds the Unix mode.
            if stat.S_ISLNK(mode):
                raise refusal(f"`{member.filename}` in {what} is a link")
            with archive.open(member) as stream:
                file = File(stream.read(member.file_size), _is_executable(mode))
            yield member.filename.replace("\\", "/"), file


def _names_a_file(name: str) -> bool:
    """In a zip archive, a folder's name ends in a slash, or in a backslash if Windows wrote it."""
    return name != "" and not name.endswith(("/", "\\"))


def _is_executable(mode: int) -> bool:
    return bool(mode & stat.S_IXUSR)
