import { expect, it } from "vitest";
import { block, edit, fence, request } from "./support.js";

const lines = (source) => source.match(/.*\n|.+/g) ?? [];
const PLOT = [{ data: { "image/png": "iVBOR".repeat(6000) }, output_type: "display_data" }];
const cell = (source) => ({
  cell_type: "code",
  execution_count: 1,
  metadata: {},
  outputs: PLOT,
  source: lines(source),
});
const [AREA, USE] = ["def area(r):\n    return 3 * r", '%matplotlib inline\nsize = area(2)\nprint("size", size)'];

function notebook(area = AREA, use = USE, title = "a < b\n# Café") {
  const cells = [{ cell_type: "markdown", metadata: {}, source: lines(title) }, cell(area), cell(use)];
  const text = JSON.stringify({ cells, metadata: { weight: 1.5 }, nbformat: 4, nbformat_minor: 4 }, null, 1);
  // Spellings that a parse and a print would not keep.
  return { "a.ipynb": `${text.replace("1.5", "1.0").replace("<", "\\u003c")}\n` };
}

const plotted = (factor) => /^.*image\/png[\s\S]*?\* r"/m.exec(notebook(AREA.replace("3", factor))["a.ipynb"])[0];
const LONGER = 'def area(r):\n    pi = "3.14"\n    return float(pi) * r';

it.each([
  ["a block", block("    return 3 * r", LONGER.replace(/.*\n/, "")), notebook(LONGER)],
  ["a block in prose", block("# # Café", "# # Café\n#\n# Text."), notebook(AREA, USE, "a < b\n# Café\n\nText.")],
  ["a block of JSON", block('    "    return 3 * r"', '    "    return 4 * r"'), notebook(AREA.replace("3", "4"))],
  ["a block that quotes a plot", block(...[3, 4].map(plotted)), notebook(AREA.replace("3", "4"))],
  ["a function", fence(LONGER), notebook(LONGER)],
  ["a function and its import", fence(`import math\n${LONGER}`), notebook(`import math\n\n\n${LONGER}`)],
  ["a cell's code", fence(USE.replace("2", "5")), notebook(AREA, USE.replace("2", "5"))],
  ["a marked cell", fence("# %% cell 3\na = 1\nb = 2\nc = 3"), notebook(AREA, "a = 1\nb = 2\nc = 3")],
  ["all of the JSON", fence(notebook(LONGER)["a.ipynb"].replaceAll("iVBOR", ""), "json"), undefined],
])("%s changes its cell, and no other byte", async (_, reply, wanted) => {
  const after = wanted ?? { "a.ipynb": notebook(LONGER)["a.ipynb"].replaceAll("iVBOR", "") };
  expect((await edit(notebook(), `edit a.ipynb\n${reply}`)).files).toEqual(after);
});

it("refuses code that fits no cell, and broken JSON", async () => {
  expect((await edit(notebook(), `edit a.ipynb\n${fence("launch()")}`)).reason).toBe("ambiguous");
  expect((await edit(notebook(), `a.ipynb\n${block(' "nbformat": 4,', ' "nbformat": 4')}`)).reason).toBe("syntax");
});

it("keeps CRLF, and takes a new cell between two others", async () => {
  const files = { "a.ipynb": notebook()["a.ipynb"].replaceAll("\n", "\r\n") };
  const what = { kind: "insert", path: "a.ipynb", afterLine: 8, text: "# %% cell 3\nx = 1\n\n" };
  const text = (await request(files, what)).files["a.ipynb"];
  const added = { cell_type: "code", execution_count: null, metadata: {}, outputs: [], source: ["x = 1"] };
  expect(JSON.parse(text).cells.slice(1)).toEqual([cell(AREA), added, cell(USE)]);
  expect(text).not.toMatch(/[^\r]\n/);
});

it("makes a notebook of code that is written to a new one", async () => {
  const { files } = await request({}, { kind: "write", path: "n.ipynb", content: "x = 1\n" });
  expect(JSON.parse(files["n.ipynb"])).toMatchObject({
    nbformat: 4,
    cells: [{ cell_type: "code", source: ["x = 1"] }],
  });
});
