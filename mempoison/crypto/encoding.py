"""An unambiguous encoding of fields, for signing and hashing."""

import hashlib
import operator
import struct
from collections.abc import Sequence
from typing import SupportsIndex, TypeAlias

Field: TypeAlias = bytes | str | float | SupportsIndex | None | Sequence["Field"]

_header = struct.Struct(">cQ").pack  # a type tag, then the length of what follows


def encode(domain: str, *fields: Field) -> bytes:
    """Return bytes that no other domain and fields give.

    `domain` names the purpose and its version, as in "mempoison/kb-row/1", so that a signature
    made for one purpose is worthless for another. Types count: 1, 1.0, "1" and b"1" all differ.
    A list equals the same tuple, and a bool or NumPy integer equals the same int.
    """
    return b"".join(map(_encode_field, (domain, *fields)))


def digest(domain: str, *fields: Field) -> bytes:
    """Return the SHA-256 of `encode(domain, *fields)`."""
    return hashlib.sha256(encode(domain, *fields)).digest()


def _encode_field(field: Field) -> bytes:
    if isinstance(field, str):
        tag, body = b"s", field.encode("utf-8", "surrogatepass")
    elif isinstance(field, bytes):
        tag, body = b"b", field
    elif isinstance(field, float):
        tag, body = b"f", struct.pack(">d", field)
    elif isinstance(field, tuple | list):
        tag, body = b"l", b"".join(map(_encode_field, field))
    elif field is None:
        tag, body = b"n", b""
    else:
        tag, body = b"i", b"%x" % operator.index(field)  # type: ignore[arg-type]
    return _header(tag, len(body)) + body
