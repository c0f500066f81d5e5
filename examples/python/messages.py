"""Message types, and the framing of the command stream."""

from collections.abc import Iterator
from typing import Any

import msgpack

CHALLENGE, ECHO, SCHEMA, WATCH, LOGIN, WELCOME, REFUSED, WORLD, COMMAND = range(9)
EVENT, BLOB, ERROR, SIGHT, INPUT, LEAVE, CLOSE, SYNC, ACK = range(9, 18)
ANSWER = 23
PROBE = 22

VERSION = 2

LENGTH_FOLLOWS = b"\xff\xff"

Message = list[Any]


def pack(message: Message) -> bytes:
    return bytes(msgpack.packb(message))


def unpack(data: bytes) -> Message:
    return list(msgpack.unpackb(data))


def frame(message: Message) -> bytes:
    body = pack(message)
    return len(body).to_bytes(2, "big") + body


class Stream:
    """Puts messages together from packets, which may hold several or part of one."""

    def __init__(self) -> None:
        self.pending = bytearray()

    def feed(self, piece: bytes) -> Iterator[Message]:
        self.pending += piece
        while True:
            at, start = (2, 6) if self.pending.startswith(LENGTH_FOLLOWS) else (0, 2)
            end = start + int.from_bytes(self.pending[at:start], "big")
            if len(self.pending) < end:
                return
            body = bytes(self.pending[start:end])
            del self.pending[:end]
            yield unpack(body)
