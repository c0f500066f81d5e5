"""How a game measures space and time. A position is whole steps from the world's lowest corner."""

from fields import Spec, rounded

# x, y and, in a game with three axes, z.
Point = tuple[int, ...]


class Space:
    def __init__(self, schema: Spec) -> None:
        self.tick_rate: int = schema.get("tick_rate", 60)
        self.axes: int = schema.get("axes", 2)
        self.resolution: int = schema.get("resolution", 8)
        self.has_rotation: bool = schema.get("rotation", False)
        self.gravity = tuple(self.steps(axis) for axis in schema.get("gravity", [0] * self.axes))
        self.bounds = self.origin = (0,) * self.axes

    def enter_world(self, items: list[int]) -> None:
        """`items` are those of a `world` message, after its epoch."""
        items = items + [0] * 4
        self.bounds = tuple(self.resolution * side for side in items[:self.axes])
        self.origin = tuple(items[3:3 + self.axes])

    def steps(self, units: float) -> int:
        return rounded(self.resolution * units)

    def units(self, position: Point) -> tuple[float, ...]:
        return tuple(low + steps / self.resolution for low, steps in zip(self.origin, position))
