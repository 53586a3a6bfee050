import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { seededRandom } from "../../src/lab/random.js";
import { estimateTokens } from "../../src/model/estimate.js";
import { keyhole, start } from "../support/cli.js";
import { startResponder } from "../support/model.js";
import { makeTree } from "../support/tree.js";

/** A tree that holds a folder of an installed package as `lib`, with the paths of its source files. */
function treeOf(folder: string, files = {}) {
  const tree = makeTree(files);
  cpSync(fileURLToPath(new URL(`../../node_modules/${folder}`, import.meta.url)), join(tree.root, "lib"), {
    recursive: true,
    filter: (path) => !path.endsWith(".ts"),
  });
  const names = readdirSync(join(tree.root, "lib"), { recursive: true }).filter((name) => name.endsWith(".js"));
  return { ...tree, sources: names.sort().map((name) => `lib/${name}`) };
}

const yamlTree = () =>
  treeOf("yaml/dist", {
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "test/yaml.test.js": `const yaml = require("../lib/index.js");
require("node:test")("a document survives a round trip", () => {
  require("node:assert").deepEqual(yaml.parse(yaml.stringify({ a: [1, "b"] })), { a: [1, "b"] });
});`,
  });

test("a change to 30 files of a real package takes over 200 steps at 4,096 tokens, and kills change nothing", async () => {
  const tree = yamlTree();
  const targets = tree.sources
    .map((path) => ({ path, header: /^function (\w+)\(.*\) \{$/m.exec(tree.read(path)) }))
    .flatMap(({ path, header }) => (header ? { path, line: header[0], symbol: `${path}::${header[1]}` } : []))
    .slice(0, 30);
  const traced = (line: string, hook: string) => `${line}\n    globalThis.${hook}?.();`;
  const expected = tree.sources.map((path) => {
    const { line } = targets.find((target) => target.path === path) ?? {};
    return line ? tree.read(path).replace(line, () => traced(line, "onYamlStep")) : tree.read(path);
  });

  let onRequest = () => {};
  // It knows the name of the hook only in its first reply. After that it has to find it in the prompt.
  const server = await startResponder((messages) => {
    onRequest();
    const [all, last] = [messages.join("\n"), messages.at(-1)];
    if (all.includes("Every step")) return "done";
    const [, number] = [...all.matchAll(/Still to do:\n(\d+)\./g)].at(-1) ?? [];
    const target = targets[Number(number) - 1];
    if (!target)
      return `decision The hook is named onYamlStep\nplan\n${targets.map(({ symbol }, at) => `${at + 1}. Trace ${symbol}`).join("\n")}`;
    if (last.includes("> open")) return `callers ${target.symbol}`;
    if (!last.includes("> callers")) return `open ${target.path}`;
    const [, hook = "forgotten"] = /The hook is named (\w+)/.exec(all) ?? [];
    return `edit ${target.path}\n<<<<<<< SEARCH\n${target.line}\n=======\n${traced(target.line, hook)}\n>>>>>>> REPLACE\ntick ${number}`;
  });
  const RUN = ["run", "Call a tracing hook from 30 files", "--route", "refactor", ...server.flags];

  const random = seededRandom(6);
  for (let kills = 0; kills < 6; kills++) {
    const process = start(tree, kills === 0 ? RUN : ["resume", "--yes"]);
    let requests = 1 + Math.floor(random() * 9);
    const due = new Promise((resolve) => {
      onRequest = () => --requests === 0 && resolve();
    });
    await Promise.race([due, process]);
    await sleep(random() * 400);
    process.kill("SIGKILL");
    expect((await process).signal).toBe("SIGKILL");
  }
  const report = await keyhole(tree, ["resume", "--yes"]);
  expect(report).toMatchObject({ status: "verified", window: 4096, changedFiles: targets.map(({ path }) => path) });
  expect(report.steps).toBeGreaterThan(200);
  expect(tree.sources.map(tree.read)).toEqual(expected);
  for (const { messages, max_tokens } of server.bodies("/v1/chat/completions")) {
    expect(estimateTokens(messages.map(({ content }) => content).join("\n")) + max_tokens).toBeLessThanOrEqual(4096);
  }
}, 400_000);

test("a question whose reading adds up to over 200,000 tokens is answered at 32,768", async () => {
  const tree = treeOf("undici/lib");
  const unread = [...tree.sources];
  let read = 0;
  const server = await startResponder((messages) => {
    const last = messages.at(-1);
    if (last.includes("about to be cleared")) return "lib/core/util.js::parseURL checks URLs\nnext: read on";
    read += estimateTokens(last.slice(Math.max(0, last.indexOf("> open"))));
    if (read > 205_000) return "done In lib/core/util.js::parseURL";
    return last.match(/For the rest: (read .*)\]$/m)?.[1] ?? `open ${unread.shift()}:1-9999`;
  }, 32_768);

  const report = await keyhole(tree, ["run", "Where are URLs checked?", "--handoff", "model", ...server.flags]);
  expect(report).toMatchObject({ status: "answered", window: 32_768 });

  expect(read).toBeGreaterThan(200_000);
  expect(report.peakPromptTokens).toBeLessThan(32_768);
  expect(server.bodies("/v1/chat/completions").at(-1).messages[1].content).toContain("parseURL checks URLs");
});
