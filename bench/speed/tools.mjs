import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { npmPackage, run, scratchFolder } from "../support/cache.mjs";

const pathTo = (file) => fileURLToPath(new URL(file, import.meta.url));
const PYTHON = run("python3", ["-c", "import sys; print(sys.executable)"]).trim();

export function keyhole() {
  const command = (...args) => [process.execPath, pathTo("../../dist/cli.js"), "--json", "--repo", ".", ...args];
  return {
    name: "Keyhole",
    env: { KEYHOLE_SERVERS: "" },
    index: command("index"),
    refresh: command("index"),
    search: (task) => command("search", task),
    sawOneChange: (output) => JSON.parse(output).parsed === 1,
    database: [".keyhole", "index.db"],
  };
}

/** Its own launcher is run, not npm's wrapper around that, which would add a second start of Node to its times. */
export function codegraph() {
  const version = "1.6.1";
  const launcher = `${npmPackage("@colbymchenry/codegraph", version)}-${process.platform}-${process.arch}/bin/codegraph`;
  return {
    name: `codegraph ${version}`,
    env: {
      DO_NOT_TRACK: "1",
      CODEGRAPH_TELEMETRY: "0",
      CODEGRAPH_NO_UPDATE_CHECK: "1",
      CODEGRAPH_NO_DAEMON: "1",
      CODEGRAPH_NO_WATCHDOG: "1",
    },
    index: [launcher, "init", "--yes"],
    refresh: [launcher, "sync"],
    search: (task) => [launcher, "context", task],
    sawOneChange: (output) => output.includes("Modified: 1"),
    database: [".codegraph", "codegraph.db"],
  };
}

/**
 * Runs one of a tool's commands in a tree, with an empty home folder and none of the user's settings.
 * `cpu` is user plus system seconds of the process and its children. `peak` is the resident bytes of the largest.
 */
export function measure(tool, command, tree) {
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), GIT_CEILING_DIRECTORIES: join(tree, ".."), ...tool.env };
  return JSON.parse(run(PYTHON, [pathTo("measure.py"), ...command], { cwd: tree, env }));
}

/** With its write-ahead log. */
export function databaseSize({ database: [folder, name] }, tree) {
  const files = readdirSync(join(tree, folder)).filter((file) => file.startsWith(name));
  return files.reduce((sum, file) => sum + statSync(join(tree, folder, file)).size, 0);
}
