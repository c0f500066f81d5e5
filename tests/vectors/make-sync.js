// Writes sync.json: sync packets, sound and damaged, and what each says or null if it must be
// dropped. The C decoder and the JavaScript one are both tested against it.
//
//     node tests/vectors/make-sync.js > tests/vectors/sync.json
//     node tests/vectors/make-sync.js space > tests/vectors/sync-space.json

import { readPacket } from "../../gateway/web/lib/wire/packets.js";
import { readSchema } from "../../gateway/web/lib/wire/schema.js";
import { syncPacket } from "../js/packets.js";
import { SAMPLE_SCHEMA, Samples, SPACE_SCHEMA, spellSync } from "../js/samples.js";

const GAME = process.argv[2] === "space" ? SPACE_SCHEMA : SAMPLE_SCHEMA;
const SOUND_PACKETS = 60;
const DAMAGED_COPIES = 4;

const schema = readSchema(GAME);
const samples = new Samples(1, GAME);
const rows = [];
const add = (bytes, items) => rows.push([Buffer.from(bytes).toString("base64"), items]);
const addAsRead = (bytes) => add(bytes, spellSync(readPacket(bytes, schema)));

for (let i = 0; i < SOUND_PACKETS; i++) {
  const items = samples.sync();
  const bytes = syncPacket(GAME, items);
  add(bytes, items);
  for (let copy = 0; copy < DAMAGED_COPIES; copy++) addAsRead(samples.damage(bytes));
}

// Envelopes that no server of today writes: wide and signed integers, and further items.
const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
add(hex("dc0005 d010 d10102 cf0000000000000003 d200000004 c600000000"), [258, 3, 4, []]);
add(hex("9d 10 010203 c400 c3 ff a16b ca00000000 81a161c2 d40100 c70105ff c0"), [1, 2, 3, []]);
add(hex("95 10 d0ff 0203 c400"), null);
add(hex("96 10 010203 c400 ddffffffff"), null);
add(hex(`96 10 010203 c400 ${"91".repeat(15)} 00`), [1, 2, 3, []]);
add(hex(`96 10 010203 c400 ${"91".repeat(16)} 00`), null);

const lines = rows.map((row) => JSON.stringify(row)).join(",\n");
console.log(`{"schema":${JSON.stringify(GAME)},\n"packets":[\n${lines}\n]}`);
