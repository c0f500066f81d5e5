// The moves between carriers, against a gateway that is written out here byte by byte.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { MovingCarrier } from "../../gateway/web/lib/carrier.js";

const bytes = (text) => new Uint8Array(Buffer.from(text, "latin1"));
const shown = (frame) =>
  typeof frame === "string" ? frame : Buffer.from(frame).toString("latin1");
const record = (kind, body) =>
  String.fromCharCode(kind, body.length >> 8, body.length & 255) + body;
const [ASK, MOVE, OFFER] = ["\xc1a", "\xc1m", '\xc1o{"path":"/t","sha256":"0aff"}'];
const back = (offset, rest = "") =>
  `\xc1b\0\0${String.fromCharCode(offset >> 8, offset & 255)}${rest}`;
const HELLO = record(3, "\0\0\0\0");
const [INPUT, ACK] = ["\x92\x0d\x01", "\x92\x11\x01"];

/** One end of a stream or of datagrams. */
function channel() {
  const end = { written: [] };
  end.readable = new ReadableStream({ start: (controller) => (end.controller = controller) });
  end.writable = new WritableStream({ write: (chunk) => void end.written.push(shown(chunk)) });
  end.deliver = (text) => end.controller.enqueue(bytes(text)) ?? settle();
  return end;
}

/** Returns a function that lets time pass. */
function fakeTimers(t) {
  const timers = new Set();
  t.mock.method(globalThis, "clearTimeout", (timer) => timers.delete(timer));
  t.mock.method(globalThis, "setTimeout", (action, leftMs) => {
    const timer = { action, leftMs };
    timers.add(timer);
    return timer;
  });
  return (ms) => {
    for (const timer of [...timers]) {
      timer.leftMs -= ms;
      if (timer.leftMs <= 0 && timers.delete(timer)) timer.action();
    }
  };
}

class Rig {
  frames = [];
  sent = [];
  sessions = [];

  constructor(t) {
    this.pass = fakeTimers(t);
    const rig = this;
    class WebSocket {
      url = "wss://game.example/play";
      constructor() {
        rig.socket = this;
      }
      send = (frame) => rig.sent.push(shown(frame));
      close() {}
    }
    class WebTransport {
      datagrams = channel();
      stream = channel();
      closed = new Promise(() => {});
      ready = rig.isBlocked ? Promise.reject(new Error("blocked")) : Promise.resolve();
      constructor(url, options) {
        Object.assign(this, { url, options });
        rig.sessions.push(this);
      }
      createBidirectionalStream = async () => this.stream;
      close() {}
    }
    const handlers = { onopen() {}, onclose() {}, onframe: (f) => this.frames.push(shown(f)) };
    this.carrier = new MovingCarrier("wss://game.example/", handlers, { WebSocket, WebTransport });
    this.carrier.open();
    this.socket.onopen();
    this.tell("schema");
    this.frames = [];
  }

  tell(frame) {
    this.socket.onmessage({ data: frame.startsWith("\xc1") ? bytes(frame).buffer : frame });
  }

  async open() {
    this.pass(500);
    assert.deepEqual(this.sent.splice(0), [ASK]);
    this.tell(OFFER);
    await settle();
    const session = this.sessions.at(-1);
    await session.datagrams.deliver("\0");
    assert.deepEqual(session.stream.written.splice(0), [HELLO]);
    return session;
  }

  async move() {
    const session = await this.open();
    this.tell(MOVE);
    assert.deepEqual(this.sent.splice(0), [MOVE]);
    assert.equal(this.carrier.transport, "webtransport");
    return session;
  }
}

test("it dials its WebSocket's host and port, and pins the offered hash", async (t) => {
  const { url, options } = await new Rig(t).open();
  assert.equal(url, "https://game.example:443/t");
  assert.deepEqual(options.serverCertificateHashes[0].value, Uint8Array.of(10, 255));
});

test("the stream waits for the WebSocket's last frames", async (t) => {
  const rig = new Rig(t);
  const { stream } = await rig.open();
  await stream.deliver(record(1, "caf\xc3") + record(0, "\xa9"));
  rig.tell("first");
  assert.equal(rig.carrier.transport, "websocket");
  rig.tell(MOVE);
  assert.deepEqual(rig.frames, ["first", "café"]);
});

test("packets are datagrams, and input also goes once ahead of a command", async (t) => {
  const rig = new Rig(t);
  const { stream, datagrams } = await rig.move();
  for (const frame of [bytes(INPUT), bytes(ACK), "a|", "b|"]) rig.carrier.write(frame);
  await settle();
  assert.deepEqual(datagrams.written, [`\0${INPUT}`, `\0${ACK}`]);
  assert.deepEqual(stream.written, [record(2, INPUT) + record(0, "a|"), record(0, "b|")]);
});

test("a datagram that crosses a transfer is dropped", async (t) => {
  const rig = new Rig(t);
  const { stream, datagrams } = await rig.move();
  await datagrams.deliver("\x01early");
  await stream.deliver(record(0, '["transfer",{}]'));
  await datagrams.deliver("\0late");
  await datagrams.deliver("\x01new");
  rig.carrier.write(bytes(ACK));
  await settle();
  assert.deepEqual(rig.frames, ['["transfer",{}]', "new"]);
  assert.deepEqual(datagrams.written, [`\x01${ACK}`]);
});

test("a move back repeats what is unconfirmed, and skips what has come", async (t) => {
  const rig = new Rig(t);
  const { stream } = await rig.move();
  rig.carrier.write("a|");
  rig.carrier.write("b|");
  const all = record(3, "\0\0\0\x0c") + record(0, "one") + record(0, "two") + record(1, "unfini");
  await stream.deliver(all.slice(0, 17));
  rig.tell(back(0, all));
  rig.tell("unfinished");
  rig.carrier.write("c|");
  assert.deepEqual(rig.frames, ["one", "two", "unfinished"]);
  assert.deepEqual(rig.sent, [back(12, record(0, "b|")), "c|"]);
  assert.equal(rig.carrier.transport, "websocket");
});

test("it confirms what it has read", async (t) => {
  const { stream } = await new Rig(t).move();
  await stream.deliver(record(0, "x".repeat(2045)));
  assert.deepEqual(stream.written, [record(3, "\0\0\x08\0")]);
});

test("closing hands the WebSocket the commands that were under way", async (t) => {
  const rig = new Rig(t);
  await rig.move();
  rig.carrier.write("a|");
  rig.carrier.close(true);
  rig.pass(100_000);
  assert.deepEqual(rig.sent, [back(0, HELLO + record(0, "a|"))]);
});

test("it moves back by itself if datagrams stop reaching the page", async (t) => {
  const rig = new Rig(t);
  const { datagrams } = await rig.move();
  await datagrams.deliver("\0");
  rig.pass(4000);
  assert.equal(rig.carrier.transport, "webtransport");
  rig.pass(4000);
  assert.equal(rig.carrier.transport, "websocket");
});

test("where UDP is blocked it keeps trying, ever more rarely", async (t) => {
  const rig = new Rig(t);
  rig.isBlocked = true;
  rig.pass(500);
  for (const seconds of [1, 2, 4, 8, 16, 32, 60, 60]) {
    assert.deepEqual(rig.sent.splice(0), [ASK]);
    rig.tell(OFFER);
    await settle();
    rig.pass(seconds * 1000 - 1);
    assert.deepEqual(rig.sent.splice(0), [back(0)]);
    rig.pass(1);
  }
});
