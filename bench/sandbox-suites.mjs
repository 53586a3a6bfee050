// Whether suites give the same results confined as not. Usage: node bench/sandbox-suites.mjs TREE...

import { spawnSync } from "node:child_process";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { printHardware, printTable } from "./support/report.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
/** Inside a user namespace that may make no network namespace, Keyhole falls back on Landlock. */
const LANDLOCK = [
  "unshare",
  "--map-root-user",
  "sh",
  "-c",
  'echo 0 > /proc/sys/user/max_net_namespaces && exec "$@"',
  "sh",
];

function verify(tree, prefix, ...flags) {
  const [program, ...words] = [...prefix, process.execPath, CLI, "verify", "--json", ...flags];
  const report = JSON.parse(spawnSync(program, words, { cwd: tree, encoding: "utf8", maxBuffer: 2 ** 28 }).stdout);
  const { error, status, passed, failures = [], problem = "" } = report;
  const failed = failures.map(({ test }) => test).sort();
  const summary = error ?? `${passed} passed, ${failed.length} failed ${problem}`.trim();
  return { command: report.command, summary, failed, outcome: JSON.stringify([error, status, passed, failed]) };
}

const rows = process.argv.slice(2).map((tree) => {
  // First, since it downloads what the others cannot.
  const free = verify(tree, [], "--no-sandbox");
  const confined = [[], ...(process.platform === "linux" ? [LANDLOCK] : [])].map((prefix) => {
    const { outcome, summary, failed } = verify(tree, prefix);
    const more = failed.filter((test) => !free.failed.includes(test));
    return outcome === free.outcome ? "same" : `**${summary}** ${more.join(", ")}`;
  });
  return [basename(resolve(tree)), `\`${free.command}\``, free.summary, ...confined];
});
printHardware();
printTable(["Project", "Command", "Not confined", "Confined", "Under Landlock"], rows);
