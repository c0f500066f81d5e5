// Certificates from the openssl command, and short visits by the native client.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Program } from "./program.js";
import { until } from "./wait.js";

/** Self-signed, unless `more` names a CA. */
export function makePair(folder, name, { curve = "P-256", more = [] } = {}) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const newKey = [
    "-newkey",
    "ec",
    "-pkeyopt",
    `ec_paramgen_curve:${curve}`,
    "-nodes",
    "-days",
    "2",
  ];
  const args = ["req", "-x509", ...newKey, "-subj", `/CN=${name}`, "-out", cert, "-keyout", key];
  execFileSync("openssl", [...args, ...more], { stdio: "ignore" });
  return { cert, key };
}

export function issue(folder, name, authority, altName) {
  const signed = ["-CA", authority.cert, "-CAkey", authority.key];
  return makePair(folder, name, { more: [...signed, "-addext", `subjectAltName=${altName}`] });
}

/** A client that logs in and leaves. */
export function visit(t, address, flags = [], env = {}) {
  const client = new Program(t, "freshet-client", [address, "--headless", ...flags], { env });
  client.child.stdin.end();
  return client;
}

/** Those that the server has logged, once there are `count`. */
export function fingerprints(server, count) {
  return until("the fingerprint", () => {
    const found = server.stderr.match(/sha256:[0-9a-f]{64}/g);
    return found?.length >= count && found;
  });
}
