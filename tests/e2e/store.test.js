// Saves when the disk, NATS or the operator does something unexpected.

import { describe } from "node:test";
import { testFolders } from "./store/folders.js";
import { testLimits } from "./store/limits.js";
import { testNats } from "./store/nats.js";
import { testReleases } from "./store/releases.js";
import { testRequests } from "./store/requests.js";
import { testZones } from "./store/zones.js";

// Together, because most of them wait: for a lease, a retry or an election.
describe("the store", { concurrency: 6 }, () => {
  testNats();
  testZones();
  testRequests();
  testReleases();
  testFolders();
  testLimits();
});
