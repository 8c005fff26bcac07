"""One input file's content, with the views that readers recognise it by: text, JSON, table."""

from __future__ import annotations

import gzip
import hashlib
import io
import json
import re
import zlib
from collections.abc import Container
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec

from benchcompare.core import progress
from benchcompare.core.errors import InputError
from benchcompare.core.notes import Note
from benchcompare.formats.csv_table import find_csv_table
from benchcompare.formats.table import HEADER_WITHIN_BYTES, Table, records_table

T = TypeVar("T")

MAX_BYTES = 1 << 30  # As stored and as unpacked. A trace of 2 million dispatches is half that.
_LOOKS_LIKE_JSON = re.compile(rb'\s*(\{\s*("|\}|$)|\[\s*([\[\]{"]|$))')
_GZIP = b"\x1f\x8b"


class Document:
    """The content is unpacked and, where it is text, UTF-8 without a byte-order mark.

    `start` is its first 64 KiB. A reader that needs only `start` and `stream` never has a large
    file in memory.
    """

    def __init__(self, name: str, data: bytes, path: Path | None = None, whole: bool = True):
        """Unless it is `whole`, `data` is the start of the plain file at `path`."""
        self.name = name
        self.path = path
        self.notes: list[Note] = []
        if data.startswith(_GZIP):
            data = self._unpack(data)
        if data.startswith(b"PAR1"):
            raise self.error("a Parquet file; if it is part of a store, give the store's folder")
        if (encoding := json.detect_encoding(data)) != "utf-8":
            try:
                data = data.decode(encoding).encode()
            except UnicodeError as error:
                raise self.error(f"not valid text ({error})") from None
        if not data or data.isspace():
            raise self.error("the file is empty")
        self.start = data[:HEADER_WITHIN_BYTES]
        self._data = data if whole else None

    @classmethod
    def open(cls, path: Path) -> Document:
        progress.report(f"reading {path}")
        try:
            with path.open("rb") as stream:
                if (size := path.stat().st_size) > MAX_BYTES:
                    raise _too_large(str(path))
                if size > HEADER_WITHIN_BYTES:
                    if _is_plain(start := stream.read(HEADER_WITHIN_BYTES)):
                        return cls(str(path), start, path, whole=False)
                    stream.seek(0)
                return cls.from_stream(str(path), stream, path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    @classmethod
    def from_stream(cls, name: str, stream: IO[bytes], path: Path | None = None) -> Document:
        if path and path.is_file():
            return cls(name, stream.read(), path)
        data = io.BytesIO()  # A pipe has no size to check first.
        while chunk := stream.read(1 << 20):
            if data.write(chunk) and data.tell() > MAX_BYTES:
                raise _too_large(name)
        return cls(name, data.getvalue())

    @property
    def data(self) -> bytes:
        if self._data is None:
            with self.stream() as stream:
                self._data = stream.read()
        return self._data

    def stream(self) -> IO[bytes]:
        """A fresh stream over the same bytes as `data`."""
        if self._data is None and self.path:
            try:
                return self.path.open("rb")
            except OSError as error:
                raise self.error(str(error.strerror)) from None
        return io.BytesIO(self.data)

    def digest(self) -> str:
        if self._data is not None:
            return hashlib.sha256(self._data).hexdigest()
        with self.stream() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]

    def error(self, cause: str, place: str = "") -> InputError:
        return InputError(": ".join(filter(None, (self.name, place, cause))))

    def leave_out(self, what: str, why: str) -> None:
        """A reader must say so of any timing that it does not use. Reports show it at the top."""
        message = f"{self.name}: left out {what}, because {why}."
        self.notes.append(Note("left_out", message, prominent=True, subject=self.name))

    @cached_property
    def text(self) -> str:
        return self.data.decode()

    @cached_property
    def is_json(self) -> bool:
        return bool(_LOOKS_LIKE_JSON.match(self.start))

    @cached_property
    def json(self) -> Any:
        """The parsed content, a list for JSON Lines, or None where it is not JSON."""
        if not self.is_json:
            return None
        try:
            return msgspec.json.decode(self.data)
        except msgspec.DecodeError:
            with suppress(msgspec.DecodeError):
                return msgspec.json.Decoder().decode_lines(self.data)
            return self._lenient_json()

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The top-level JSON object, or nothing."""
        return self.json if isinstance(self.json, dict) else {}

    @cached_property
    def keys(self) -> Container[str]:
        """The keys of `fields`, found without building their values."""
        if self.start.lstrip().startswith(b"{"):
            with suppress(msgspec.DecodeError):
                return set(msgspec.json.decode(self.data, type=dict[str, msgspec.Raw]))
            return self.fields
        return ()

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """A JSON array of objects, JSON Lines or one object, as a list; else nothing."""
        items = self.json if isinstance(self.json, list) else [self.json]
        return items if set(map(type, items)) <= {dict} else []

    def decode(self, shape: type[T]) -> T:
        """The JSON content checked against `shape`, with an error that gives the place."""
        if "json" not in self.__dict__:
            try:
                return msgspec.json.decode(self.data, type=shape, strict=False)
            except msgspec.DecodeError:
                pass  # This is NaN or JSON Lines, or a fault that the slower way reports.
        return self.convert(self.json, shape)

    def convert(self, content: Any, shape: type[T], place: str = "") -> T:
        """A part of the content checked against `shape`. Numbers may be written as strings."""
        try:
            return msgspec.convert(content, shape, strict=False)
        except msgspec.ValidationError as error:
            raise self.error(str(error), place) from None

    def table(self, *columns: str) -> Table | None:
        """The CSV table or JSON records that have all of `columns`, if any."""
        if not self.is_json:
            return find_csv_table(self.name, self.start, columns, self.stream, self.notes)
        return self._record_table if all(map(self._record_table.has, columns)) else None

    @cached_property
    def _record_table(self) -> Table:
        return records_table(self.name, self.records)

    def _lenient_json(self) -> Any:
        """Producers write bare NaN and Infinity, which only the standard library accepts."""
        decoder, values, position = json.JSONDecoder(), [], 0
        next_value = re.compile(r"\S")
        try:
            while start := next_value.search(self.text, position):
                value, position = decoder.raw_decode(self.text, start.start())
                values.append(value)
            content = values[0] if len(values) == 1 else values
            # This refuses half of a surrogate pair, which nothing can print.
            msgspec.json.encode(content)
        except json.JSONDecodeError as error:
            cut = error.pos >= len(self.text.rstrip()) or error.msg.startswith("Unterminated")
            cause = "the JSON ends early; is the file truncated?" if cut else error.msg
            raise self.error(f"invalid JSON: {cause}", f"line {error.lineno}") from None
        except UnicodeDecodeError:
            raise
        except ValueError as error:
            raise self.error(f"invalid JSON: {error}") from None
        return content

    def _unpack(self, packed: bytes) -> bytes:
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
                # Deflate packs at most 1,032 to 1. Past that, count the bytes before keeping any.
                if len(packed) * 1032 > MAX_BYTES and stream.seek(MAX_BYTES + 1) > MAX_BYTES:
                    raise _too_large(self.name)
                stream.seek(0)
                return stream.read()
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(f"damaged or truncated gzip data ({error})") from None


def _is_plain(start: bytes) -> bool:
    is_utf8 = json.detect_encoding(start) == "utf-8"
    return is_utf8 and not start.startswith(_GZIP) and not start.isspace()


def _too_large(name: str) -> InputError:
    return InputError(f"{name}: larger than the limit of {MAX_BYTES >> 30} GiB, packed or unpacked")
