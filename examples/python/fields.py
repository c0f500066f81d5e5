"""An entity's fields, read from a record as the schema describes them."""

from typing import Any

from bits import BitReader, width

# A map of the schema message, as msgpack decoded it.
Spec = dict[str, Any]

DEFAULT_RANGE = (-(2**31), 2**31 - 1)


class ListChange(list[Any]):
    """A list at its new length, with None for each item that is unchanged."""

    def applied_to(self, old: list[Any]) -> list[Any]:
        return [old[i] if item is None else item for i, item in enumerate(self)]


def rounded(value: float) -> int:
    """Halves go away from zero. Adding 0.5 first would be inexact for the largest integers."""
    whole = int(value)
    return whole + int(2 * (value - whole))


def read_steps(bits: BitReader, field: Spec, per_unit: float) -> int:
    limits = field.get("min", DEFAULT_RANGE[0]), field.get("max", DEFAULT_RANGE[1])
    if limits == DEFAULT_RANGE:
        return bits.s(5)
    low, high = (rounded(limit * per_unit) for limit in limits)
    return low + bits.u(width(high - low))


def read_bytes(bits: BitReader, field: Spec) -> bytes:
    length = bits.u(width(field.get("max_length", 64)))
    return bytes(bits.u(8) for _ in range(length))


def read_struct(bits: BitReader, field: Spec) -> dict[str, Any]:
    return {member["name"]: read_value(bits, member) for member in field.get("members", [])}


def read_value(bits: BitReader, field: Spec) -> Any:
    match field.get("type", "none"):
        case "bool":
            return bool(bits.u(1))
        case "int":
            return read_steps(bits, field, 1)
        case "number":
            per_unit = 1 / field.get("step", 0.001)
            return read_steps(bits, field, per_unit) / per_unit
        case "string":
            return read_bytes(bits, field).decode()
        case "bytes":
            return read_bytes(bits, field)
        case "entity":
            return bits.v(7)
        case "struct":
            return read_struct(bits, field)
        case "list":
            length = bits.u(width(field.get("max_length", 16)))
            item = field.get("item", field | {"type": "struct"})
            return ListChange(read_value(bits, item) if bits.u(1) else None for _ in range(length))
    return None


def read_fields(bits: BitReader, kind: Spec) -> dict[str, Any]:
    return {field["name"]: read_value(bits, field) for field in kind.get("fields", []) if bits.u(1)}
