"""Holds the Python client to the test vectors in docs/protocol.md."""

import base64
import json
import re
import unittest
from pathlib import Path

import messages
from expiring import read_expiring
from motion import REST, VELOCITY, WALK, Motion
from receipts import Receipts
from records import CHANGE, ENTER, LEAVE, MOVE, Record, read_records
from space import Space

PAGE = (Path(__file__).parents[2] / "docs/protocol.md").read_text(encoding="utf-8")
SECTION = PAGE[PAGE.index("## Test vectors"):]
VECTORS = Path(__file__).parents[1] / "vectors"
NONCE = bytes(range(1, 9))


def between(start: str, end: str) -> str:
    return re.split(end, SECTION[SECTION.index(start) + len(start):])[0]


def digits(name: str) -> str:
    lines = between(f"[{name}]\n", "\n\n|\n```").splitlines()
    return "".join(line.split("  ")[0] for line in lines).replace(" ", "")


def vector(name: str) -> bytes:
    return bytes.fromhex(digits(name))


class WireVectors(unittest.TestCase):
    def test_the_stream_decodes_however_it_is_cut(self) -> None:
        names = ["challenge", "echo", "login", "welcome", "world", "command", "event"]
        stream = messages.Stream()
        pieces = [bytes([byte]) for name in names for byte in vector(name)]
        self.assertEqual([message for piece in pieces for message in stream.feed(piece)], [
            [messages.CHALLENGE, 2, 0, NONCE],
            [messages.ECHO, 2, 0, NONCE],
            [messages.LOGIN, {"name": "bo"}],
            [messages.WELCOME, {"name": "bo", "resume": "1.a", "resumed": False, "commands": 0}],
            [messages.WORLD, 1, 8192, 8192],
            [messages.COMMAND, 0, [120, 340.5]],
            [messages.EVENT, 1000, 0, 5],
        ])

    def test_echo(self) -> None:
        self.assertEqual(messages.frame([messages.ECHO, 2, 0, NONCE]), vector("echo"))

    def test_ack(self) -> None:
        receipts = Receipts()
        accepted = [receipts.accept(sequence, 50000) for sequence in (297, 299, 298, 300, 300)]
        self.assertEqual(accepted, [True, True, False, True, False])
        self.assertEqual(messages.pack(receipts.ack(50020, 0)), vector("ack"))

    def test_probe(self) -> None:
        self.assertEqual(messages.unpack(vector("probe")), [messages.PROBE, 301])

    def test_expiring(self) -> None:
        events = json.loads(between("```json\n", "```"))["events"]
        self.assertEqual(list(read_expiring(vector("expiring"), events)),
                         [("spark", 5), ("spark", 3)])

    def test_the_bits_are_those_of_the_packet(self) -> None:
        data = messages.unpack(vector("sync"))[4]
        self.assertEqual("".join(f"{byte:08b}"[::-1] for byte in data), digits("records"))

    def test_sync(self) -> None:
        kinds = json.loads(between("```json\n", "```"))["kinds"]
        message = messages.unpack(vector("sync"))
        self.assertEqual(message[:4], [messages.SYNC, 300, 1, 1000])
        self.assertEqual(message[5:], [[1, 0, 0], [7, 800, 800, 2400], [2, 40, 0, 4000, 100]])
        self.assertEqual(list(read_records(message[4], kinds, Space({}), 1000)), [
            Record(ENTER, 0, 7, "hero", True, Motion(REST, 995, (800, 800), facing=16384),
                   {"name": "bo", "health": 100, "bag": [{"item": 3}]}),
            Record(MOVE, 1, motion=Motion(WALK, 998, (884, 800), (960, 1040), 800)),
            Record(MOVE, 2, motion=Motion(WALK, 1000, (800, 1120), (1202, 1120), 1200)),
            Record(CHANGE, 3, kind="coin", fields={"worth": -1.5},
                   motion=Motion(VELOCITY, 1000, (1024, 1024), (-160, 0), teleport=True)),
            Record(CHANGE, 4, kind="hero", fields={"bag": [None, {"item": 5}]}),
            Record(LEAVE, 5),
        ])

    def test_positions(self) -> None:
        for case in json.loads((VECTORS / "motion.json").read_text()):
            space = Space(case)
            space.bounds = case["world"]
            motion = Motion(case["type"], case["start"], case["from"], case["vector"],
                            case["speed"], acceleration=case.get("acceleration"))
            self.assertEqual(list(motion.position(case["tick"], space)), case["position"], case)

    def test_motions_in_three_dimensions(self) -> None:
        vectors = json.loads((VECTORS / "sync-space.json").read_text(encoding="utf-8"))
        kinds, space = vectors["schema"]["kinds"], Space(vectors["schema"])
        # Each sound packet is followed by four damaged copies.
        for text, items in vectors["packets"][:300:5]:
            data = messages.unpack(base64.b64decode(text))[4]
            read = [r.motion for r in read_records(data, kinds, space, items[2]) if r.motion]
            spelled = [r[1] + [0] * 6 for r in items[3] if isinstance(r, list) and r[1]]
            self.assertEqual(
                [(m.origin, m.toward or (0, 0, 0), m.acceleration or (0, 0, 0), m.facing,
                  m.rotation or 0) for m in read],
                [((*s[2:4], s[9]), (*s[4:6], s[10]), tuple(s[11:14]), s[7], s[14])
                 for s in spelled])


if __name__ == "__main__":
    unittest.main()
