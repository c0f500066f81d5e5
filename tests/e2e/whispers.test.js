// nanommo's chat commands in a cluster.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { startNats, startZone, untilJoined } from "./support/nats.js";
import { until } from "./support/wait.js";

test("a whisper reaches the right player, or its sender is told", async (t) => {
  const nats = await startNats(t);
  const [west, east] = await Promise.all(["west", "east"].map((zone) => startZone(t, nats, zone)));
  await untilJoined([west, east]);
  const ann = await Headless.join(t, west, "Ann");
  const annLee = await Headless.join(t, east, "Ann Lee");
  const [bob, cy, di, impostor] = await Promise.all(
    ["Bob", "Cy", "Di", "Bob (Whisper)"].map((name) => Headless.join(t, west, name)),
  );
  const notices = (player) => player.heard().filter(({ from }) => from === "Whisper");

  await t.test("the longest name wins, in any zone, unless one is quoted", async () => {
    bob.say("/w Ann Lee my secret");
    await annLee.hears("Bob (whisper)", "my secret");
    await bob.hears("(to Ann Lee)", "my secret");
    bob.say('/w "Ann" Lee is late');
    await ann.hears("Bob (whisper)", "Lee is late");
    bob.say("/w  Ann  Leeds is far");
    await ann.hears("Bob (whisper)", "Leeds is far");
    assert.deepEqual([ann.heard().length, annLee.heard().length], [2, 1]);
  });

  await t.test("each failure is told to the sender, and to nobody else", async () => {
    const refused = ["/W Ann psst", "/whisper Ann psst", " /w", "/all", "/allo", '/w "Ann" '];
    const failing = ["/w Ann Lee", "/w Nobody psst", '/w "Nobody" psst', `/w ${"x".repeat(900)} a`];
    for (const line of [...refused, ...failing, "/w Di psst"]) cy.say(line);
    await di.hears("Cy (whisper)", "psst");
    await until("every notice", () => notices(cy).length === failing.length);
    assert.equal(cy.all("error").length, refused.length);
    assert.deepEqual([ann.heard().length, annLee.heard().length], [2, 1]);
  });

  await t.test("no name passes for a whisper", async () => {
    impostor.say("trust me");
    const line = await until("the line", () => ann.heard()[2]);
    assert.deepEqual(line, { from: "Bob (Whisper) (aloud)", text: "trust me", private: false });
    assert.equal(ann.heard()[0].private, true);
  });

  await t.test("while a zone is silent, a name is not guessed", async () => {
    east.child.kill("SIGSTOP");
    try {
      di.say("/w Ann Lee another secret");
      assert.match((await until("a notice", () => notices(di)[0])).text, /Not sent/);
    } finally {
      east.child.kill("SIGCONT");
    }
    assert.equal(ann.heard().length, 3);
  });
});
