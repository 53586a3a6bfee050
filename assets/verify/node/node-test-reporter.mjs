import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { emit, nameOf, pathOf } from "./job.cjs";

/** A file that fails to load says why only on its standard error, of which this much is kept. */
const KEPT_STDERR = 20_000;

export default async function* report(events) {
  const titles = [];
  const stderr = new Map();
  for await (const { type, data } of events) {
    if (!data?.file) continue;
    const file = nameOf(data.file);
    if (type === "test:stderr") stderr.set(file, `${stderr.get(file) ?? ""}${data.message}`.slice(-KEPT_STDERR));
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;

    const isFile = data.nesting === 0 && pathOf(data.name) === pathOf(data.file);
    const test = isFile ? file : nameOf(data.file, [...titles.slice(0, data.nesting), data.name]);
    const { error, type: kind } = data.details;
    if (data.skip !== undefined || data.todo !== undefined) emit("skipped", test);
    else if (type === "test:pass")
      emit(kind === "suite" || (isFile && !isScript(data.file)) ? "skipped" : "passed", test);
    else if (isFile && stderr.has(file)) emit("failed", test, { stack: stderr.get(file) });
    else if (error && error.failureType !== "subtestsFailed") emit("failed", test, describe(error, data));
  }
  yield "";
}

/** Node passes any file that exits cleanly. That is a test only if the file is a plain script of assertions. */
function isScript(file) {
  const source = readFileSync(pathOf(file), "utf8");
  return source.includes("assert") && !source.includes("node:test");
}

function describe(error, { file, line }) {
  const cause = error.cause ?? error;
  const message =
    cause.message === undefined
      ? typeof cause === "string"
        ? cause
        : inspect(cause)
      : `${cause.name}: ${cause.message}`;
  const stack = String(cause.stack ?? "");
  // A timeout, or a throw from a callback, has no frame in the test itself.
  const isPlaced = stack.includes(pathOf(file)) || stack.includes(encodeURI(pathOf(file)));
  return { message: message + valuesOf(cause), stack: isPlaced ? stack : `${stack}\n    at ${file}:${line ?? 1}:1` };
}

/** An assertion with a message of its own leaves out the values. */
function valuesOf({ generatedMessage, actual, expected }) {
  return generatedMessage === false ? `\nactual: ${inspect(actual)}\nexpected: ${inspect(expected)}` : "";
}
