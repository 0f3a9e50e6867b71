"""A set of files held in memory: safe names, portable hashes, and archives."""

import io
import re
import stat
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from hashlib import sha256
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import SkillyardError

_UNSAFE_PART = re.compile(
    r"(?i)|.*[. ]|\.git|git~\d|(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?"
    r"|(?s:.*[\\:\0-\x1f\x7f\ud800-\udfff].*)"
)


class File(NamedTuple):
    data: bytes
    is_executable: bool = False

    @property
    def hash(self) -> str:
        """Line ends do not count in text, because a checkout on Windows changes them."""
        return digest_of(self.data if b"\0" in self.data else self.data.replace(b"\r\n", b"\n"))


# By relative path, with `/` on every platform.
Bundle = dict[str, File]


def digest_of(data: bytes) -> str:
    return f"sha256:{sha256(data).hexdigest()}"


def hashes(files: Mapping[str, File]) -> dict[str, str]:
    return {name: files[name].hash for name in sorted(files)}


def version_of(files: Mapping[str, File]) -> str:
    return digest_of("".join(f"{name}\0{hash}\n" for name, hash in hashes(files).items()).encode())


def short_version(files: Mapping[str, File]) -> str:
    return version_of(files).removeprefix("sha256:")[:16]


def refusal(message: str) -> SkillyardError:
    return SkillyardError(message, code="unsafe_source")


def require_safe(paths: Iterable[str]) -> None:
    """Each path must stay inside its folder, and be one distinct file, on every platform."""
    spellings: dict[str, tuple[str, bool]] = {}
    for path in paths:
        parts = path.split("/")
        if len(path) > limits.PATH_CHARS or any(map(_UNSAFE_PART.fullmatch, parts)):
            raise refusal(f"`{path[:200]}` is not a safe relative path")
        for depth in range(1, len(parts) + 1):
            spelled = "/".join(parts[:depth]), depth == len(parts)
            key = unicodedata.normalize("NFC", spelled[0]).casefold()
            if (other := spellings.setdefault(key, spelled))[0] != spelled[0]:
                raise refusal(f"`{other[0]}` and `{spelled[0]}` differ only by case")
            if other != spelled:
                raise refusal(f"`{spelled[0]}` is both a file and a folder")


def require_names(names: Collection[str]) -> None:
    """Each must be one folder's name."""
    for name in (name for name in names if "/" in name):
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
            member.size, member.mode = len(file.data), 0o755 if file.is_executable else 0o644
            archive.addfile(member, io.BytesIO(file.data))
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", mtime=0, compresslevel=9 * compress) as stream:
        stream.write(buffer.getvalue())
    return packed.getvalue()


def unpack(data: bytes, what: str) -> Bundle:
    """A `.zip` or `.tar.gz`. Nothing is written, and a bomb is stopped at the limit."""
    import lzma
    import tarfile
    import zipfile
    import zlib

    broken = tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError
    try:
        members = list((_zip_members if data.startswith(b"PK") else _tar_members)(data, what))
    except (*broken, OSError, EOFError, RuntimeError, ValueError) as e:
        raise refusal(f"{what} is not a whole .tar.gz or .zip archive: {e}") from None
    files = {name.removeprefix("./"): file for name, file in members}
    require_safe(files)
    return files


def _tar_members(data: bytes, what: str) -> Iterator[tuple[str, File]]:
    import gzip
    import tarfile

    # Headers can be a bomb too, so the limit is put on the stream. Each file has some 2 kB of them.
    room = limits.SKILL_FILES * 2048
    plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SKILL_BYTES + room + 1)
    require_size(what, 0, len(plain) - room)
    with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as archive:
        size = 0
        for count, member in enumerate(archive, start=1):
            require_size(what, count, size := size + member.size)
            if member.isreg() and (stream := archive.extractfile(member)):
                yield member.name, File(stream.read(), bool(member.mode & 0o100))
            elif not member.isdir():
                raise refusal(f"`{member.name}` in {what} is a link or a device")


def _zip_members(data: bytes, what: str) -> Iterator[tuple[str, File]]:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if member.filename[-1:] not in "/\\"]
        require_size(what, len(members), sum(member.file_size for member in members))
        for member in members:
            if stat.S_ISLNK(mode := member.external_attr >> 16):
                raise refusal(f"`{member.filename}` in {what} is a link")
            with archive.open(member) as stream:
                yield (
                    member.filename.replace("\\", "/"),
                    File(stream.read(member.file_size), bool(mode & 0o100)),
                )
