import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Outside the checkout, whose ignore files and git hooks must not touch what is measured. */
const CACHE = resolve(process.env.KEYHOLE_BENCH_CACHE ?? join(homedir(), ".cache", "keyhole-bench"));
const SCRATCH = realpathSync(mkdtempSync(join(tmpdir(), "keyhole-bench-")));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** Runs a program to its end, and returns its standard output. */
export function run(program, args, options = {}) {
  const stdio = ["ignore", "pipe", "inherit"];
  return execFileSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 30, stdio, ...options });
}

/** A folder of the cache, which `fill` makes the first time. One that was left half made is made again. */
export function cached(name, fill) {
  const folder = join(CACHE, name.replace(/[^\w.@-]+/g, "-"));
  if (existsSync(folder)) return folder;
  console.error(`Preparing ${name}`);
  const partial = `${folder}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  fill(partial);
  renameSync(partial, folder);
  return folder;
}

/** A folder that is removed when this process ends. */
export const scratchFolder = () => mkdtempSync(join(SCRATCH, "folder-"));

/** The folder of an npm package, with its dependencies beside it. No install script runs. */
export function npmPackage(name, version) {
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund"];
  const prefix = cached(`npm ${name}@${version}`, (folder) =>
    run("npm", ["install", "--prefix", folder, ...flags, `${name}@${version}`]),
  );
  return join(prefix, "node_modules", name);
}

const pip = (...args) => run("python3", ["-m", "pip", "--quiet", "--disable-pip-version-check", ...args]);

/** A folder for `PYTHONPATH` that holds these packages, each given as `name==version`, and nothing else. */
export function pythonPackages(...requirements) {
  return cached(`pypi ${requirements.join(" ")}`, (folder) =>
    pip("install", "--no-deps", "--no-compile", "--target", folder, ...requirements),
  );
}

/** The unpacked source release of a Python package. */
export function pythonSource(name, version) {
  return cached(`sdist ${name}@${version}`, (folder) => {
    const downloads = scratchFolder();
    pip("download", "--no-deps", "--no-binary", name, "--dest", downloads, `${name}==${version}`);
    run("tar", ["-xzf", join(downloads, readdirSync(downloads)[0]), "-C", folder, "--strip-components=1"]);
  });
}

/** Runs `go` with modules from the proxy alone, never from their repositories. */
export function go(args, cwd) {
  return run("go", args, { cwd, env: { ...process.env, GOVCS: "*:off", GOWORK: "off" } });
}
