"""Decodes the events of a sync packet: those that expire."""

from collections.abc import Iterator
from typing import Any

from bits import BitReader, width
from fields import Spec, read_value


def read_expiring(data: bytes, events: list[Spec]) -> Iterator[tuple[str, Any]]:
    bits = BitReader(data)
    while bits.bits:  # Each event has a one in it, and padding has none.
        bits.v(0)  # When it happened, which a client that draws would want.
        event = events[bits.u(width(len(events) - 1))]
        yield event["name"], read_value(bits, event)
