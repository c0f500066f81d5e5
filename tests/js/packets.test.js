import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ackPacket, readPacket } from "../../gateway/web/lib/wire/packets.js";
import { readSchema } from "../../gateway/web/lib/wire/schema.js";
import { syncPacket } from "./packets.js";
import { enter, Rig, rest } from "./rig.js";
import { SAMPLE_SCHEMA, Samples, SPACE_SCHEMA, spellSync } from "./samples.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const schema = readSchema(SAMPLE_SCHEMA);

for (const [file, game] of Object.entries({ sync: SAMPLE_SCHEMA, "sync-space": SPACE_SCHEMA })) {
  const spell = (bytes) => spellSync(readPacket(bytes, readSchema(game)));

  test(`the decoder agrees with ${file}.json, as the C one does`, () => {
    const vectors = JSON.parse(read(`../vectors/${file}.json`));
    assert.deepEqual(vectors.schema, game);
    for (const [base64, items] of vectors.packets) {
      assert.deepEqual(spell(Buffer.from(base64, "base64")), items, base64);
    }
  });

  test(`whatever is written for the game of ${file}.json is read back`, () => {
    const samples = new Samples(2, game);
    for (let i = 0; i < 1000; i++) {
      const items = samples.sync();
      assert.deepEqual(spell(syncPacket(game, items)), items);
    }
  });
}

test("the protocol's own examples are read and written to the byte", () => {
  const page = read("../../docs/protocol.md").split("## Test vectors")[1];
  const bytesOf = (name) => {
    const lines = page.split(`[${name}]\n`)[1].split(/\n[\n`]/)[0];
    return Uint8Array.from(Buffer.from(lines.replace(/ {2}.*|\s/g, ""), "hex"));
  };
  const example = readSchema(JSON.parse(page.split("```json")[1].split("```")[0]));
  const { records, view } = readPacket(bytesOf("sync"), example);
  assert.deepEqual(
    records.map(({ type, segment, fields }) => [type, segment?.from.x, segment?.vector.x, fields]),
    [
      ["enter", 800, 0, ["bo", 100, [{ item: 3 }]]],
      ["move", 884, 960, undefined],
      ["move", 800, 1202, undefined],
      ["change", 1024, -160, [-1.5]],
      ["change", undefined, undefined, [undefined, undefined, [undefined, { item: 5 }]]],
      ["leave", undefined, undefined, undefined],
    ],
  );
  assert.deepEqual(view, [7, 800, 800, 2400]);
  assert.deepEqual(readPacket(bytesOf("probe"), null), { type: "probe", sequence: 301 });
  assert.deepEqual(ackPacket([300, 5, 20, 50000, 0, 0]), bytesOf("ack"));
  assert.deepEqual(
    [...ackPacket([200, 2 ** 32 - 2])],
    [0x93, 17, 0xcc, 200, 0xce, 255, 255, 255, 254],
  );
});

test("a damaged packet is applied whole or not at all, and never ends the session", () => {
  const samples = new Samples(3);
  const rig = Rig.playing({ schema: SAMPLE_SCHEMA });
  const { scene } = rig.session;
  let dropped = 0;
  for (let i = 0; i < 500; i++) {
    const sound = syncPacket(SAMPLE_SCHEMA, [i + 2, 1, rig.tick, ...samples.sync().slice(3)]);
    for (let copy = 0; copy < 20; copy++) {
      const bytes = samples.damage(sound);
      const packet = readPacket(bytes, schema);
      // A sequence from the future would shut out the rest of the test.
      if (packet && packet.sequence !== i + 2) continue;
      rig.session.receive(bytes, rig.now);
      const heard = rig.heard();
      if (packet) continue;
      assert.deepEqual(heard, []);
      dropped++;
    }
    rig.run(17);
    for (const { pose, kind, fields } of scene.visible) {
      assert.ok(Number.isFinite(pose.position.x + pose.position.y + pose.facingRadians));
      assert.equal(Object.keys(fields).length, kind.fields.length);
    }
  }
  assert.equal(rig.session.state, "playing");
  assert.ok(dropped > 1000 && scene.entities.size > 10, `${dropped}, ${scene.entities.size}`);
});

test("a packet that cannot be read is not acknowledged, so the server sends its news again", () => {
  const rig = Rig.playing();
  const packet = syncPacket(rig.schema, [2, 1, rig.tick, [enter(5, 7, rest(0, 0), [0, "a\0"])]]);
  rig.session.receive(packet, rig.now);
  rig.run(200);
  assert.deepEqual([rig.heard(), rig.sent("ack")], [[], []]);
});

test("a change for another kind than the slot holds is ignored", () => {
  const rig = Rig.playing({ schema: SAMPLE_SCHEMA });
  rig.sync([enter(1, 7, rest(0, 0))]);
  rig.sync([[1, null, [0, 2.5]]]);
  assert.deepEqual([rig.heard(), rig.entity(7).fields.name], [["enter"], "bob"]);
});
