import { spawn } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { KEPT_BYTES } from "../../src/workspace/output-log.js";
import { quote, quoteForCmd, runCommand } from "../../src/workspace/process.js";
import { isAlive } from "../support/process.js";
import { makeTree } from "../support/tree.js";

const PATIENTLY = { timeout: 30_000 };
/** Records its process id, ignores SIGTERM and never ends. */
const STUBBORN = `sh -c 'trap "" TERM; echo $$ > pid.tmp; mv pid.tmp pid; while :; do sleep 1; done'`;

function run(tree, command: string, options = {}) {
  return runCommand(command, { cwd: tree.root, timeoutSeconds: 60, logFile: join(tree.root, "logs/log"), ...options });
}

const started = (tree) => vi.waitFor(() => Number(tree.read("pid")), PATIENTLY);
const ended = (pid: number) => expect.poll(() => isAlive(pid), PATIENTLY).toBe(false);

test("a command gives its exit code and its output in order, and the log keeps every command", async () => {
  const tree = makeTree();
  expect(await run(tree, "echo a; echo b >&2; echo c; exit 3")).toMatchObject({
    exitCode: 3,
    timedOut: false,
    output: "a\nb\nc\n",
  });
  await run(tree, "echo d");
  expect(tree.read("logs/log")).toBe("$ echo a; echo b >&2; echo c; exit 3\na\nb\nc\n$ echo d\nd\n");
});

test("a command has no terminal, closed input and CI=true", async () => {
  const { output } = await run(makeTree(), 'cat; [ -t 0 ] || [ -t 1 ] || (: < /dev/tty) 2>/dev/null || echo "CI=$CI"');
  expect(output).toBe("CI=true\n");
});

test("API keys reach no child", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["KEYHOLE_API_KEY", "HF_TOKEN", "OPENAI_API_KEY"]) vi.stubEnv(name, "made-up-key");
  const { output } = await run(makeTree(), 'echo "[$KEYHOLE_API_KEY$HF_TOKEN$OPENAI_API_KEY] $OTHER"', {
    env: { OTHER: "kept" },
  });
  expect(output).toBe("[] kept\n");
});

test("a key reaches no child under another name, and no log when it is printed in pieces", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("KEYHOLE_API_KEY", "made-up-key");
  vi.stubEnv("HEADER", "Bearer made-up-key");
  const tree = makeTree({ one: "a made-", two: "up-key b" });
  const { output } = await run(tree, 'printf "[$HEADER]"; cat one; sleep 0.1; cat two');
  expect(output).toBe("[]a [secret:KEYHOLE_API_KEY] b");
  expect(tree.read("logs/log")).toContain(output);
});

test.each([
  ["C:\\src\\a.py", "C:\\src\\a.py"],
  ["a b&c", '"a b&c"'],
  ['say "hi"', '"say ""hi"""'],
  ["C:\\a b\\", '"C:\\a b\\\\"'],
  ["%PATH%", '^%"PATH"^%'],
])("cmd.exe is given %s as %s", (text, quoted) => {
  expect(quoteForCmd(text)).toBe(quoted);
});

test("the deadline ends a command that ignores SIGTERM", async () => {
  const tree = makeTree();
  expect(await run(tree, STUBBORN, { timeoutSeconds: 1 })).toMatchObject({ timedOut: true, exitCode: undefined });
  await ended(await started(tree));
});

test("a deadline too long for a timer does not fire at once", async () => {
  expect(await run(makeTree(), "sleep 0.1", { timeoutSeconds: 1e9 })).toMatchObject({ timedOut: false, exitCode: 0 });
});

test("children left behind by a successful command are ended", async () => {
  const tree = makeTree();
  expect(await run(tree, `${STUBBORN} & until [ -f pid ]; do sleep 0.05; done`)).toMatchObject({ exitCode: 0 });
  await ended(await started(tree));
});

test("an abort ends the command and throws its reason", async () => {
  const tree = makeTree();
  const control = new AbortController();
  const reason = new Error("stop");
  const running = run(tree, STUBBORN, { signal: control.signal });
  const pid = await started(tree);
  control.abort(reason);
  await expect(running).rejects.toBe(reason);
  await ended(pid);
  await expect(run(tree, "touch ran", { signal: control.signal })).rejects.toBe(reason);
  expect(existsSync(join(tree.root, "ran"))).toBe(false);
});

test("a command ends when Keyhole is killed with SIGKILL", async () => {
  const built = new URL("../../dist/workspace/process.js", import.meta.url);
  const tree = makeTree({
    "host.mjs": `import { runCommand } from "${built}";
      await runCommand(process.argv[2], { cwd: ".", timeoutSeconds: 60, logFile: "log" });`,
  });
  const host = spawn(process.execPath, ["host.mjs", STUBBORN], { cwd: tree.root, stdio: "ignore" });
  const pid = await started(tree);
  expect(isAlive(pid)).toBe(true);
  host.kill("SIGKILL");
  await ended(pid);
});

test("endless output keeps its two ends, in memory and on disk", async () => {
  const tree = makeTree();
  const { output } = await run(tree, `echo first; yes | head -c ${6 * KEPT_BYTES}; echo last`);
  expect([output.slice(0, 6), output.slice(-5)]).toEqual(["first\n", "last\n"]);
  expect(output.includes("bytes left out]")).toBe(true);
  expect(output.length).toBeLessThan(2.1 * KEPT_BYTES);
  expect(statSync(join(tree.root, "logs/log")).size).toBeLessThan(2.1 * KEPT_BYTES);
});

test("a folder that is missing gets a clear error", async () => {
  await expect(run(makeTree(), "true", { cwd: "/no/such/folder" })).rejects.toThrow(/Could not start a command in/);
});

test("quoted text reaches a command unchanged", async () => {
  const characters = fc.constantFrom(..."a '\"\\$`;&|*?~#()<>\n\té-");
  const texts = fc.sample(fc.string({ unit: characters }), { seed: 1, numRuns: 200 });
  const { output } = await run(makeTree(), `printf '%s\\0' ${texts.map(quote).join(" ")}`);
  expect(output.split("\0").slice(0, -1)).toEqual(texts);
});
