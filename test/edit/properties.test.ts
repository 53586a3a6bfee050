import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { formatPatch } from "../../src/edit/patch.js";
import { proposeEdit, proposeLines } from "../../src/edit/propose.js";
import { proposeMove } from "../../src/edit/restructure.js";
import { beginChange, keepChange, undoChanges } from "../../src/memory/journal.js";
import { openMemory } from "../../src/memory/memory.js";
import { createRun } from "../../src/memory/runs.js";
import { encode } from "../../src/workspace/encoding.js";
import { readBytes } from "../../src/workspace/files.js";
import { block, fence, indexed } from "./support.js";

const file = fc.record({
  language: fc.constantFrom("py", "ts"),
  count: fc.integer({ min: 1, max: 4 }),
  pick: fc.nat(),
  step: fc.constantFrom("  ", "    ", "\t"),
  ends: fc.oneof(
    { weight: 4, arbitrary: fc.array(fc.constantFrom("\n", "\r\n"), { minLength: 1, maxLength: 5 }) },
    { weight: 1, arbitrary: fc.constant(["\r"]) },
  ),
  finalNewline: fc.boolean(),
  encoding: fc.constantFrom(
    ...["utf-8", "latin1"].map((name) => ({ name })),
    ...["utf-8", "utf-16le", "utf-16be"].map((name) => ({ name, hasBom: true })),
  ),
  mode: fc.constantFrom(0o644, 0o755, 0o600, 0o664),
});

const SYNTAX = {
  py: { head: ["# café  ", "class A:"], open: (n) => `def m${n}(self):`, close: [] },
  ts: { head: ["// café  ", "class A {"], open: (n) => `m${n}() {`, close: ["}"] },
};

function methodOf(language, n, value, step) {
  const { open, close } = SYNTAX[language];
  return [open(n), `${step}return ${value}`, ...close];
}

function textOf({ language, count, step, ends, finalNewline }) {
  const { head, close } = SYNTAX[language];
  const methods = Array.from({ length: count }, (_, n) => [
    "",
    ...methodOf(language, n, n, step).map((line) => step + line),
  ]);
  const text = [...head, ...methods.flat(), ...close].map((line, index) => line + ends[index % ends.length]).join("");
  return finalNewline ? text : text.trimEnd();
}

/** A tree in which `commit` applies a proposal, and returns the way to undo it. */
async function workbench() {
  const { tree, graph } = await indexed({});
  const memory = openMemory(tree);
  onTestFinished(() => memory.db.close());
  return {
    graph,
    save(path, bytes, mode) {
      tree.write(path, bytes);
      chmodSync(join(tree.root, path), mode);
    },
    stateOf(path) {
      const bytes = readBytes(tree, path)?.toString("latin1");
      return bytes === undefined ? undefined : { bytes, mode: statSync(join(tree.root, path)).mode & 0o777 };
    },
    commit({ error, changes }) {
      expect(error).toBeUndefined();
      const run = createRun(memory, "apply", "").id;
      keepChange(memory, beginChange(memory, run, changes));
      return () => undoChanges(memory, run);
    },
  };
}

