"""Where a segment puts an entity at a tick. Everything is in steps."""

from dataclasses import dataclass
from math import isqrt

from space import Point, Space

REST, WALK, VELOCITY, ACCELERATED = range(4)


def div(a: int, b: int) -> int:
    """Rounds halves away from zero, where Python's round() would go to the even number."""
    quotient = (2 * abs(a) + b) // (2 * b)
    return quotient if a >= 0 else -quotient


@dataclass
class Motion:
    type: int
    start: int
    origin: Point
    toward: Point = ()  # A walk's destination, or the velocity.
    speed: int = 0
    facing: int | None = None
    teleport: bool = False
    acceleration: Point = ()
    rotation: int | None = None  # Packed, as on the wire.

    def position(self, tick: int, space: Space) -> Point:
        t, rate = (tick - self.start) % 2**32, space.tick_rate
        if t >= 2**31:
            t = 0
        if self.type == WALK:
            way = [to - start for start, to in zip(self.origin, self.toward)]
            done, whole = self.speed * t, rate * isqrt(sum(d * d for d in way))
            if done >= whole:
                return self.toward
            moved = [div(d * done, whole) for d in way]
        elif self.type == VELOCITY:
            moved = [div(v * t, rate) for v in self.toward]
        elif self.type == ACCELERATED:
            t = min(t, 2**16)
            moved = [div(v * rate * t + a * t * (t + 1) // 2, rate * rate)
                     for v, a in zip(self.toward, self.acceleration)]
        else:
            return self.origin
        return tuple(min(max(start + d, 0), high)
                     for start, d, high in zip(self.origin, moved, space.bounds))
