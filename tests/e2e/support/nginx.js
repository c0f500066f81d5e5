import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { makeCertificate } from "./files.js";
import { findProgram, freePorts, Program } from "./program.js";
import { until } from "./wait.js";
import { HAS_IPV6 } from "./web.js";

const SITE = new URL("../../../packaging/nginx/freshet.conf", import.meta.url);
const TEMPORARY_KINDS = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];

/** The shipped site, with nothing changed but where it listens and where its files are. */
export async function startNginx(t, gateway) {
  const { folder, pem } = await makeCertificate(t, "nginx");
  const [plain, secure] = await freePorts(2);
  const ports = { 80: plain, 443: secure };
  const site = (await readFile(SITE, "utf8"))
    .replace("127.0.0.1:48888", gateway.address)
    .replace(/listen (\d+)/g, (_, port) => `listen 127.0.0.1:${ports[port]}`)
    .replace(/\[::\]:(\d+)/g, (_, port) => `${HAS_IPV6 ? "[::1]" : "127.0.0.2"}:${ports[port]}`)
    .replaceAll("/etc/letsencrypt/live/game.example.com", folder);
  const temporary = TEMPORARY_KINDS.map((kind) => `${kind}_temp_path ${kind};`).join("\n");
  await writeFile(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http { access_log off; ${temporary}\n${site} }`,
  );

  const nginx = new Program(t, findProgram("nginx"), [
    "-p",
    folder,
    "-c",
    "nginx.conf",
    "-e",
    "stderr",
  ]);
  await until("nginx to listen", () => {
    assert.equal(nginx.status, undefined, nginx.stderr);
    return existsSync(join(folder, "nginx.pid"));
  });
  return { address: `127.0.0.1:${secure}`, ca: pem, plain: { address: `127.0.0.1:${plain}` } };
}
