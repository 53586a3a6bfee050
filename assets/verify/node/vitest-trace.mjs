import { createRequire } from "node:module";
import { beforeEach } from "vitest";

const require = createRequire(import.meta.url);
const { nameOf } = require("./job.cjs");
const { start, stop } = require("./trace.cjs");

const titlesOf = (task) => (task && !task.filepath ? [...titlesOf(task.suite), task.name] : []);

beforeEach(({ task }) => {
  const test = nameOf(task.file.filepath, titlesOf(task));
  start(test);
  return () => stop(test);
});
