import fc from "fast-check";
import { expect, test } from "vitest";
import { openGraph } from "../../src/graph/graph.js";
import { makeTree } from "../support/tree.js";
import { edgeLines } from "./support.js";

const express = (prefix: string, port: number) =>
  `import express from "express";\nimport router from "./router";\nconst app = express();\napp.use("${prefix}", router);\napp.listen(${port});\n`;
const router = (path: string) =>
  `import { Router } from "express";\nimport { show } from "./handlers";\nconst router = Router();\nrouter.get("${path}", show);\nexport default router;\n`;
const flask = (path: string) =>
  `from flask import Flask\nfrom paths import ROOT\napp = Flask(__name__)\n@app.get(ROOT + "${path}")\ndef show(): ...\n`;
const caller = (url: string) =>
  `import { BASE } from "./urls";\nimport { log } from "./log";\nexport function load(id) {\n  log();\n  fetch(${url});\n}\n`;

/** What each file may hold. The tree starts with the first of each. */
const VERSIONS = {
  "users/app.js": [express("/api", 3001), express("/v2", 3001), express("/api", 3002)],
  "users/router.js": [router("/items/:id"), router("/items/new")],
  "users/handlers.js": ["export function show() {}\n", 'export * from "./moved";\n', "export function other() {}\n"],
  "users/moved.js": ["export function show() {}\n"],
  "users/package.json": ['{\n"name": "users"\n}\n', '{\n"name": "billing"\n}\n'],
  "orders/app.py": [flask("/items/<id>"), flask("/items/new")],
  "orders/paths.py": ['ROOT = "/api"\n', 'ROOT = "/v2"\n'],
  "orders/Dockerfile": ["EXPOSE 3002\n", "EXPOSE 3003\n"],
  "web/urls.js": ['"http://localhost:3001"', '"http://localhost:3002"', "process.env.BILLING_URL", '""'].map(
    (url) => `export const BASE = ${url};\n`,
  ),
  "web/log.js": ["export function log() {}\n", "export class log {}\n"],
  "web/calls.js": [caller('BASE + "/api/items/" + id'), caller('BASE + "/v2/items/new"')],
  "web/more.js": [caller('"http://orders/api/items/new"'), "export const quiet = 1;\n"],
};

const path = fc.constantFrom(...Object.keys(VERSIONS));
const change = fc.oneof(
  { weight: 4, arbitrary: fc.record({ path, version: fc.nat(11) }) },
  { weight: 3, arbitrary: fc.record({ path, renumbers: fc.constant(true) }) },
  fc.record({ path, renameTo: path }),
  fc.record({ path }),
);

function apply(tree, files: Map<string, string>, { path, version, renumbers, renameTo }) {
  const old = files.get(path);
  if (files.delete(path)) tree.remove(path);
  const first = path.endsWith(".py") ? "def first(): ...\n" : "function first() {}\n";
  const kept = renumbers ? first + (old ?? VERSIONS[path][0]) : renameTo && old;
  const next = version === undefined ? kept : VERSIONS[path][version % VERSIONS[path].length];
  if (next === undefined) return;
  files.set(renameTo ?? path, next);
  tree.write(renameTo ?? path, next);
}

async function snapshot(graph) {
  const { edges: count } = await graph.refresh();
  const label = ({ path, name, startLine }) => `${path}::${name}:${startLine}`;
  const links = graph
    .httpLinks()
    .map((link) => ({ ...link, source: label(graph.symbol(link.source)), target: label(graph.symbol(link.target)) }));
  return { count, links, edges: edgeLines(graph, label) };
}

test("after any edits, renames and deletions, refreshed HTTP links equal fresh ones", async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(fc.array(change, { minLength: 10, maxLength: 12 }), async (changes) => {
    const files = new Map(Object.entries(VERSIONS).map(([path, [first]]) => [path, first]));
    const tree = makeTree(Object.fromEntries(files));
    const graph = openGraph(tree);
    await graph.refresh();
    for (const each of changes) {
      apply(tree, files, each);
      const fresh = openGraph(makeTree(Object.fromEntries(files)));
      const refreshed = await snapshot(graph);
      expect(refreshed).toEqual(await snapshot(fresh));
      seen.add(JSON.stringify(refreshed.links));
      fresh.close();
    }
    graph.close();
  });
  await fc.assert(property, { seed: 4, numRuns: 4 });
  expect(seen.size).toBeGreaterThan(5);
});
