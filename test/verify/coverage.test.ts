import { expect, test } from "vitest";
import { traceableLines } from "../../src/verify/coverage.js";
import { indexed } from "../graph/support.js";

test.each([
  ["a.py", '@cli.option(\n    "--size",\n    help=show,\n)\ndef show(\n    size,\n):\n    print(size)\n', [8]],
  ["a.ts", "class A {\n  @Get(\n    path,\n  )\n  show(\n    size: number,\n  ) {\n    print(size);\n  }\n}\n", [8]],
  ["a.go", "package a\nfunc (a A) Show(size int) {\n\tprint(size)\n}\n", [3]],
  ["a.js", "const show = (size) => {\n  print(size);\n};\n", [2]],
])(
  "in %s a trace is expected to show a function's body, not its decorators or parameters",
  async (path, text, body) => {
    const { graph } = await indexed({ [path]: text });
    const added = text.split("\n").map((_, at) => at + 1);
    expect(traceableLines(graph, { path, text, added }).map(({ startLine }) => startLine)).toEqual(body);
  },
);
