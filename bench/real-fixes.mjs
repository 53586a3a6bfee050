// Finds real one-function fixes between neighbouring releases, by the rule in ladder/README.md, and prints them as tasks.
//
//   node bench/real-fixes.mjs pypi cachetools 5.5.2 5.5.1 5.5.0      (releases from the newest to the oldest)

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { withSyntaxTree } from "../dist/graph/facts/syntax.js";
import { entryFor } from "../dist/graph/languages/table.js";
import { languageOf, parseSymbols } from "../dist/graph/parse.js";
import { isTestFile } from "../dist/graph/test-paths.js";
import { withCopy } from "../dist/lab/tasks/lay-out.js";
import { fetchSource } from "../dist/lab/tasks/sources.js";
import { roleOf } from "../dist/search/roles.js";
import { isBuildError, titlesOf } from "../dist/verify/names.js";
import { runTests } from "../dist/verify/run.js";
import { findSuite } from "../dist/verify/suite.js";
import { listFiles } from "../dist/workspace/listing.js";

const MOST_PER_PACKAGE = 2;
const TEST_SECONDS = 60;
const REGISTRIES = {
  pypi: { separator: "==", setup: [], test: (file) => `python -m pytest -o "pythonpath=src ." ${file}` },
  go: { separator: "@", setup: [], test: (file) => `go test ${dirname(file) === "." ? "." : `./${dirname(file)}`}` },
  npm: {
    separator: "@",
    setup: ["npm pkg delete devDependencies scripts", "npm install --ignore-scripts --no-audit --save-dev tape@5.9.0"],
    test: (file) => `node ${file}`,
  },
};

const [registry, name, ...versions] = process.argv.slice(2);
if (!Object.hasOwn(REGISTRIES, registry) || versions.length < 2) {
  console.error("Usage: node bench/real-fixes.mjs pypi|go|npm NAME NEWEST ... OLDEST");
  process.exit(2);
}
const { separator, setup, test: commandFor } = REGISTRIES[registry];
const read = (root, path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined);

/** The tokens of each function, by its signature. Comments and docstrings are left out. */
async function functionsOf(path, text) {
  const symbols = (await parseSymbols(path, text)).filter(({ kind }) => kind === "function" || kind === "method");
  const isProse = (node) => node.isExtra || (node.type === "string" && node.parent.type === "expression_statement");
  const tokensOf = (node) =>
    isProse(node) ? [] : node.childCount === 0 || /string/.test(node.type) ? [node] : node.children.flatMap(tokensOf);
  return withSyntaxTree(entryFor(path), text, (root) => {
    const functions = new Map();
    for (const token of tokensOf(root)) {
      const line = token.startPosition.row + 1;
      if (/version|^\s*(import|from) /i.test(text.split("\n", line).at(-1))) continue;
      const owner = symbols.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
      const key = owner ? `${owner.name} ${owner.signature}` : "";
      functions.set(key, `${functions.get(key) ?? ""} ${token.text}`);
    }
    return functions;
  });
}

async function differsInOneBody(path, before, after) {
  const [old, now] = [await functionsOf(path, before), await functionsOf(path, after)];
  const changed = [...new Set([...old.keys(), ...now.keys()])].filter((key) => old.get(key) !== now.get(key));
  return changed.length === 1 && changed[0] !== "" && old.has(changed[0]) && now.has(changed[0]);
}

function run(source, from, paths, test) {
  return withCopy({ source, setup, borrow: { from, paths } }, { commit: false }, (copy) => {
    const options = { scope: { kind: "suite" }, timeoutSeconds: TEST_SECONDS, logFile: join(copy.root, "tests.log") };
    return runTests(copy, findSuite(copy, test), options);
  });
}

async function fixBetween(older, newer) {
  const [source, from] = [older, newer].map((version) => ({ [registry]: name + separator + version }));
  const [before, after] = [await fetchSource(source), await fetchSource(from)];
  const changed = listFiles({ root: after }).files.filter((path) => read(before, path) !== read(after, path));
  const fixes = [];
  for (const path of changed.filter((path) => roleOf(path) === "source" && read(before, path) !== undefined)) {
    if (await differsInOneBody(path, read(before, path), read(after, path))) fixes.push(path);
  }
  for (const file of fixes.length > 0 ? changed.filter(isTestFile) : []) {
    const test = commandFor(file);
    const { status, failures } = await run(source, from, [file], test);
    const failing = failures.map((failure) => failure.test);
    const isUnloaded = (one) => isBuildError(one) || (registry !== "npm" && titlesOf(one).length === 0);
    if (status !== "failed" || failing.some(isUnloaded)) continue;
    for (const fix of fixes) {
      if ((await run(source, from, [file, fix], test)).status !== "passed") continue;
      const id = `${basename(name.replace(/\/v\d+$/, ""))}-${older}`;
      const what = registry === "npm" ? `A test in ${file}` : `The test ${failing[0]}`;
      const task = `${what} fails. Fix the code, not the test.`;
      const borrow = { from, paths: [file], solution: [fix] };
      // A TAP assertion is named by its message, which a fix can change. The whole file must pass instead.
      const named = registry === "npm" ? [] : failing;
      return { id, language: languageOf(fix).name, kind: "real", task, source, setup, borrow, test, failing: named };
    }
  }
  return undefined;
}

let found = 0;
for (let at = 1; at < versions.length && found < MOST_PER_PACKAGE; at++) {
  const task = await fixBetween(versions[at], versions[at - 1]).catch(({ message }) => {
    console.error(`${name} ${versions[at]}: ${message.split("\n")[0]}`);
  });
  if (!task) continue;
  console.log(JSON.stringify(task));
  found++;
}
