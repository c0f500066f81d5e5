"""A small Freshet client: no smoothing, prediction, held input, blobs or resume."""

import time
from dataclasses import dataclass
from typing import Any

import enet

import messages
import records
from expiring import read_expiring
from fields import ListChange, Spec
from motion import Motion
from receipts import Receipts
from space import Space

COMMAND_CHANNEL, SYNC_CHANNEL = 0, 1
# Within the smallest MTU that ENet allows, less 28 bytes, so that nothing is fragmented.
PIECE_BYTES = 548


class Closed(Exception):
    """The connection is over; the arguments are a code and a text."""


@dataclass
class Entity:
    id: int
    kind: str
    owned: bool
    motion: Motion
    fields: dict[str, Any]


def now_ms() -> int:
    return time.monotonic_ns() // 1_000_000


class Client:
    def __init__(self, host: str, port: int, name: str) -> None:
        self.name = name
        self.schema: Spec = {}
        self.slots: dict[int, Entity] = {}
        self.inbox: list[tuple[str, Any]] = []
        self.tick = self.epoch = self.events = 0
        self.space = Space({})
        self.stream = messages.Stream()
        self.receipts = Receipts()
        self.host = enet.Host(None, 1, 2, 0, 0)
        self.peer = self.host.connect(enet.Address(host.encode(), port), 2)

    def position(self, entity: Entity) -> tuple[float, ...]:
        """In units, as of the newest packet."""
        return self.space.units(entity.motion.position(self.tick, self.space))

    def command(self, op: str, value: Any) -> None:
        index = [command["name"] for command in self.schema["commands"]].index(op)
        self.send([messages.COMMAND, index, value])

    def leave(self) -> None:
        self.send([messages.LEAVE])

    def poll(self, timeout_ms: int = 20) -> None:
        """Waits for one packet at most, and handles it."""
        event = self.host.service(timeout_ms)
        if event.type == enet.EVENT_TYPE_DISCONNECT:
            raise Closed("lost", "the server does not answer")
        if event.type == enet.EVENT_TYPE_RECEIVE:
            if event.channelID == COMMAND_CHANNEL:
                for message in self.stream.feed(event.packet.data):
                    self.handle(message)
            else:
                self.handle(messages.unpack(event.packet.data))
        if self.receipts.due(now_ms()):
            ack = messages.pack(self.receipts.ack(now_ms(), self.events))
            self.peer.send(SYNC_CHANNEL, enet.Packet(ack, enet.PACKET_FLAG_UNSEQUENCED))

    def send(self, message: messages.Message) -> None:
        data = messages.frame(message)
        for start in range(0, len(data), PIECE_BYTES):
            piece = data[start:start + PIECE_BYTES]
            self.peer.send(COMMAND_CHANNEL, enet.Packet(piece, enet.PACKET_FLAG_RELIABLE))

    def handle(self, message: messages.Message) -> None:
        match message:
            case [messages.CHALLENGE, _, _, nonce, *_]:
                self.send([messages.ECHO, messages.VERSION, 0, nonce])
            case [messages.SCHEMA, schema, *_]:
                self.schema, self.space = schema, Space(schema)
                self.send([messages.LOGIN, {"name": self.name, "transient": True}])
            case [messages.WORLD, epoch, *items]:
                self.epoch = epoch
                self.space.enter_world(items)
                self.slots.clear()
            case [messages.EVENT, _, index, value, *_]:
                self.events += 1
                self.inbox.append((self.schema["events"][index]["name"], value))
            case [messages.BLOB | messages.ANSWER, *_]:
                self.events += 1
            case [messages.ERROR, _, text, *_]:
                self.inbox.append(("error", text))
            case [messages.REFUSED | messages.CLOSE, code, text, *_]:
                self.peer.disconnect_now()
                raise Closed(code, text)
            case [messages.PROBE, sequence, *_]:
                self.receipts.accept(sequence, now_ms())
            case [messages.SYNC, sequence, self.epoch, tick, data, *rest]:
                if self.receipts.accept(sequence, now_ms()):
                    self.tick = tick
                    kinds = self.schema.get("kinds", [])
                    for record in records.read_records(data, kinds, self.space, tick):
                        self.apply(record)
                    match rest:
                        case [_, _, _, bytes(events), *_]:
                            self.inbox += read_expiring(events, self.schema["events"])

    def apply(self, record: records.Record) -> None:
        if record.type == records.LEAVE:
            self.slots.pop(record.slot, None)
            return
        if record.type == records.ENTER and record.motion:
            self.slots[record.slot] = Entity(
                record.id, record.kind, record.owned, record.motion, {}
            )
        entity = self.slots[record.slot]
        entity.motion = record.motion or entity.motion
        for name, value in record.fields.items():
            if isinstance(value, ListChange):
                value = value.applied_to(entity.fields.get(name, []))
            entity.fields[name] = value
