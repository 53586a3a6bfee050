import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** Starts the built command in a tree, shut off from the settings of whoever runs the tests. */
export function start(tree, args: string[], { input = "", env = {} } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(KEYHOLE_|FORCE_COLOR|VITEST)/.test(name));
  return execa("node", [CLI, ...args], {
    cwd: tree.root,
    input,
    reject: false,
    extendEnv: false,
    env: {
      ...Object.fromEntries(inherited),
      KEYHOLE_SERVERS: "",
      XDG_CONFIG_HOME: join(tree.root, ".keyhole", "config"),
      ...env,
    },
  });
}

/** Runs a command with `--json`, and returns what it printed along with its exit code and standard error. */
export async function keyhole(tree, args: string[], options = {}) {
  const { stdout, stderr, exitCode } = await start(tree, [...args, "--json"], options);
  return { ...JSON.parse(stdout || "{}"), exitCode, stderr };
}
