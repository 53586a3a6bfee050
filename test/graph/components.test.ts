import { expect, test } from "vitest";
import { proposeRename } from "../../src/edit/rename.js";
import { requireSymbol } from "../../src/graph/lookup.js";
import { parseSymbols, syntaxErrors } from "../../src/graph/parse.js";
import { edgeLines, edgesIn, indexed } from "./support.js";

const API = `export function getUser(id) {}
export function item() {}
export const user = {};
`;

const COMPONENTS = {
  "src/Me.vue": `<template>
  <!-- {{ item() }} -->
  <p title="getUser">Don't call getUser: {{ getUser(1).name }}</p>
  <user-card v-for="(item, at) in [1]" :key="item()" :style="{ a: at > 0 }" @click="a(); getUser" :getUser />
</template>
<script setup lang="ts">
import { getUser, item } from "@/lib/api";
import UserCard from "./UserCard";
</script>
<style>p { color: item() }</style>
`,
  "src/Me.svelte": `<script>
  import { getUser, item, user } from "$lib/api";
  import UserCard from "./UserCard.vue";
</script>
<p title="getUser {getUser(1)}" use:getUser>Don't call getUser, {$user.name}</p>
{#each [/}/, "}"] as { item }, at (item.id)}{item()}{:else}none{/each}
{#await getUser(2) then item}<UserCard {getUser} a={item()} {...item} />{/await}
`,
  "src/Me.astro": `---
import { getUser, item } from "./lib/api";
import UserCard from "./UserCard.vue";
---
{/* item() */}
{[1].map((item) => item < 2 && (
  <p>Don't call getUser<br></p>
  <UserCard a={getUser(item())} b="{item()}"></UserCard>
))}
`,
};
const FILES = { ...COMPONENTS, "src/lib/api.ts": API, "src/UserCard.vue": "<template><p /></template>\n" };

test.each(["\n", "\r\n"])("templates call functions and components, and their own names hide imports", async (end) => {
  const files = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, text.replaceAll("\n", end)]));
  expect(await edgesIn(files)).toEqual(
    ["astro", "svelte", "vue"].flatMap((kind) => [
      `src/Me.${kind} calls src/UserCard.vue`,
      `src/Me.${kind} calls src/lib/api.ts::getUser`,
    ]),
  );
  for (const path in COMPONENTS) expect(await syntaxErrors(path, files[path])).toEqual([]);
});

async function renamed(files, label, name) {
  const { graph } = await indexed(files);
  const { changes } = await proposeRename(graph, requireSymbol(graph, label), name, {});
  return Object.fromEntries(changes.map(({ path, after }) => [path, String(after)]));
}

test("rename reaches the code in templates, and leaves their prose and the names of attributes", async () => {
  const texts = await renamed(FILES, "getUser", "load");
  const expected = (path) => FILES[path].replace(/(?<!call |title="| :|d \{)getUser/g, "load");
  expect(texts["src/Me.vue"]).toBe(expected("src/Me.vue").replace(":getUser", ':getUser="load"'));
  expect(texts["src/Me.svelte"]).toBe(expected("src/Me.svelte").replace("{getUser}", "getUser={load}"));
  expect(texts["src/Me.astro"]).toBe(expected("src/Me.astro"));
  expect((await renamed(FILES, "user", "me"))["src/Me.svelte"]).toContain("{$me.name}");
});

test("a template sees the methods of Vue's Options API", async () => {
  const files = {
    "Form.vue": `<template><a @click="save">{{ total() }}</a></template>
<script>
export default {
  setup() { function total() {} return { total }; },
  mounted() { this.save(); },
  methods: {
    save() {},
  },
};
</script>
`,
  };
  expect(await edgesIn(files, "calls|references")).toEqual([
    "Form.vue calls Form.vue::setup.total",
    "Form.vue references Form.vue::save",
    "Form.vue::mounted calls Form.vue::save",
    "Form.vue::setup references Form.vue::setup.total",
  ]);
  expect((await renamed(files, "save", "store"))["Form.vue"]).toBe(files["Form.vue"].replaceAll("save", "store"));
});

test("a script's symbols keep their lines, in TSX too, and its errors are found", async () => {
  const text = `<template lang="pug">p {{ a b }}</template>\n<script lang="tsx">\nconst Row = () => <b>it's</b>;\n</script>\n`;
  expect((await parseSymbols("A.vue", text))[1]).toMatchObject({ name: "Row", startLine: 3, endLine: 3 });
  expect(await syntaxErrors("A.vue", text)).toEqual([]);
  expect(await syntaxErrors("A.svelte", "<p>a</p>\n<script>\nlet a = (;\n</script>\n")).toEqual([{ line: 3 }]);
});

test("a component's requests are linked to their handlers", async () => {
  const { graph } = await indexed({
    "List.vue": `<script setup>\nconst load = () => fetch("/api/users");\n</script>\n`,
    "server.js": `import express from "express";\nconst app = express();\napp.get("/api/users", (req, res) => {});\n`,
  });
  expect(edgeLines(graph)).toContain("List.vue::load http server.js::GET /api/users");
});

test("a component that is cut off anywhere is still read", async () => {
  for (const [path, text] of Object.entries(COMPONENTS))
    for (let end = 0; end < text.length; end += 3)
      expect((await parseSymbols(path, text.slice(0, end)))[0].kind).toBe("module");
});