it.each(["symbol", "unfenced", "class", "region", "lines", "search", "diff", "file", "create"])(
  "an edit of the form %s changes no byte outside it, nor the mode, and undo gives back the rest",
  async (form) => {
    const { graph, save, stateOf, commit } = await workbench();
    const property = fc.asyncProperty(file, async (shape) => {
      const { language, step, encoding, mode } = shape;
      const [path, n, text] = [`a.${language}`, shape.pick % shape.count, textOf(shape)];
      const wanted = text.replace(`return ${n}`, "return 42");
      const [before, after] = [text, wanted].map((version) => encode({ text: version, encoding }));
      save(path, before, mode);

      const [old, method] = [n, 42].map((value) => methodOf(language, n, value, "    ").join("\n"));
      const [plain, plainWanted] = [text, wanted].map((version) => version.replace(/\r\n?/g, "\n"));
      const { head, close } = SYNTAX[language];
      const reply = {
        symbol: fence(method),
        unfenced: method,
        class: fence([head[1], method.replace(/^/gm, "    "), ...close].join("\n")),
        region: fence("return 42"),
        search: block(old, method),
        diff: formatPatch([{ path, before: Buffer.from(plain), after: Buffer.from(plainWanted) }]),
        file: `edit ${path}\n${fence(plainWanted)}`,
        create: `create ${path}\n${fence(plainWanted)}`,
      }[form];
      const line = plain.split("\n").findIndex((one) => one.endsWith(`return ${n}`)) + 1;
      const region = { path, startLine: line, endLine: line };
      const symbol = { path, name: `A.m${n}`, kind: "method", startLine: line - 1, endLine: line + close.length };

      const undo = commit(
        form === "lines"
          ? await proposeLines(graph, region, [`${step}${step}return 42`])
          : await proposeEdit(graph, reply, { target: form === "region" ? region : symbol }),
      );
      expect(stateOf(path)).toEqual({ bytes: after.toString("latin1"), mode });
      undo();
      expect(stateOf(path)).toEqual({ bytes: before.toString("latin1"), mode });
    });
    await fc.assert(property, { seed: 11, numRuns: 25 });
  },
);

it("a file keeps its bytes and mode when it is moved, and gets them back when a move or a deletion is undone", async () => {
  const { graph, save, stateOf, commit } = await workbench();
  const property = fc.asyncProperty(file, fc.boolean(), fc.constantFrom("", ")("), async (shape, moves, flaw) => {
    const [from, to] = [`a.${shape.language}`, `lib/b.${shape.language}`];
    save(from, encode({ text: flaw + textOf(shape), encoding: shape.encoding }), shape.mode);
    const before = stateOf(from);

    const undo = commit(await (moves ? proposeMove(graph, from, to, {}) : proposeEdit(graph, `delete ${from}`)));
    expect([stateOf(from), stateOf(to)]).toEqual([undefined, moves ? before : undefined]);
    undo();
    expect([stateOf(from), stateOf(to)]).toEqual([before, undefined]);
  });
  await fc.assert(property, { seed: 3, numRuns: 30 });
});

it("answers any jumble of reply parts, and never touches the code around its target", async () => {
  const [head, tail] = ["def before():\n    return 0\n", "def after():\n    return 0\n"];
  const { graph } = await indexed({ "a.py": `${head}\n\ndef f(x):\n    return x\n\n\n${tail}` });
  const part = fc.oneof(
    fc.constantFrom(
      "```",
      "```python",
      "```diff",
      "<think>",
      "</think>",
      "<<<<<<< SEARCH",
      "=======",
      ">>>>>>> REPLACE",
    ),
    fc.constantFrom("a.py", "edit f", "--- a/a.py", "+++ b/a.py", "@@ -1 +1 @@", "-    return x", "+    return 1", ""),
    fc.constantFrom("def f(x):", "    return x", "    return -x", "class B:", "import os", '"""', "    ...", "@g", "("),
    fc.constantFrom("```python\ndef f(x):\n    x += 1", "    return x\n```"),
    fc.string({ unit: "binary", maxLength: 8 }),
  );
  const target = { path: "a.py", name: "f", kind: "function", startLine: 5, endLine: 6 };
  const property = fc.asyncProperty(fc.array(part, { maxLength: 12 }), async (parts) => {
    const proposal = await proposeEdit(graph, parts.join("\n"), { target });
    if (proposal.ok)
      expect(proposal.changes[0].after.toString()).toMatch(/before\(\):\n {4}return 0\n.*after\(\):\n {4}return 0\n$/s);
    else expect(proposal.error).not.toBe("");
  });
  await fc.assert(property, { seed: 5, numRuns: 400 });
});
