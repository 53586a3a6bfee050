import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { seededRandom } from "../../src/lab/random.js";
import { estimateTokens } from "../../src/model/estimate.js";
import { keyhole, start } from "../support/cli.js";
import { startResponder } from "../support/model.js";
import { eventsOf } from "../support/shop.js";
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
  const [whole, killed] = [yamlTree(), yamlTree()];
  const targets = whole.sources
    .map((path) => ({ path, header: /^function (\w+)\(.*\) \{$/m.exec(whole.read(path)) }))
    .flatMap(({ path, header }) => (header ? { path, line: header[0], symbol: `${path}::${header[1]}` } : []))
    .slice(0, 30);

  let onRequest = () => {};
  // It knows the name of the hook only in its first reply. After that it has to find it in the prompt.
  const server = await startResponder((messages) => {
    onRequest();
    const [brief, last] = [messages[1], messages.at(-1)];
    const target = targets.find(({ symbol }) => brief.endsWith(`then say done: Trace ${symbol}`));
    if (!target)
      return `decision The hook is named onYamlStep\nplan\n${targets.map(({ symbol }, at) => `${at + 1}. Trace ${symbol}`).join("\n")}`;
    if (!last.includes("> open") && !last.includes("> callers")) return `open ${target.path}`;
    if (!last.includes("> callers")) return `callers ${target.symbol}`;
    const [, hook = "forgotten"] = /The hook is named (\w+)/.exec(brief) ?? [];
    return `edit ${target.path}\n<<<<<<< SEARCH\n${target.line}\n=======\n${target.line}\n    globalThis.${hook}?.();\n>>>>>>> REPLACE\ndone`;
  });
  const RUN = ["run", "Call a tracing hook from 30 files", "--route", "refactor", ...server.flags];

  const report = await keyhole(whole, RUN);
  expect(report).toMatchObject({ status: "verified", window: 4096, changedFiles: targets.map(({ path }) => path) });
  for (const { path } of targets) expect(whole.read(path)).toContain("globalThis.onYamlStep?.();");
  const events = eventsOf(whole, report.runId);
  const stepAt = (step: number) => events.findIndex((event) => event.type === "step" && event.step === step);
  expect(events[stepAt(3)].result.log[0]).toBe("decision The hook is named onYamlStep");
  expect(events.slice(stepAt(200)).find(({ type }) => type === "prompt").messages[1].content).toContain("onYamlStep");
  for (const { messages, max_tokens } of server.bodies("/v1/chat/completions")) {
    expect(estimateTokens(messages.map(({ content }) => content).join("\n")) + max_tokens).toBeLessThanOrEqual(4096);
  }

  const random = seededRandom(6);
  for (let kills = 0; kills < 8; kills++) {
    const process = start(killed, kills === 0 ? RUN : ["resume", "--yes"]);
    let requests = 1 + Math.floor(random() * 9);
    const due = new Promise((resolve) => {
      onRequest = () => --requests === 0 && resolve();
    });
    await Promise.race([due, process]);
    await sleep(random() * 400);
    process.kill("SIGKILL");
    expect((await process).signal).toBe("SIGKILL");
  }
  expect(await keyhole(killed, ["resume", "--yes"])).toMatchObject({ status: "verified" });
  expect(killed.sources.map(killed.read)).toEqual(whole.sources.map(whole.read));
}, 400_000);

test("a question whose reading adds up to over 200,000 tokens is answered at 32,768", async () => {
  const tree = treeOf("undici/lib");
  const unread = [...tree.sources];
  let read = 0;
  const server = await startResponder((messages) => {
    const last = messages.at(-1);
    if (last.includes("note where the work stands"))
      return `done: read ${read} tokens\nlearned: lib/core/util.js::parseURL checks URLs\nnext: read on`;
    read += estimateTokens(last.slice(Math.max(0, last.indexOf("> open"))));
    if (read > 205_000) return "done In lib/core/util.js::parseURL";
    return last.match(/For the rest: (open .*)$/m)?.[1] ?? `open ${unread.shift()}:1-9999`;
  }, 32_768);

  const report = await keyhole(tree, ["run", "Where are URLs checked?", ...server.flags]);
  const briefs = server
    .bodies("/v1/chat/completions")
    .flatMap(({ messages }) => (messages.length === 2 ? messages[1].content : []));
  expect(report).toMatchObject({ status: "answered", window: 32_768 });

  expect(read).toBeGreaterThan(200_000);
  expect(report.peakPromptTokens).toBeLessThan(32_768);
  expect(briefs.at(-1)).toContain("parseURL checks URLs");
});
