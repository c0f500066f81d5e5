// Freshet as its users get it. Everything is unoptimised, which compiles three times as fast.
// The large builds are nice, because other tests run beside them.

import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { CHECKOUT, run, scratch, shell } from "./shell.js";

/** A git repository of the files as they are now, committed or not. */
export async function snapshot(t) {
  const repository = scratch(t);
  const listing = await shell("git ls-files -z --cached --others --exclude-standard", {
    cwd: CHECKOUT,
  });
  for (const file of listing.split("\0")) {
    const from = join(CHECKOUT, file);
    if (file && existsSync(from)) cpSync(from, join(repository, file), { verbatimSymlinks: true });
  }
  await shell(
    `git init --quiet --initial-branch main && git add --all
     git -c user.name=test -c user.email=test@localhost commit --quiet --message snapshot`,
    { cwd: repository, env: { GIT_CONFIG_GLOBAL: "/dev/null" } },
  );
  return repository;
}

/**
 * Builds the .deb from a clone, deletes the clone with its build tree, and unpacks the package
 * somewhere else than the prefix that it was made for.
 */
export async function unpackedPackage(t, repository) {
  const folder = scratch(t);
  const source = join(folder, "source");
  await run("git", ["clone", "--quiet", repository, source]);
  await shell(
    `cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX=/usr \\
       -DFRESHET_NODE_MODULES="$MODULES"
     nice cmake --build build --target package
     mv build/freshet_*.deb ../freshet.deb`,
    { cwd: source, env: { MODULES: join(CHECKOUT, "node_modules") } },
  );
  rmSync(source, { recursive: true });
  await run("dpkg-deb", ["--extract", "freshet.deb", "root"], { cwd: folder });

  const prefix = join(folder, "root/usr");
  const lib = dirname((await run("find", [prefix, "-name", "libfreshet-server.so"])).trim());
  return {
    source,
    deb: join(folder, "freshet.deb"),
    prefix,
    lib,
    programs: readdirSync(join(prefix, "bin")),
    bin: (name) => join(prefix, "bin", name),
    env: { PKG_CONFIG_PATH: join(lib, "pkgconfig"), LD_LIBRARY_PATH: lib },
  };
}
