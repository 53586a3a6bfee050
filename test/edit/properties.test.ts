import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { formatPatch } from "../../src/edit/patch.js";
import { proposeEdit } from "../../src/edit/propose.js";
import { beginChange, keepChange, undoChanges } from "../../src/memory/journal.js";
import { openMemory } from "../../src/memory/memory.js";
import { createRun } from "../../src/memory/runs.js";
import { encode } from "../../src/workspace/encoding.js";
import { readBytes } from "../../src/workspace/files.js";
import { block, fence, indexed } from "./support.js";

const file = fc.record({
  count: fc.integer({ min: 1, max: 4 }),
  pick: fc.nat(),
  step: fc.constantFrom("  ", "    ", "\t"),
  ends: fc.array(fc.constantFrom("\n", "\r\n"), { minLength: 1, maxLength: 5 }),
  finalNewline: fc.boolean(),
  encoding: fc.constantFrom("utf8", "utf8-bom", "utf16le", "utf16be", "latin1"),
  form: fc.constantFrom("symbol", "class", "search", "diff", "file"),
});

function textOf({ count, step, ends, finalNewline }) {
  const methods = Array.from({ length: count }, (_, n) => ["", `${step}def m${n}(self):`, `${step}${step}return ${n}`]);
  const lines = ["# café  ", "class A:", ...methods.flat()];
  const text = lines.map((line, index) => line + ends[index % ends.length]).join("");
  return finalNewline ? text : text.trimEnd();
}

it("changes no byte outside the edit, and undo gives back the rest", async () => {
  const { tree, graph } = await indexed({});
  const memory = openMemory(tree);
  onTestFinished(() => memory.db.close());

  const property = fc.asyncProperty(file, async (shape) => {
    const n = shape.pick % shape.count;
    const text = textOf(shape);
    const wanted = text.replace(`return ${n}`, "return 42");
    const [before, after] = [text, wanted].map((version) => encode({ text: version, encoding: shape.encoding }));
    tree.write("a.py", before);
    const method = `def m${n}(self):\n    return 42`;
    const reply = {
      symbol: fence(method),
      class: fence(`class A:\n${method.replace(/^/gm, "    ")}`),
      search: block(`def m${n}(self):\n    return ${n}`, method),
      diff: formatPatch([{ path: "a.py", before: Buffer.from(text), after: Buffer.from(wanted) }]),
      file: `edit a.py\n${fence(wanted.replaceAll("\r", ""))}`,
    }[shape.form];
    const target = { path: "a.py", name: `A.m${n}`, kind: "method", startLine: 4 + 3 * n, endLine: 5 + 3 * n };

    const proposal = await proposeEdit(graph, reply, { target });
    expect(proposal.error).toBeUndefined();
    const run = createRun(memory, "apply", "").id;
    keepChange(memory, beginChange(memory, run, proposal.changes));
    expect(readBytes(tree, "a.py").toString("latin1")).toBe(after.toString("latin1"));
    undoChanges(memory, run);
    expect(readBytes(tree, "a.py")).toEqual(before);
  });
  await fc.assert(property, { seed: 11, numRuns: 120 });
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
