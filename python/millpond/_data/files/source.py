"""From a name to the bytes of a table, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import mmap
import os
import sys
import unicodedata
import zipfile
import zlib
from pathlib import Path

import numpy as np

from ... import _core
from ..problems import TableError

Bytes = bytes | bytearray | mmap.mmap
FilePath = str | os.PathLike[str]

ZIP = b"PK\x03\x04"
_UNPACKERS = {b"\x1f\x8b": gzip.decompress, b"BZh9": bz2.decompress, b"\xfd7zXZ": lzma.decompress}
_MAPPED_SIZES = range(2**20, 2**33)  # copying a large file takes half as long as parsing it
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def source_name(path: FilePath) -> str:
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def read_bytes(path: FilePath) -> Bytes:
    """Of a file, or of standard input for "-"."""
    if os.fspath(path) == "-":
        return sys.stdin.buffer.read()
    if Path(path).stat().st_size not in _MAPPED_SIZES:
        return bytes(_core.read_file(Path(path)))
    with Path(path).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def unpacked(data: Bytes, member: str | None) -> Bytes:
    """What a compressed file holds. A workbook, which is a zip file too, stays as it is."""
    try:
        for magic, unpack in _UNPACKERS.items():
            if data[: len(magic)] == magic:
                return unpack(data)
        if data[:4] != ZIP:
            return data
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "[Content_Types].xml" in archive.namelist():
            return data
        files = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not Path(name).name.startswith(".")
        ]
        tables = [name for name in files if not Path(name).name.lower().startswith("readme")]
        return archive.read(choose("files", files if member else tables or files, member))
    except TableError:
        raise
    except (
        OSError,
        EOFError,
        RuntimeError,
        ValueError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
    ) as error:
        raise TableError(f"it cannot be unpacked: {error}") from None


def choose(what: str, names: list[str], wanted: str | None) -> str:
    """One of the sheets, files or variables that a file holds."""
    if wanted is None and len(names) != 1:
        raise TableError(
            f"it has {len(names)} {what}, {names}", "choose one with --sheet" * bool(names)
        )
    if wanted is not None and wanted not in names:
        raise TableError(f"it has no {wanted!r}; its {what} are {names}")
    return wanted or names[0]


def as_utf8(data: Bytes) -> tuple[Bytes, str]:
    """With the name of the encoding that it had."""
    encoding, block = "utf_8", 2**16
    greatest = np.maximum.reduceat(
        np.frombuffer(data or b" ", np.uint8), range(0, len(data), block)
    )
    if (telling := np.flatnonzero(greatest >= 128)).size:  # the rest is ASCII
        import charset_normalizer

        # However unlikely the text looks, the first of the encodings that can read it is meant.
        readings = charset_normalizer.from_bytes(
            data[telling[0] * block : (telling[-1] + 1) * block],
            cp_isolation=[*_ENCODINGS],
            threshold=np.inf,
            preemptive_behaviour=False,
        )
        encoding = min((r.encoding for r in readings), key=[*_ENCODINGS].index, default="")
        if encoding != "utf_8":
            data = str(data, encoding).encode() if encoding else b"\0"
    if data[-1:] in (b"\0", b"\x1a") and encoding:  # as loggers and DOS pad a file
        data = bytes(data).rstrip(b"\0\x1a")
    if b"\0" in data[: 2**16]:
        raise TableError("it is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark")
    return data, _ENCODINGS[encoding]


def as_text(data: Bytes) -> str:
    """With newlines as line ends, and composed accents."""
    text = io.StringIO(str(as_utf8(data)[0], "utf-8-sig"), newline=None).read()
    return unicodedata.normalize("NFC", text)


def read_text(path: FilePath) -> str:
    try:
        return as_text(unpacked(read_bytes(path), None))
    except TableError as error:
        raise error.in_file(source_name(path)) from None
