// Freshet from outside the checkout. The checks share one package, since building it is slow.

import { test } from "node:test";
import { checkFetchContent } from "./checks/fetch-content.js";
import { checkGames } from "./checks/games.js";
import { checkJump } from "./checks/jump.js";
import { checkLibraries } from "./checks/libraries.js";
import { checkNpm } from "./checks/npm.js";
import { checkPackage } from "./checks/package.js";
import { checkTutorial } from "./checks/tutorial.js";
import { snapshot, unpackedPackage } from "./support/release.js";

test("as its users get it", async (t) => {
  const repository = await snapshot(t);
  const release = await unpackedPackage(t, repository);
  await checkPackage(t, release);
  await checkLibraries(t, release);
  await checkGames(t, release);
  await checkTutorial(t, release);
  await checkJump(t, release);
  await checkFetchContent(t, release, repository);
  await checkNpm(t, release, repository);
});
