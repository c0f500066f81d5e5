import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, SCHEMA } from "./rig.js";

test("nothing is sent until something is held", () => {
  const rig = Rig.playing();
  rig.run(1000, () => rig.hold({}));
  assert.deepEqual(rig.sent("input"), []);
});

const numbersIn = (inputs) => [...new Set(inputs.map(([number]) => number))];

test("an input repeats until echoed, then every 250 ms, and zero not at all", () => {
  const rig = Rig.playing();
  rig.hold({ x: 1 });
  rig.run(140);
  assert.deepEqual(rig.sent("input"), Array(3).fill([1, 0, [1, 0]]));

  rig.sync([], { echo: [0, 1, 0] });
  rig.run(1100);
  assert.equal(rig.sent("input").length, 4);

  rig.hold({});
  rig.sync([], { echo: [0, 2, 0] });
  rig.run(1000);
  assert.deepEqual(rig.sent("input"), [[2, 0, [0, 0]]]);
});

test("changes go 33 ms apart at least, and the newest wins", () => {
  const rig = Rig.playing();
  for (const x of [0.1, 0.2, 0.3]) rig.hold({ x });
  assert.deepEqual(rig.sent("input"), [[1, 0, [0.1, 0]]]);
  rig.run(34);
  assert.deepEqual(rig.sent("input"), [
    [1, 0, [0.1, 0]],
    [2, 0, [0.3, 0]],
  ]);
});

test("input slows to four a second on a link that does not answer", () => {
  const rig = Rig.playing();
  const wiggle = () => rig.hold({ x: (2 + Math.sin(rig.now)) / 3 });
  rig.run(3000, wiggle);
  rig.inputPackets.length = 0;
  rig.run(2000, wiggle);
  assert.ok(rig.inputPackets.length <= 8);
});

test("unechoed input goes ahead of a command", () => {
  const rig = Rig.playing();
  rig.hold({ x: 1 });
  rig.hold({ x: 0.5 });
  rig.frames.length = 0;
  rig.send("say", "a");
  assert.deepEqual(rig.frames.splice(0), ["input|[1,0,[1,0]]", "input|[2,0,[0.5,0]]", 'say|"a"']);

  rig.sync([], { echo: [1, 2, 0] });
  rig.send("say", "b");
  assert.deepEqual(rig.frames, ['say|"b"']);
});

test("an input that the server released is sent under a new number, once", () => {
  const rig = Rig.playing();
  rig.hold({ x: 1 });
  rig.sync([], { echo: [0, 1, 0] });
  rig.now += 1500;
  rig.frames.length = 0;
  rig.run(100, () => rig.sync([], { echo: [0, 0, 0, 1] }));
  assert.deepEqual(numbersIn(rig.sent("input")), [1, 2]);
});

test("so is one that came and went with every echo of it lost", () => {
  const rig = Rig.playing();
  rig.hold({ x: 1 });
  rig.run(2000);
  rig.sync([], { echo: [0, 0, 0, 1] });
  rig.run(400);
  assert.deepEqual(rig.sent("input").at(-1), [2, 0, [1, 0]]);
});

test("numbers run on through a resume, with what was pressed meanwhile", () => {
  const rig = Rig.playing();
  rig.hold({ x: 1 });
  rig.sync([], { echo: [0, 1, 0] });
  rig.reconnect();
  rig.hold({ x: 1, y: 1 });
  rig.hold({ x: 1 });
  rig.frames.length = 0;
  rig.welcome({ resumed: true });
  assert.deepEqual(rig.sent("input").slice(0, 2), [
    [2, 0, [1, 1]],
    [3, 0, [1, 0]],
  ]);
});

test("a new player's numbers start again, with the key still down", () => {
  const rig = Rig.playing();
  rig.hold({ x: 1 });
  rig.hold({ y: 1 });
  rig.reconnect();
  rig.frames.length = 0;
  rig.welcome();
  assert.deepEqual(rig.sent("input"), [[1, 0, [0, 1]]]);
});

test("a press that has not got through in four seconds is given up", () => {
  const rig = Rig.playing();
  rig.hold({ x: 1 });
  rig.hold({});
  rig.run(4100);
  rig.frames.length = 0;
  rig.run(500);
  assert.deepEqual(numbersIn(rig.sent("input")), [2]);
});

const BUTTONS = {
  ...SCHEMA,
  input: {
    members: [
      { name: "jump", type: "bool" },
      { name: "aim", type: "int" },
    ],
  },
};

/** The presses that a server would see, which applies only rising numbers. */
function pressesIn(inputs) {
  let [presses, applied, down] = [0, 0, false];
  for (const [number, , [jump]] of inputs) {
    if (number <= applied) continue;
    presses += jump && !down;
    [applied, down] = [number, jump];
  }
  return presses;
}

test("a press or a release of one frame survives a changing aim", () => {
  for (const frameMs of [4, 7, 1000 / 60, 40]) {
    for (const [period, downFrames] of [
      [2, 1],
      [7, 1],
      [7, 6],
    ]) {
      const rig = Rig.playing({ schema: BUTTONS });
      const sent = [];
      const answer = () => {
        sent.push(...rig.sent("input"));
        rig.sync([], { echo: [0, sent.at(-1)[0], 0] });
      };
      for (let frame = 0; frame < 30 * period; frame++, rig.now += frameMs) {
        rig.hold({ jump: frame % period < downFrames, aim: frame + 1 });
        answer();
      }
      rig.run(1000, answer);
      assert.equal(pressesIn(sent), 30, `${frameMs} ms, ${downFrames} of ${period}`);
    }
  }
});

test("a release brings its press along until that is echoed", () => {
  const rig = Rig.playing({ schema: BUTTONS });
  rig.hold({ jump: true });
  rig.hold({});
  rig.frames.length = 0;
  rig.run(67);
  assert.equal(pressesIn(rig.sent("input")), 1);
  rig.sync([], { echo: [0, 1, 0] });
  rig.run(67);
  assert.deepEqual(rig.sent("input"), [[2, 0, [false, 0]]]);
});

test("a button that chatters takes under 15 kbit/s, headers included", () => {
  const rig = Rig.playing({ schema: BUTTONS });
  for (let ms = 0; ms < 10_000; ms++, rig.now++) {
    rig.hold({ jump: ms % 2 === 0 });
    const newest = rig.sent("input").at(-1);
    if (newest) rig.sync([], { echo: [0, newest[0], 0] });
  }
  const bytes = rig.inputPackets.reduce((sum, packet) => sum + packet.length + 58, 0);
  assert.ok(bytes > 5000 && bytes < (15_000 / 8) * 10, `${bytes} bytes`);
});
