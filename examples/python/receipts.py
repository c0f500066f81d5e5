"""Which sync packets were applied, and when to tell the server."""

from messages import ACK, Message


class Receipts:
    def __init__(self) -> None:
        self.newest: int | None = None
        self.earlier = 0
        self.unreported = 0
        self.arrival_ms = 0
        self.reported_ms = 0

    def accept(self, sequence: int, now_ms: int) -> bool:
        """Notes a packet as applied, unless it is no newer than the newest."""
        if self.newest is not None:
            ahead = (sequence - self.newest) % 2**16
            if not 0 < ahead < 2**15:
                return False
            self.earlier = ((self.earlier << 1 | 1) << (ahead - 1)) % 2**32
        self.newest, self.arrival_ms = sequence, now_ms
        self.unreported += 1
        return True

    def due(self, now_ms: int) -> bool:
        return self.unreported >= (1 if now_ms - self.reported_ms >= 100 else 16)

    def ack(self, now_ms: int, events: int) -> Message:
        self.unreported, self.reported_ms = 0, now_ms
        held_ms = now_ms - self.arrival_ms
        return [ACK, self.newest, self.earlier, held_ms, self.arrival_ms % 2**16, 0, events]
