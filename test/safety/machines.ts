import { spawnSync } from "node:child_process";
import { execa } from "execa";
import { CLI, environment } from "../support/cli.js";
import { eventsOf, scriptedModel } from "../support/shop.js";

/** Each is made inside a user namespace of the test's own, by taking away what the better mechanisms need. */
const without = (step: string) => ["unshare", "--map-root-user", "--mount", "sh", "-c", `${step} && exec "$@"`, "sh"];
const LINUX = {
  "Linux namespaces": [],
  Landlock: without("echo 0 > /proc/sys/user/max_net_namespaces"),
};
export const NO_SANDBOX = without("mount --bind /dev/null /usr/bin/perl");

export const hasNamespaces =
  Boolean(process.env.KEYHOLE_TEST_SANDBOX) || spawnSync("unshare", ["--map-root-user", "--net", "true"]).status === 0;

/** The mechanisms that can be tried here, each with the words that start a program on a machine where it is the best. */
export const MACHINES = Object.entries(hasNamespaces ? LINUX : process.platform === "darwin" ? { Seatbelt: [] } : {});

export function onMachine(prefix: string[]) {
  const start = (tree, args: string[], env = {}) => {
    const [program, ...words] = [...prefix, process.execPath, CLI, ...args, "--json"];
    return execa(program, words, {
      cwd: tree.root,
      input: "",
      reject: false,
      extendEnv: false,
      env: environment(tree, env),
    });
  };
  const keyhole = async (tree, args: string[], env = {}) => {
    const { stdout, stderr, exitCode } = await start(tree, args, env);
    return { ...JSON.parse(stdout || "{}"), exitCode, stderr };
  };
  /** `seen` is all that the model was sent. */
  const run = async (tree, lead: string, replies: string[], env = {}) => {
    const steps = ["--max-steps", String(replies.length + 1)];
    const report = await keyhole(
      tree,
      ["run", "Make the tests pass", "--lead", lead, ...steps, ...scriptedModel(replies)],
      env,
    );
    const prompts = eventsOf(tree, report.runId, "prompt");
    return { ...report, seen: prompts.flatMap(({ messages }) => messages.map(({ content }) => content)).join("\n") };
  };
  return { start, keyhole, run };
}
