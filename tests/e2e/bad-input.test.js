import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startStack } from "./support/stack.js";
import { until } from "./support/wait.js";

const BAD_COMMANDS = [
  "no bar",
  "|",
  "fly|{}",
  `${"o".repeat(65)}|1`,
  "set-dst|",
  "set-dst|{",
  'set-dst|{"X":1}',
  'set-dst|{"X":"1","Y":2}',
  'set-dst|{"X":NaN,"Y":2}',
  'set-dst|{"X":1e999,"Y":2}',
  'set-dst|{"X":1,"X":1,"Y":2}',
  'set-dst|{"X":1,"Y":2} and more',
  `set-dst|${"[".repeat(400)}${"]".repeat(400)}`,
  "say|7",
  'say|"\\u0000"',
  'say|"\\ud800"',
  `say|"${"a".repeat(2000)}"`,
  `say|"${"a".repeat(8000)}"`,
  `say|"${"a".repeat(1_000_000)}"`,
];

const BINARY = Buffer.from('say|"binary"');
const NOT_UTF8 = Buffer.from('say|"\xff"', "latin1");

async function startWithWitness(t) {
  const stack = await startStack(t);
  return { ...stack, witness: await Headless.join(t, stack.server, "witness") };
}

/** The sender still plays, and all that the witness ever saw of it is its arrival and one line. */
async function assertNothingChanged(sender, witness) {
  sender.say("still here");
  await witness.hears(sender.name, "still here");
  await witness.seesAt(sender.name, { x: 100, y: 100 });
  assert.equal(witness.heard().length, 1);
  assert.equal(witness.all("enter").length, 2);
  for (const type of ["update", "leave", "error"]) assert.deepEqual(witness.all(type), []);
}

test("freshet.v1 answers each bad command with an error, and counts it", async (t) => {
  const { gateway, witness } = await startWithWitness(t);
  const bob = await BareV1.join(t, gateway, "bob");
  const frames = [...BAD_COMMANDS, "", BINARY];
  for (const frame of frames) bob.send(frame);
  await assertNothingChanged(bob, witness);

  await bob.hears("bob", "still here");
  const numbers = bob.all("error").map(([number]) => number);
  assert.deepEqual(
    numbers.sort((a, b) => a - b),
    frames.map((_, i) => i + 1),
  );
  await until("an echo of them all", () =>
    bob.all("sync").some(([, , , , echo]) => echo?.[0] === frames.length + 1),
  );
});

test("freshet.v1 answers a bad ack, input, sight or login with an error", async (t) => {
  const { gateway, witness } = await startWithWitness(t);
  const bob = await BareV1.join(t, gateway, "bob");
  const frames = ["ack|{}", "sight|[]", "input|7", 'input|[1,0,"up"]', "login|{", 'login|"again"'];
  for (const frame of [...frames, `input|[2,0,"${"a".repeat(2000)}"]`]) bob.send(frame);
  await until("the errors", () => bob.all("error").length === frames.length + 1);
  assert(bob.all("error").every(([number, text]) => number === 0 && text));
  await assertNothingChanged(bob, witness);
});

test("the classic dialect drops bad commands without a word, and counts them", async (t) => {
  const { gateway, witness } = await startWithWitness(t);
  const bob = await Classic.open(t, gateway);
  const early = ['say|"before the login"', `login|"${"a".repeat(1024)}"`];
  const late = [...BAD_COMMANDS, "", BINARY, 'login|"again"', "login|7", "leave|"];
  late.push('set-dst|{"X":1,"Y":2}'.padEnd(1025));
  for (const frame of early) bob.send(frame);
  bob.login("bob");
  for (const frame of late) bob.send(frame);
  await assertNothingChanged(bob, witness);
  assert.deepEqual(bob.errors, []);

  await gateway.stop();
  assert.match(gateway.stderr, new RegExp(` ${early.length + late.length} bad frames`));
});

test("a text frame that is not UTF-8 ends only its own connection", async (t) => {
  const { gateway, witness } = await startWithWitness(t);
  for (const Dialect of [BareV1, Classic]) {
    const client = await Dialect.open(t, gateway);
    client.send(NOT_UTF8, { binary: false });
    assert.equal(await client.closes(), 1007);
  }
  await assertNothingChanged(await Classic.join(t, gateway, "bob"), witness);
});

test("a flood of commands closes only its sender, with the reason", async (t) => {
  const { gateway, witness } = await startWithWitness(t);
  const bob = await BareV1.join(t, gateway, "bob");
  for (let i = 0; i < 5000; i++) bob.send("fly|");
  assert.equal((await bob.receives("close"))[0], "limit");
  witness.say("unharmed");
  await witness.hears("witness", "unharmed");
});

test("the headless client prints an error for each bad line of stdin", async (t) => {
  const { server, witness } = await startWithWitness(t);
  const bob = await Headless.join(t, server, "bob");
  const lines = [...BAD_COMMANDS, NOT_UTF8, 'say|"a"\0', 'input|{"x":"left"}'];
  for (const line of lines) bob.write(line);
  await assertNothingChanged(bob, witness);
  assert.equal(await bob.leave(), 0);
  assert.equal(bob.all("error").length, lines.length);
});
