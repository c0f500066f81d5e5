import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { defer } from "./cleanup.js";

export async function temporaryFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "freshet-"));
  defer(t, () => rm(folder, { recursive: true }));
  return folder;
}

/** A pair for loopback, self-signed unless there is an `issuer`. `pem` is the certificate. */
export async function makeCertificate(t, name, issuer) {
  const folder = await temporaryFolder(t);
  const [cert, key] = [join(folder, "fullchain.pem"), join(folder, "privkey.pem")];
  await promisify(execFile)("openssl", [
    ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" "),
    ...["-subj", `/CN=${name}`, "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1,IP:::1"],
    ...(issuer ? ["-CA", issuer.cert, "-CAkey", issuer.key] : []),
    ...["-out", cert, "-keyout", key],
  ]);
  return { folder, cert, key, pem: await readFile(cert, "utf8") };
}
