// Nothing public may be missing from the references, and they may name nothing that is gone.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as library from "../../gateway/web/lib/index.js";
import { publicFunctions } from "./support/docs.js";
import { CHECKOUT, read } from "./support/shell.js";

const HEADERS = {
  "server/include/freshet/game.h": "game-api.md",
  "protocol/include/freshet/schema.h": "game-api.md",
  "protocol/include/freshet/value.h": "game-api.md",
  "native-client/include/freshet/client.h": "client-api.md",
  "testkit/include/freshet/test.h": "testing.md",
};

function assertNamed(names, page) {
  const code = read(CHECKOUT, "docs", page).match(/```.*?```|`[^`]+`/gs);
  const words = new Set(code.join(" ").match(/\w+/g));
  const missing = names.filter((name) => !words.has(name));
  assert.deepEqual(missing, [], `docs/${page} lacks ${missing}`);
}

/** The members of every struct, and the constants of every enum. */
function members(header) {
  const bodies = header.replace(/\/\*.*?\*\//gs, "").match(/(?<=^typedef \w+ \w+ \{).*?(?=^\})/gms);
  const text = bodies.join(";").replace(/\(\*(\w+)\)\([^)]*\)/g, "$1");
  return text.match(/\w+(?=\s*[,;])/g).filter((name) => !/^\d/.test(name));
}

for (const [path, page] of Object.entries(HEADERS)) {
  test(`${page} covers ${path}`, () => {
    const header = read(CHECKOUT, path);
    assertNamed([...publicFunctions(header), ...members(header)], page);
  });
}

test("client-api.md covers the JavaScript library", () => {
  const methods = Object.getOwnPropertyNames(library.Client.prototype).slice(1);
  const events = read(CHECKOUT, "gateway/web/lib/scene/events.js").match(
    /(?<=@property \{.*\} )\w+/g,
  );
  assertNamed([...Object.keys(library), ...methods, ...events], "client-api.md");
});

test("the references name no function that is gone", () => {
  const known = Object.keys(HEADERS).flatMap((path) => publicFunctions(read(CHECKOUT, path)));
  for (const page of [
    "game-api.md",
    "client-api.md",
    "testing.md",
    "tutorial.md",
    "jump.md",
    "summit.md",
  ]) {
    for (const name of read(CHECKOUT, "docs", page).match(/\bfreshet_[a-z_]*[a-z]\b/g)) {
      assert(known.includes(name), `docs/${page} names ${name}`);
    }
  }
});
