"""The bit stream that holds a sync packet's records."""


def width(value: int) -> int:
    return value.bit_length()


class BitReader:
    """Bits fill each byte from its lowest, so the stream is one little-endian integer."""

    def __init__(self, data: bytes) -> None:
        self.bits = int.from_bytes(data, "little")
        self.left = 8 * len(data)

    def u(self, count: int) -> int:
        if count > self.left:
            raise ValueError("the records end in the middle of a number")
        value = self.bits & ((1 << count) - 1)
        self.bits >>= count
        self.left -= count
        return value

    def zeros(self) -> int:
        """Counts the zeros up to the next one, and reads that too."""
        count = 0
        while not self.u(1):
            count += 1
        return count

    def v(self, k: int) -> int:
        n = k + self.zeros()
        return (1 << n) + self.u(n) - (1 << k)

    def s(self, k: int) -> int:
        value = self.v(k)
        return -(value + 1) // 2 if value % 2 else value // 2

    def at_end(self) -> bool:
        """Whether four zeros follow, or only the last byte's padding."""
        return self.bits & 0b1111 == 0
