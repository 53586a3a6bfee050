import fc from "fast-check";
import { expect, test } from "vitest";
import { openGraph } from "../../src/graph/graph.js";
import { makeTree } from "../support/tree.js";
import { fn, method, PROGRAMS, pick, type, written } from "./programs.js";
import { allSymbols, edgeLines } from "./support.js";

const pythonModule = pick("a", "b", "pkg", "pkg.a", ".", ".a");
const python = fc.oneof(
  written`from ${pythonModule} import ${pick("f", "g", "A", "B", "a", "*")}`,
  written`from ${pythonModule} import *`,
  written`import ${pick("a", "b", "pkg")} as m\nm.${fn}().${method}()`,
  written`def ${fn}(x):\n    x.${method}()\n    return ${pick("A()", "B()", "f()", "g()", "v")}`,
  written`class ${type}(${pick("", "A", "B")}):\n    def ${method}(self):\n        self.${method}()\n        self.x = ${type}()`,
  written`v = ${type}().x\nv.${method}()`,
);

const specifier = pick("./a", "./b", "./lib", "@/a", "ui");
const script = fc.oneof(
  written`import { ${pick("f", "g", "A", "B")} } from "${specifier}";`,
  written`export * from "${specifier}";`,
  written`import * as m from "${specifier}"; m.${fn}().${method}();`,
  written`export function ${fn}(x): ${type} { x.${method}(); ${fn}().${method}(); }`,
  written`export class ${type} extends ${type} { ${method}() { this.${method}(); } }`,
  written`${type}.prototype.${method} = function () { new ${type}().${method}(); };`,
);

const lines = (statement) => fc.array(statement, { minLength: 1, maxLength: 6 }).map((all) => `${all.join("\n")}\n`);
const pythonPath = pick("a.py", "b.py", "pkg.py", "pkg/__init__.py", "pkg/a.py", "src/a.py", "test_a.py");
const scriptPath = pick("a.ts", "a.js", "b.ts", "lib/index.ts", "lib/a.ts");

const pythonFile = fc.record({ path: pythonPath, text: lines(python) });
const scriptFile = fc.oneof(
  { weight: 4, arbitrary: fc.record({ path: scriptPath, text: lines(script) }) },
  fc.record({
    path: pick("tsconfig.json"),
    text: written`{"compilerOptions": {"paths": {"@/*": ["${pick(".", "lib")}/*"]}}}`,
  }),
  fc.record({ path: pick("lib/package.json"), text: written`{"name": "${pick("ui", "other")}"}` }),
);

function change(file, path, statement) {
  return fc.oneof(
    file,
    fc.record({ path, prepend: statement }),
    fc.record({ path, append: statement }),
    fc.record({ path, renameTo: path }),
    fc.record({ path, text: pick(undefined, "\0binary", "") }),
  );
}

function apply(tree, files: Map<string, string>, { path, text, prepend, append, renameTo }) {
  const old = files.get(path);
  if (files.delete(path)) tree.remove(path);
  const next = renameTo ? old : prepend || append ? `${prepend ?? ""}\n${old ?? ""}${append ?? ""}\n` : text;
  if (next === undefined) return;
  files.set(renameTo ?? path, next);
  tree.write(renameTo ?? path, next);
}

async function snapshot(graph) {
  const { parsed: _parsed, resolved: _resolved, ...summary } = await graph.refresh();
  const symbols = allSymbols(graph).map(({ id: _id, ...symbol }) => symbol);
  return { summary, symbols, edges: edgeLines(graph, ({ path, name, startLine }) => `${path}::${name}:${startLine}`) };
}

test.each([
  ["Python", pythonFile, pythonPath, python],
  ["TypeScript", scriptFile, scriptPath, script],
  ...PROGRAMS.map(({ name, path, head, statement, settings = [] }) => {
    const source = fc.record({ path, text: written`${head}\n${lines(statement)}` });
    return [name, fc.oneof({ weight: 5, arbitrary: source }, ...settings), path, statement];
  }),
])(
  "after any edits, renames and deletions, a refreshed %s graph equals a fresh one",
  async (_, file, path, statement) => {
    // Each round costs a fresh index, so there are few of them and each may change several files.
    const oneRound = fc.array(change(file, path, statement), { minLength: 1, maxLength: 3 });
    const steps = fc.array(oneRound, { minLength: 7, maxLength: 7 });
    const property = fc.asyncProperty(fc.array(file, { minLength: 8 }), steps, async (start, rounds) => {
      const tree = makeTree();
      const files = new Map();
      const graph = openGraph(tree);
      for (const each of start) apply(tree, files, each);
      await graph.refresh();
      for (const changes of rounds) {
        for (const each of changes) apply(tree, files, each);
        const fresh = openGraph(makeTree(Object.fromEntries(files)));
        expect(await snapshot(graph)).toEqual(await snapshot(fresh));
        fresh.close();
      }
      graph.close();
    });
    await fc.assert(property, { seed: 4, numRuns: 4 });
  },
);
