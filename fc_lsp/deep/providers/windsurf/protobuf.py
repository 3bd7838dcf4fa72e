"""The part of protobuf's wire format that the service's few messages need."""

from fc_lsp import text
from fc_lsp.deep.codes import RemoteCode, RemoteError

_VARINT, _LENGTH_DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_MAX_VARINT_BYTES = 10


def encode(*fields: tuple[int, int | str | bytes]) -> bytes:
    """A message from field numbers and values. As in proto3, zero and empty values are left out."""
    parts: list[bytes] = []
    for number, value in fields:
        if not value:
            continue
        if isinstance(value, int):
            parts += _varint(number << 3 | _VARINT), _varint(value)
        else:
            raw = text.well_formed(value).encode() if isinstance(value, str) else value
            parts += _varint(number << 3 | _LENGTH_DELIMITED), _varint(len(raw)), raw
    return b"".join(parts)


class Fields:
    """A decoded message. Fixed-width fields are skipped."""

    def __init__(self, message: bytes) -> None:
        self.integers: dict[int, int] = {}
        self.strings: list[tuple[int, bytes]] = []
        position = 0
        while position < len(message):
            tag, position = _read_varint(message, position)
            number, wire_type = tag >> 3, tag & 7
            if number == 0:
                raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
            if wire_type == _VARINT:
                self.integers[number], position = _read_varint(message, position)
            elif wire_type == _LENGTH_DELIMITED:
                size, position = _read_varint(message, position)
                self.strings.append((number, message[position : position + size]))
                position += size
            elif wire_type in _FIXED_SIZES:
                position += _FIXED_SIZES[wire_type]
            else:
                raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
        if position > len(message):
            raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)

    def repeated(self, number: int) -> list[bytes]:
        return [value for found, value in self.strings if found == number]


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def _read_varint(message: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[start : start + _MAX_VARINT_BYTES]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value & (2**64 - 1), start + index + 1
    raise RemoteError(RemoteCode.FC_PROTOCOL_INVALID)
