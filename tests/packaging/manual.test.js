// The docs are a manual of today's product, and agree with it.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CHECKOUT, read } from "./support/shell.js";

test("client-api.md lists each option once", () => {
  const [table] = read(CHECKOUT, "docs/client-api.md").match(/^\| C option .*?\n\n/ms);
  const rows = table.trim().split("\n");
  for (const column of [1, 2]) {
    const names = rows.flatMap((row) => row.split("|")[column].match(/`\w+`/g) ?? []);
    assert.deepEqual(names, [...new Set(names)]);
  }
});

test("game-api.md has the limit for an entity that the error gives", () => {
  const [, bytes] = read(CHECKOUT, "docs/game-api.md").match(/(\d+) bytes, so that an entity fits/);
  assert(read(CHECKOUT, "tests/protocol/schema_test.c").includes(`has room for ${bytes}"`));
});

test("no page tells of past runs", () => {
  const pages = readdirSync(join(CHECKOUT, "docs")).filter((name) => name.endsWith(".md"));
  const pastRuns = /\b(slow|quiet|busy|earlier|previous)\s+(days|runs)\b/i;
  assert.deepEqual(
    pages.filter((page) => pastRuns.test(read(CHECKOUT, "docs", page))),
    [],
  );
});

test("the changelog has this version, and both promises of compatibility", () => {
  const { version } = JSON.parse(read(CHECKOUT, "gateway/web/lib/package.json"));
  const changelog = read(CHECKOUT, "CHANGELOG.md");
  for (const part of [`## ${version}`, "**Programs.**", "**Stored data.**"]) {
    assert(changelog.includes(part), part);
  }
});

test("the npm package declares the compiler that packing it runs", () => {
  const { devDependencies, scripts } = JSON.parse(read(CHECKOUT, "gateway/web/lib/package.json"));
  const { typescript } = JSON.parse(read(CHECKOUT, "package.json")).devDependencies;
  assert.equal(devDependencies?.typescript, typescript);
  assert(scripts.prepack.includes(`typescript@${typescript}`));
});
