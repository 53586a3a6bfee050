import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);
const { nameOf } = require("./job.cjs");
const { start, stop } = require("./trace.cjs");

// Keyhole is installed outside the project, so "vitest" has to be resolved from the running copy, and not from here.
const manifest = createRequire(process.env.KEYHOLE_VITEST).resolve("vitest/package.json");
const { beforeEach } = await import(/* @vite-ignore */ new URL("dist/index.js", pathToFileURL(manifest)).href);

const titlesOf = (task) => (task && !task.filepath ? [...titlesOf(task.suite), task.name] : []);

beforeEach(({ task }) => {
  const test = nameOf(task.file.filepath, titlesOf(task));
  start(test);
  return () => stop(test);
});
