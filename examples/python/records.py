"""Decodes the records of a sync packet."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bits import BitReader, width
from fields import Spec, read_fields, rounded
from motion import VELOCITY, WALK, Motion, Point

MOVE, CHANGE, ENTER, LEAVE = range(4)


@dataclass
class Record:
    type: int
    slot: int
    id: int = 0
    kind: str = ""
    owned: bool = False
    motion: Motion | None = None
    fields: dict[str, Any] = field(default_factory=dict)


class RecordReader:
    def __init__(self, data: bytes, kinds: list[Spec], tick: int) -> None:
        self.bits = bits = BitReader(data)
        self.kinds = kinds
        self.tick = tick
        self.speed = rounded(8 * kinds[0].get("speed", 100))
        self.slot_bits = bits.u(4) + 1
        self.span_bits = bits.u(5)
        self.origin = 256 * bits.v(3), 256 * bits.v(3)

    def point(self, whole: bool = False) -> Point:
        count, scale = (self.span_bits, 8) if whole else (self.span_bits + 3, 1)
        x, y = self.bits.u(count), self.bits.u(count)
        return self.origin[0] + scale * x, self.origin[1] + scale * y

    def motion(self) -> Motion:
        bits = self.bits
        motion = Motion(WALK, (self.tick - bits.v(1)) % 2**32, self.point())
        if bits.u(1):
            motion.toward, motion.speed = self.point(whole=True), self.speed
            return motion
        motion.type = bits.u(2)
        motion.teleport = bool(bits.u(1))
        motion.facing = bits.u(16) if bits.u(1) else None
        if motion.type == WALK:
            motion.toward = self.point()
            motion.speed = self.speed = bits.v(9)
        elif motion.type == VELOCITY:
            motion.toward = bits.s(9), bits.s(9)
        return motion

    def record(self) -> Record:
        bits = self.bits
        record = Record(bits.zeros(), bits.u(self.slot_bits))
        if record.type == MOVE:
            record.motion = self.motion()
        elif record.type in (CHANGE, ENTER):
            entering = record.type == ENTER
            record.id = bits.v(7) if entering else 0
            kind = self.kinds[bits.u(width(len(self.kinds) - 1))]
            record.kind = kind["name"]
            record.owned = entering and bool(bits.u(1))
            record.motion = self.motion() if entering or bits.u(1) else None
            record.fields = read_fields(bits, kind)
        return record


def read_records(data: bytes, kinds: list[Spec], tick: int) -> Iterator[Record]:
    if data:
        reader = RecordReader(data, kinds, tick)
        while not reader.bits.at_end():
            yield reader.record()
