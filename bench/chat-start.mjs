// How long the chat takes to show its prompt, in a pseudo-terminal.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { spawn } from "@lydell/node-pty";
import { printHardware, verdict } from "./support/report.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const RUNS = 15;
const TARGET_MS = 400;

const config = mkdtempSync(join(tmpdir(), "keyhole-chat-start-"));
const env = { ...process.env, XDG_CONFIG_HOME: config, TERM: "xterm-256color" };

function timeToPrompt() {
  const started = performance.now();
  // No message is sent, so the model is never opened.
  const chat = spawn(process.execPath, [CLI, "--model", "ollama/any"], { cwd: process.argv[2] ?? config, env });
  let ms;
  chat.onData((data) => {
    if (ms !== undefined || !data.includes("›")) return;
    ms = performance.now() - started;
    chat.kill("SIGKILL");
  });
  return new Promise((resolve, reject) =>
    chat.onExit(() => (ms === undefined ? reject(new Error("The chat ended without a prompt.")) : resolve(ms))),
  );
}

const times = [];
while (times.length < RUNS) times.push(Math.round(await timeToPrompt()));
rmSync(config, { recursive: true });
times.sort((a, b) => a - b);
const median = times[(RUNS - 1) / 2];
console.log(
  verdict(`Prompt after ${median} ms, the median of ${RUNS} (${times[0]} to ${times.at(-1)})`, median <= TARGET_MS),
);
printHardware();
