import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** Shut off from the settings and models of whoever runs the tests. Reading extra certificates would slow each start of Node. */
export function environment(tree, env = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(KEYHOLE_|FORCE_COLOR|VITEST|NODE_EXTRA_CA_CERTS)/.test(name),
  );
  const own = {
    KEYHOLE_SERVERS: "",
    KEYHOLE_CACHE: join(tree.root, ".keyhole", "cache"),
    XDG_CONFIG_HOME: join(tree.root, ".keyhole", "config"),
  };
  const { KEYHOLE_TEST_PROJECT_BIN: bin, PATH } = process.env;
  return { ...Object.fromEntries(inherited), ...own, ...(bin && { PATH: bin + delimiter + PATH }), ...env };
}

/** Starts the built command in a tree. */
export function start(tree, args: string[], { input = "", env = {}, cwd = tree.root } = {}) {
  return execa(process.execPath, [CLI, ...args], {
    cwd,
    input,
    reject: false,
    extendEnv: false,
    env: environment(tree, env),
  });
}

/** The tree, once the user has trusted its `keyhole.json`. */
export async function trusted(tree) {
  await start(tree, ["trust"]);
  return tree;
}

/** Runs a command with `--json`, and returns what it printed along with its exit code and standard error. */
export async function keyhole(tree, args: string[], options = {}) {
  const { stdout, stderr, exitCode } = await start(tree, [...args, "--json"], options);
  return { ...JSON.parse(stdout || "{}"), exitCode, stderr };
}
