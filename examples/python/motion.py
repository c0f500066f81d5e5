"""Where a segment puts an entity at a tick. Everything is in eighths of a unit."""

from dataclasses import dataclass
from math import isqrt

REST, WALK, VELOCITY = range(3)

Point = tuple[int, int]


def div(a: int, b: int) -> int:
    """Rounds halves away from zero, where Python's round() would go to the even number."""
    quotient = (2 * abs(a) + b) // (2 * b)
    return quotient if a >= 0 else -quotient


@dataclass
class Motion:
    type: int
    start: int
    origin: Point
    toward: Point = (0, 0)  # A walk's destination, or the velocity.
    speed: int = 0
    facing: int | None = None
    teleport: bool = False

    def position(self, tick: int, world: Point, tick_rate: int) -> Point:
        t = (tick - self.start) % 2**32
        if t >= 2**31:
            t = 0
        x, y = self.origin
        if self.type == WALK:
            dx, dy = self.toward[0] - x, self.toward[1] - y
            done, whole = self.speed * t, tick_rate * isqrt(dx * dx + dy * dy)
            if done >= whole:
                return self.toward
            return x + div(dx * done, whole), y + div(dy * done, whole)
        if self.type == VELOCITY:
            x += div(self.toward[0] * t, tick_rate)
            y += div(self.toward[1] * t, tick_rate)
            return min(max(x, 0), world[0]), min(max(y, 0), world[1])
        return x, y
