import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { serve, serveGateway } from "../support/play.js";
import { CHECKOUT, read, run, scratch, shell } from "../support/shell.js";

const words = (text) => text.replace(/\s+/g, " ").trim();

/** The links whose file or heading is missing. */
function deadLinks(page) {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const prose = read(page).replace(/```.*?```|`[^`]*`/gs, "");
  return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)]
    .filter(([, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
    })
    .map(([link]) => `${page}: ${link}`);
}

export async function checkPackage(t, release) {
  await t.test("the package depends on what it links and on what it loads", async () => {
    const depends = await run("dpkg-deb", ["--field", release.deb, "Depends"]);
    // Their names differ between Debian's releases.
    const linked = [
      "libc6",
      "libenet7",
      "libmsgpack-?c2",
      "libwebsockets\\d+\\w*",
      "libsdl2-2.0-0",
    ];
    for (const name of [...linked, "libwebsockets-evlib-uv", "fonts-dejavu-core"]) {
      assert.match(depends, new RegExp(`(^| )${name}[\\s,]`));
    }
  });

  await t.test("no text file or link names the tree that it was built from", async () => {
    const env = { PREFIX: release.prefix, SOURCE: release.source };
    assert.equal(await shell('grep -rIlF "$SOURCE" "$PREFIX" || [ $? = 1 ]', { env }), "");
    assert.equal(await run("find", [release.prefix, "-xtype", "l"]), "");
  });

  await t.test("the installed pages have the changelog, and no dead link", () => {
    const folder = join(release.prefix, "share/doc/freshet");
    const pages = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".md"));
    assert(pages.includes("CHANGELOG.md"));
    assert.deepEqual(
      pages.flatMap((page) => deadLinks(join(folder, page))),
      [],
    );
  });

  await t.test("each man page says all that --help does", async () => {
    for (const program of release.programs) {
      const file = join(release.prefix, "share/man/man1", `${program}.1`);
      assert.equal(await shell('groff -man -ww -z "$FILE" 2>&1', { env: { FILE: file } }), "");
      const page = words(await run("groff", ["-man", "-Tascii", "-P-cbou", "-rLL=999n", file]));
      let help = await run(release.bin(program), ["--help"]);
      for (const [, command] of help.matchAll(/^ {2}(\w+) {2}/gm)) {
        help += await run(release.bin(program), [command, "--help"]);
      }
      for (const line of help.replace(/^(Usage|Options|Commands):/gm, "").split("\n")) {
        assert(page.includes(words(line)), `${program}.1 lacks: ${line}`);
      }
    }
  });

  await t.test("systemd accepts the units, and finds them confined", async (t) => {
    if (!(await shell("command -v systemd-analyze || true"))) return t.skip("no systemd-analyze");
    const folder = scratch(t);
    for (const name of ["freshet-server.service", "freshet-gateway.service"]) {
      // systemd would look for the program in /usr/bin.
      const unit = read(release.prefix, "lib/systemd/system", name);
      const env = { UNIT: join(folder, name) };
      writeFileSync(env.UNIT, unit.replace("ExecStart=", `$&${release.prefix}/bin/`));
      const complaints = await shell('systemd-analyze verify --man=no "$UNIT" 2>&1', { env });
      assert.doesNotMatch(complaints, /freshet/);
      await shell('systemd-analyze security --offline=yes --threshold=15 "$UNIT"', { env });
    }
  });

  await t.test("the gateway serves each page with the source tree gone", async (t) => {
    const server = await serve(t, release.bin("freshet-arena"));
    const get = async (path, ...flags) => {
      const gateway = await serveGateway(t, release.bin("freshet-gateway"), server, ...flags);
      return (await fetch(`http://${gateway.address}/${path}`)).text();
    };
    const arena = ["--web", join(release.prefix, "share/freshet/arena")];
    assert.equal(await get(""), read(CHECKOUT, "gateway/web/index.html"));
    assert.equal(await get("", ...arena), read(CHECKOUT, "server/games/arena/web/index.html"));
    assert.match(await get("lib/index.js", ...arena), /export \{ Client \}/);
    const summit = ["--web", join(release.prefix, "share/freshet/summit")];
    assert.match(await get("summit/three.js", ...summit), /THREE\.WebGLRenderer/);
  });
}
