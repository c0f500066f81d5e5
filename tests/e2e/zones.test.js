// Zones on real nats-servers. FRESHET_LONG=1 makes a thousand transfers while zones are killed.

import { describe } from "node:test";
import { testFailures } from "./zones/failures.js";
import { testFeatures } from "./zones/features.js";
import { testRaces } from "./zones/races.js";

// Together, because the failures mostly wait: for leases to end, and for NATS to elect.
describe("a cluster", { concurrency: 4 }, () => {
  testFailures();
  testRaces();
  testFeatures();
});
