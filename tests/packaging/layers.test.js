// The structure that docs/architecture.md describes.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { CHECKOUT, read } from "./support/shell.js";

const FILES_PER_FOLDER_MAX = 30;

const within = (parent, ...folders) => folders.map((folder) => `${parent}/${folder}`);

// Each list runs from the top down. A folder that is not listed counts as part of its parent.
const SHARED = [
  ...within("protocol", "transport", "transport/enet", "security", "sync"),
  "protocol",
  "protocol/values",
  "support",
];
const SERVER = [
  ...within("server", "app", "api", "cluster", "matches", "requests", "sessions", "accounts"),
  ...within("server", "replication", "game"),
  ...within("server", "store/nats", "store/sqlite", "store", "world"),
  ...SHARED,
];
const CLIENTS = [
  "gateway",
  ...within("gateway", "net", "quic", "routing", "freshet", "classic", "browser", "site", "rules"),
  "native-client/program",
  "native-client",
  ...within("native-client", "session", "replica"),
  ...SHARED,
];
const WEB = within("gateway/web", "page", "lib", "lib/session", "lib/scene", "lib/wire");

function filesIn(folder) {
  return readdirSync(join(CHECKOUT, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)],
  );
}

const cFilesIn = (...folders) => folders.flatMap(filesIn).filter((path) => /\.[ch]$/.test(path));
const matches = (path, pattern) => [...read(CHECKOUT, path).matchAll(pattern)].map((m) => m[1]);
const includesOf = (path) => matches(path, /^#include "(.+)"/gm);
const importsOf = (path) =>
  matches(path, /^(?:import|export|\}).* from "(\..+)"/gm).map((to) => join(dirname(path), to));

/** The index of the innermost listed folder that holds the path, or -1. */
function layerOf(path, layers) {
  let folder = dirname(path);
  while (folder !== "." && !layers.includes(folder)) folder = dirname(folder);
  return layers.indexOf(folder);
}

function assertPointDown(files, usesOf, layers) {
  assert(files.length > 0);
  const wrong = files.flatMap((file) => {
    const layer = layerOf(file, layers);
    if (layer < 0) return [`${file} is in no layer`];
    return usesOf(file)
      .filter((used) => layerOf(used, layers) < layer)
      .map((used) => `${file} uses ${used}`);
  });
  assert.deepEqual(wrong, []);
}

const serverFiles = cFilesIn("server").filter((path) => !/^server\/(games|include)\//.test(path));

test("includes point down, in the server and in what it shares with clients", () => {
  assertPointDown([...serverFiles, ...cFilesIn("protocol", "support")], includesOf, SERVER);
});

test("includes point down, in the gateway and the native client", () => {
  assertPointDown(cFilesIn("gateway", "native-client"), includesOf, CLIENTS);
});

test("imports point down, in the page and the JavaScript library", () => {
  const files = filesIn("gateway/web").filter((path) => path.endsWith(".js"));
  assertPointDown(files, importsOf, WEB);
});

/** The folders of one circle in a map from each folder to those that it uses, or none. */
function findCircle(uses, path, cleared = new Set()) {
  for (const next of path.length > 0 ? (uses.get(path.at(-1)) ?? []) : uses.keys()) {
    if (path.includes(next)) return [...path.slice(path.indexOf(next)), next];
    const circle = cleared.has(next) ? [] : findCircle(uses, [...path, next], cleared);
    if (circle.length > 0) return circle;
    cleared.add(next);
  }
  return [];
}

// This needs no list, so it also sees the folders within a layer, and any new one.
for (const top of [
  "support",
  "protocol",
  "server",
  "gateway",
  "native-client",
  "testkit",
  "bench",
]) {
  test(`no folders of ${top}/ use each other in a circle`, () => {
    const uses = new Map();
    for (const file of filesIn(top).filter((path) => !path.includes("node_modules"))) {
      const used = file.endsWith(".js")
        ? importsOf(file)
        : /\.[ch]$/.test(file)
          ? includesOf(file)
          : [];
      const others = used.map(dirname).filter((folder) => folder !== dirname(file));
      uses.set(dirname(file), new Set([...(uses.get(dirname(file)) ?? []), ...others]));
    }
    assert.deepEqual(findCircle(uses, []), []);
  });
}

test("a game includes only its own files and the public header", () => {
  const foreign = cFilesIn("server/games").flatMap(includesOf);
  assert.deepEqual(
    foreign.filter((path) => path.includes("/")),
    [],
  );
});

test("no folder of the server holds too many files", () => {
  const counts = new Map();
  for (const folder of filesIn("server").map((path) => dirname(path))) {
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  assert.deepEqual(
    [...counts].filter(([, count]) => count > FILES_PER_FOLDER_MAX),
    [],
  );
});

test("the manual's walk through the code names only files that exist", () => {
  const paths = matches("docs/architecture.md", /`([\w-]+\/[\w/.-]*)`/g);
  const files = paths.filter((path) => !path.endsWith("/"));
  const exists = (path) => ["", "server"].some((top) => existsSync(join(CHECKOUT, top, path)));
  assert.deepEqual(
    files.filter((path) => !exists(path)),
    [],
  );
});

const filesMatching = (files, pattern) => files.filter((f) => pattern.test(read(CHECKOUT, f)));

test("one file calls the game", () => {
  const call = /game->(on_\w+|can_see)\(|commands\[.*\]\.run\(|(handler|callback)->run\(/;
  assert.deepEqual(filesMatching(serverFiles, call), ["server/game/calls.c"]);
});

test("the simulation and replication use no transport and no clock", () => {
  const files = cFilesIn("server/game", "server/world", "server/replication");
  assert.deepEqual(filesMatching(files, /protocol\/transport|\bclock_\w+\(|\bclocks_read\(/), []);
});
