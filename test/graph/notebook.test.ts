import { expect, test } from "vitest";
import { syntaxErrors } from "../../src/graph/parse.js";
import { readLines } from "../../src/workspace/files.js";
import { grep } from "../../src/workspace/grep.js";
import { cellSource, parseNotebook } from "../../src/workspace/notebook.js";
import { allowPath } from "../../src/workspace/policy.js";
import { edgeLines, indexed } from "./support.js";

const plot = (size) => [{ output_type: "display_data", data: { "image/png": "plot".repeat(size / 4) }, metadata: {} }];
const code = (source, outputs = []) => ({ cell_type: "code", metadata: {}, outputs, source: source.split(/(?<=\n)/) });
const markdown = (source) => ({ cell_type: "markdown", metadata: {}, source });
const notebook = (cells, language = "python") =>
  JSON.stringify({ cells, metadata: { kernelspec: { language } }, nbformat: 4, nbformat_minor: 5 }, null, 1);

const sales = (plotSize) =>
  notebook([
    markdown("# Sales\n\nWe don't round."),
    code("%matplotlib inline\nfrom lib import load"),
    code("def total(path):\n    return sum(load(path))", plot(plotSize)),
    code("%time total('a.csv')"),
  ]);
const LIB = "def load(path):\n    return []\n";

test.each([30_000, 9_000_000])("the index, reading and grep agree on lines, with a plot of %d bytes", async (size) => {
  const { tree, graph, summary } = await indexed({ "sales.ipynb": sales(size), "lib.py": LIB });
  expect(summary.skipped).toEqual([]);
  const lines = readLines(tree, allowPath(tree, "sales.ipynb"));
  expect(lines.slice(0, 6)).toEqual([
    "# %% cell 1 [markdown]",
    "# # Sales",
    "#",
    "# We don't round.",
    "",
    "# %% cell 2",
  ]);
  const [{ startLine, endLine }] = graph.symbolsNamed("total");
  expect(lines.slice(startLine - 1, endLine)).toEqual(["def total(path):", "    return sum(load(path))"]);
  expect(grep(tree, "^def \\w+")).toEqual([
    { path: "lib.py", line: 1, text: "def load(path):" },
    { path: "sales.ipynb", line: startLine, text: "def total(path):" },
  ]);
  expect(grep(tree, "plot(plot|_type)|cell_type")).toEqual([]);
  expect(edgeLines(graph)).toEqual(
    expect.arrayContaining(["sales.ipynb::total calls lib.py::load", "sales.ipynb calls sales.ipynb::total"]),
  );
});

test("a cell's lines give back its source", () => {
  const sources = ["# Title\n\n  text\n", "", "x = 1\n\n"];
  const { script, cells } = parseNotebook(notebook([markdown(sources[0]), code(sources[1]), code(sources[2])]));
  const lines = script.split("\n");
  expect(cells.map((cell) => cellSource(cell.kind, lines.slice(cell.startLine - 1, cell.endLine)))).toEqual(sources);
});

test("IPython's own syntax is no error, and Python's errors still are", async () => {
  const errorsIn = (...cells) => syntaxErrors("a.ipynb", parseNotebook(notebook(cells.map((it) => code(it)))).script);
  const sound = [
    "!pip install a \\\n  b-c d",
    "if missing:\n    !wget it's\nfiles = !ls\nlen?",
    "%%bash\nfor f in *; do echo $f; done",
    "%%time\ntext = ('%d'\n    %count)\n%timeit -n 10 f(x)",
  ];
  expect(await errorsIn(...sound)).toEqual([]);
  expect(await errorsIn("%%time\ndef f(:\n  pass")).toEqual([{ line: 3 }]);
});

test("a notebook in another language is cut into sections, and a broken one is read as it is", async () => {
  const broken = `<<<<<<< HEAD\n${sales(8)}`;
  const { tree, graph } = await indexed({
    "r.ipynb": notebook([code("fit = lm(y ~ x)")], "R"),
    "broken.ipynb": broken,
  });
  expect(graph.symbolsIn("r.ipynb").map(({ kind }) => kind)).toEqual(["module", "section"]);
  expect(readLines(tree, "r.ipynb")).toEqual(["# %% cell 1 [r]", "fit = lm(y ~ x)", ""]);
  expect(readLines(tree, "broken.ipynb").join("\n")).toBe(broken);
  expect(grep(tree, "<<< HEAD")).toMatchObject([{ path: "broken.ipynb", line: 1 }]);
});
