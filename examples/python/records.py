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


def speed_of(kind: Spec) -> int:
    return rounded(8 * kind.get("speed", 100))


class RecordReader:
    def __init__(self, data: bytes, kinds: list[Spec], tick: int) -> None:
        self.bits = bits = BitReader(data)
        self.kinds = kinds
        self.tick = tick
        self.slot_bits = bits.u(4) + 1
        self.cell_bits = bits.u(4)
        self.first_cell = bits.v(3), bits.v(3)

    def kind(self) -> Spec:
        return self.kinds[self.bits.u(width(len(self.kinds) - 1))]

    def point(self, whole: bool = False) -> Point:
        """Within its cell, which follows the record's body."""
        count, scale = (5, 8) if whole else (8, 1)
        return scale * self.bits.u(count), scale * self.bits.u(count)

    def in_cell(self, point: Point) -> Point:
        x, y = (first + self.bits.u(self.cell_bits) for first in self.first_cell)
        return 256 * x + point[0], 256 * y + point[1]

    def motion(self) -> Motion:
        bits = self.bits
        motion = Motion(WALK, (self.tick - bits.v(1)) % 2**32, self.point())
        if bits.u(1):
            motion.toward, motion.speed = self.point(whole=True), speed_of(self.kinds[0])
            return motion
        motion.type = bits.u(2)
        motion.teleport = bool(bits.u(1))
        motion.facing = bits.u(16) if bits.u(1) else None
        if motion.type == WALK:
            motion.toward = self.point(whole=bool(bits.u(1)))
            motion.speed = speed_of(self.kind()) if bits.u(1) else bits.v(9)
        elif motion.type == VELOCITY:
            motion.toward = bits.s(9), bits.s(9)
        return motion

    def record(self) -> Record:
        bits = self.bits
        record = Record(bits.zeros(), bits.u(self.slot_bits))
        if record.type == ENTER:
            record.owned, record.id = bool(bits.u(1)), bits.v(7)
        if record.type == MOVE:
            record.motion = self.motion()
        elif record.type in (CHANGE, ENTER):
            kind = self.kind()
            record.kind = kind["name"]
            record.motion = self.motion() if record.type == ENTER or bits.u(1) else None
            record.fields = read_fields(bits, kind)
        if motion := record.motion:
            motion.origin = self.in_cell(motion.origin)
            if motion.type == WALK:
                motion.toward = self.in_cell(motion.toward)
        return record


def read_records(data: bytes, kinds: list[Spec], tick: int) -> Iterator[Record]:
    if data:
        reader = RecordReader(data, kinds, tick)
        while not reader.bits.at_end():
            yield reader.record()
