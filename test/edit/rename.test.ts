import { expect, it } from "vitest";
import { proposeRename } from "../../src/edit/rename.js";
import { indexed } from "./support.js";

/** `§` marks each place that is to be renamed. */
async function rename(marked) {
  const spelt = (name) =>
    Object.fromEntries(Object.entries(marked).map(([path, text]) => [path, text.replaceAll("§", name)]));
  const { graph } = await indexed(spelt("getUser"));
  const symbol = graph.symbolsNamed("getUser").find(({ path }) => path.startsWith("api."));
  const { changes, leftovers } = await proposeRename(graph, symbol, "loadUser", {});
  const files = {
    ...spelt("getUser"),
    ...Object.fromEntries(changes.map(({ path, after }) => [path, after.toString()])),
  };
  return { files, wanted: spelt("loadUser"), leftovers: leftovers.map(({ path, line }) => `${path}:${line}`).sort() };
}

const API = { "api.ts": "export function §(id: number) {\n  return id;\n}\n" };
const IMPORT = 'import { § } from "./api";';

it("reaches components and their templates, and lists what it could not resolve", async () => {
  const { files, wanted, leftovers } = await rename({
    ...API,
    "index.ts": 'export { § } from "./api";\n',
    "Me.vue": `<script setup lang="ts">\n${IMPORT}\n</script>\n<template>\n<a @click="§" :id="1 + §(1)">{{ §(2) }}</a>\n<p class="getUser">Text</p>\n</template>\n`,
    "Me.svelte": `<script>\n${IMPORT}\n</script>\n<p title="it's {§(1)}">{§(2)}</p>\n`,
    "Me.astro": `---\n${IMPORT}\n---\n<p>{§(1)}</p>\n`,
    "all.ts": 'import * as api from "./api";\nexport const one = () => api.§(1) + cache.getUser(1);\n',
    "routes.yml": "handler: getUser\n",
    "other.ts": "function getUser() {}\ngetUser();\n",
  });
  expect(files).toEqual(wanted);
  expect(leftovers).toEqual(["Me.vue:6", "all.ts:2", "routes.yml:1"]);
});

it("keeps the name of a property that was short for the function", async () => {
  const { files } = await rename({
    ...API,
    "use.ts": `${IMPORT}\nexport const use = () => ({ § });\n`,
    "Me.svelte": `<script>\n${IMPORT}\n</script>\n<Row {§} />\n`,
  });
  expect(files["use.ts"]).toContain("({ getUser: loadUser })");
  expect(files["Me.svelte"]).toContain("<Row getUser={loadUser} />");
});

it("follows CommonJS exports", async () => {
  const { files, wanted } = await rename({
    "api.js": "function §() {}\nmodule.exports = { § };\n",
    "a.js": 'const { § } = require("./api");\nconst api = require("./api");\n§(api.§());\n',
  });
  expect(files).toEqual(wanted);
});

it("reaches a notebook's cells, and not its outputs", async () => {
  const cells = [{ cell_type: "code", outputs: [{ text: "getUser" }], source: ["from api import §\n", "§(1)"] }];
  const { files, wanted, leftovers } = await rename({
    "api.py": "def §(id):\n    return id\n",
    "a.ipynb": JSON.stringify({ cells, nbformat: 4 }, null, 1),
  });
  expect([files, leftovers]).toEqual([wanted, []]);
});
