"""Decodes the records of a sync packet."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bits import BitReader, width
from fields import Spec, read_fields
from motion import ACCELERATED, VELOCITY, WALK, Motion
from space import Point, Space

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
    def __init__(self, data: bytes, kinds: list[Spec], space: Space, tick: int) -> None:
        self.bits = bits = BitReader(data)
        self.kinds = kinds
        self.space = space
        self.tick = tick
        self.slot_bits = bits.u(4) + 1
        self.cell_bits = [bits.u(4)] * 2
        self.first_cell = [bits.v(3), bits.v(3)]
        if space.axes == 3:
            self.cell_bits.append(bits.u(4))
            self.first_cell.append(bits.v(3))

    def kind(self) -> Spec:
        return self.kinds[self.bits.u(width(len(self.kinds) - 1))]

    def point(self, whole: bool = False) -> Point:
        """Within its cell, which follows the record's body."""
        dropped = min(width(self.space.resolution - 1), 8) if whole else 0
        return tuple(self.bits.u(8 - dropped) << dropped for _ in range(self.space.axes))

    def in_cell(self, point: Point) -> Point:
        return tuple(256 * (first + self.bits.u(count)) + within
                     for first, count, within in zip(self.first_cell, self.cell_bits, point))

    def vector(self) -> Point:
        bits = self.bits
        unit, count = self.space.tick_rate if bits.u(1) else 1, bits.u(5)
        folded = [bits.u(count) if axis < 2 or bits.u(1) else 0 for axis in range(self.space.axes)]
        return tuple(unit * (-(n + 1) // 2 if n % 2 else n // 2) for n in folded)

    def speed_of(self, kind: Spec) -> int:
        return self.space.steps(kind.get("speed", 100))

    def motion(self) -> Motion:
        bits, space = self.bits, self.space
        motion = Motion(WALK, (self.tick - bits.v(1)) % 2**32, self.point())
        if bits.u(1):
            motion.toward, motion.speed = self.point(whole=True), self.speed_of(self.kinds[0])
            return motion
        motion.type = bits.u(2)
        motion.teleport = bool(bits.u(1))
        if bits.u(1):
            if space.has_rotation and bits.u(1):
                motion.rotation = bits.u(32)
            else:
                motion.facing = bits.u(16) if space.axes == 2 else bits.u(10) << 6
        if motion.type == WALK:
            motion.toward = self.point(whole=bool(bits.u(1)))
            motion.speed = self.speed_of(self.kind()) if bits.u(1) else bits.v(9)
        elif motion.type == VELOCITY:
            motion.toward = (bits.s(9), bits.s(9)) if space.axes == 2 else self.vector()
        elif motion.type == ACCELERATED:
            motion.toward = self.vector()
            motion.acceleration = space.gravity if bits.u(1) else self.vector()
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


def read_records(data: bytes, kinds: list[Spec], space: Space, tick: int) -> Iterator[Record]:
    if data:
        reader = RecordReader(data, kinds, space, tick)
        while not reader.bits.at_end():
            yield reader.record()
