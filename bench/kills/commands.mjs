import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const POLL_MS = 500;
const HUNG_MS = 300_000;

function start({ home, root }, args) {
  const cache = join(dirname(home), "compiled");
  return spawn(process.execPath, [CLI, ...args, ...(args.includes("--events") ? [] : ["--json"])], {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, KEYHOLE_SERVERS: "", NODE_COMPILE_CACHE: cache },
    stdio: ["ignore", "pipe", "pipe"],
  });
}

/**
 * Runs a command to its end, or kills it: after `atMs`, at the `atWrite`th change that is seen among the sources, or
 * `delayMs` after its `atEvent`th event.
 */
export async function launch(place, args, { atMs, atWrite, atEvent, delayMs, onEvent } = {}) {
  const started = performance.now();
  const child = start(place, args);
  const kill = () => child.kill("SIGKILL");
  const timers = [setTimeout(() => child.kill("SIGABRT"), HUNG_MS), atMs && setTimeout(kill, atMs)];
  let writes = 0;
  const watcher = watch(join(place.root, "src"), () => ++writes === atWrite && kill());
  const lines = [];
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (lines.push(line) === atEvent) timers.push(setTimeout(kill, delayMs));
    onEvent?.(lines.length);
  });
  const [stderr, [, signal]] = await Promise.all([text(child.stderr), once(child, "close")]);
  timers.forEach(clearTimeout);
  watcher.close();

  const wasKilled = signal === "SIGKILL";
  assert.ok(wasKilled || (!signal && lines.length > 0), `${args[0]} hung or crashed: ${stderr}`);
  const { report, ...answer } = wasKilled ? {} : JSON.parse(lines.at(-1));
  return { wasKilled, answer: report ?? answer, stderr, writes, events: lines.length, ms: performance.now() - started };
}

/** `keyhole view`, with a page that keeps asking while it is `watching`. */
export async function openViewer(place) {
  const child = start(place, ["view"]);
  const ended = once(child, "exit");
  const { url } = JSON.parse((await once(child.stdout, "data"))[0]);
  const ask = async (question) => {
    const response = await fetch(`${url}api/${question}`, { headers: { connection: "close" } });
    assert.ok(response.ok, `The viewer's answer to ${question}: ${response.ok || (await response.text())}`);
    return response.json();
  };
  return {
    ask,
    async watching(work) {
      const answers = [];
      const timer = setInterval(() => answers.push(ask("state").catch((error) => error)), POLL_MS);
      const result = await work().finally(() => clearInterval(timer));
      assert.ifError((await Promise.all(answers)).find((answer) => answer instanceof Error));
      return result;
    },
    async close(signal = "SIGINT") {
      child.kill(signal);
      await ended;
    },
  };
}
