import { describe, expect, it } from "vitest";
import { block, edit, fence, request } from "./support.js";

const code = (text) => fence(text, "");

describe("a part of a file", () => {
  const COMPOSE = "services:\n  web:\n    image: app\n    ports: [80]\n  db:\n    image: pg:15\n";
  const ELM = "module A exposing (..)\n\none =\n    1\n\ntwo =\n    2\n\nthree =\n    3\n";

  it.each([
    ["compose.yml", COMPOSE, "services:\n  db:\n    image: pg:16"],
    ["compose.yml", COMPOSE, "services:\n  db:\n    image: pg:16\n    restart: always\n    user: pg\n    tty: true"],
    ["A.elm", ELM, "two =\n    22"],
    ["A.elm", ELM, "four =\n    4"],
    ["a.json", '{\n  "name": "a",\n  "version": "1",\n  "main": "a.js"\n}\n', '{\n  "version": "2"\n}'],
    ["a.ini", "[a]\nx = 1\ny = 2\n[b]\nz = 3\n", "[b]\nz = 4\nv = 5\nw = 6\nu = 7"],
    ["a.py", "import os\nprint(1)\nprint(2)\nprint(3)\n", "print(2 + 2)"],
  ])("does not replace all of %s", async (path, text, part) => {
    for (const heading of [`edit ${path}`, path]) {
      expect(await edit({ [path]: text }, `${heading}\n${code(part)}`)).toMatchObject({ reason: "incomplete" });
    }
  });

  it("is put in place if it is a script's only function", async () => {
    const script = "import os\n\n\ndef f():\n    return 1\n\n\nprint(f())\nprint(os.name)\n";
    const { files } = await edit({ "a.py": script }, `edit a.py\n${code("def f():\n    return 2")}`);
    expect(files).toEqual({ "a.py": script.replace("1", "2") });
  });

  it.each([
    ["compose.yml", COMPOSE, COMPOSE.replace("15", "16").replace("    ports: [80]\n", "").replace("web", "site")],
    ["A.elm", ELM, ELM.replace("2", "22")],
    ["A.elm", ELM, ELM.replace("\nthree =\n    3\n", "")],
    ["a.csproj", "\uFEFF<Project>\n  <V>1</V>\n</Project>\n", "\uFEFF<Project>\n  <V>2</V>\n</Project>\n"],
    ["a.txt", "One thing.\nAnother thing.\n", "Quite new.\nAll of it.\n"],
  ])("is told from a rewrite of %s", async (path, text, now) => {
    expect((await edit({ [path]: text }, `edit ${path}\n${code(now)}`)).files).toEqual({ [path]: now });
  });
});

describe("a heading", () => {
  const LOAD = "export function load() {\n  return 1;\n}\n";
  const files = { "util.js": LOAD, "src/routes/+page.js": LOAD };
  const now = LOAD.replace("1", "2");

  it.each(["lib/date util.js", "date util.js", "My Docs/util.js", "src/routes/(admin)/+page.js", "{{name}}/util.js"])(
    "such as %s names a new file",
    async (path) => {
      expect((await edit(files, `**${path}**\n${code(now)}`)).files).toEqual({ [path]: now });
      expect((await edit(files, `${path}\n${block("", now.trimEnd())}`)).files).toEqual({ [path]: now });
    },
  );

  it.each(["Updated util.js", "in util.js:", "Better util.js"])("such as %s does not", async (heading) => {
    expect((await edit(files, `${heading}\n${code(now)}`)).files).toEqual({ "util.js": now });
  });

  it("of one word names the file that an empty search creates", async () => {
    expect((await edit({}, `Procfile\n${code(block("", "web: app"))}`)).files).toEqual({ Procfile: "web: app\n" });
  });
});

describe("an overload", () => {
  const method = (parameter, body) => `public void Put(${parameter}) {\n    ${body};\n}`;
  const indented = (text) => text.replace(/^/gm, "    ");
  const log = (...methods) => `class Log {\n${methods.map(indented).join("\n\n")}\n}\n`;
  const [text, number] = [method("string s", "Text(s)"), method("int n", "Number(n)")];
  const renamed = method("int count", "Number(count)");

  it.each(["Log.cs", "Log.java"])("in %s is chosen by its parameters' types", async (path) => {
    for (const reply of [`edit Log.Put\n${code(renamed)}`, `edit ${path}\n${code(log(renamed))}`]) {
      expect((await edit({ [path]: log(text, number) }, reply)).files).toEqual({ [path]: log(text, renamed) });
    }
  });

  it("is refused if none has those types, unless its line is given", async () => {
    const [files, wider] = [{ "Log.cs": log(text, number) }, method("long n", "Number(n)")];
    expect((await edit(files, `edit Log.Put\n${code(wider)}`)).reason).toBe("ambiguous");
    const named = await request(files, { kind: "rewrite", target: "Log.Put:6", code: wider });
    expect(named.files).toEqual({ "Log.cs": log(text, wider) });
  });
});

describe("a document with fences of its own", () => {
  const text = "# Use\n\n```\nrun\n```\n\nMore.\n";

  it("is written whole, or refused", async () => {
    expect((await edit({}, `create README.md\n${code(text)}`)).reason).toBe("ambiguous");
    for (const fenced of [`\`${code(text).trimEnd()}\``, fence(text, "md")]) {
      expect((await edit({}, `create README.md\n${fenced}`)).files).toEqual({ "README.md": text });
    }
    const tagged = text.replace("```", "```sh");
    expect((await edit({}, `create README.md\n${code(tagged)}`)).files).toEqual({ "README.md": tagged });
  });

  it("is not cut short inside a string", async () => {
    expect((await edit({}, `create a.py\n${fence(`HELP = """\n${text}"""`)}`)).reason).toBe("syntax");
  });
});

describe("a merge conflict", () => {
  const conflict = (ours, theirs) => `<<<<<<< HEAD\n${ours}\n=======\n${theirs}\n>>>>>>> topic`;
  const inPython = conflict("    return 1", "    x = 2\n    return x");
  const after = "\n\n\ndef g():\n    pass\n";

  it("is resolved by a block that quotes it", async () => {
    const { files } = await edit(
      { "a.py": `def f():\n${inPython}${after}` },
      `a.py\n${block(inPython, "    return 3")}`,
    );
    expect(files).toEqual({ "a.py": `def f():\n    return 3${after}` });
  });

  it.each([
    ["a.py", `def f():\n${inPython}`, "def f():\n    return 3", after],
    ["a.py", conflict("def f():\n    return 1", "def f(x):\n    return x"), "def f(x=1):\n    return x", after],
    ["a.js", `function f() {\n${conflict("  if (a) {", "  if (b) {")}\n  }\n}`, "function f() {\n  go();\n}", "\n"],
  ])("in %s is resolved by a rewrite of its function", async (path, old, now, rest) => {
    expect((await edit({ [path]: old + rest }, `edit ${path}::f\n${code(now)}`)).files).toEqual({ [path]: now + rest });
  });

  it("that reaches past the function is not half resolved", async () => {
    const files = { "a.py": `def f():\n${conflict("    return 1\nX = 1", "    return 2\nY = 1")}\n` };
    expect((await edit(files, `edit a.py::f\n${code("def f():\n    return 3")}`)).error).toContain("reaches beyond");
  });
});

describe("a Makefile's new command", () => {
  const files = { Makefile: "ifdef X\n  FLAGS = -g\nendif\nall: a \\\n    b\n\tcc a\n" };

  it("gets a tab, and other lines keep their spaces", async () => {
    const reply = `Makefile\n${block("\tcc a", "\tcc a\n    strip a \\\n      b\nclean:\n    V=1 rm a")}`;
    expect((await edit(files, reply)).files.Makefile).toBe(
      `${files.Makefile}\tstrip a \\\n      b\nclean:\n\tV=1 rm a\n`,
    );
  });

  it("is refused if its spaces were given as exact text", async () => {
    const edits = [{ oldText: "cc a", newText: "cc a\n    strip a" }];
    expect((await request(files, { kind: "replace", path: "Makefile", edits })).error).toContain("start with a tab");
  });
});

describe("syntax", () => {
  const replace = (path, frame, newText) =>
    request({ [path]: frame }, { kind: "replace", path, edits: [{ oldText: "HERE", newText }] });
  const [JS, C, JAVA, PY] = [
    "function f() {\n  return HERE;\n}\n",
    "int f(int a) {\n  return HERE;\n}\n",
    "class A {\n  int f() {\n    return HERE;\n  }\n}\n",
    "def f(a):\n    return HERE\n",
  ];

  it.each([
    ["a.jsx", JS, "<a>Q & A :)</a>"],
    ["a.c", C, "*va_arg(ap, int *)"],
    ["a.c", "int f() {\n  HERE();\n}\n", "#ifdef A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n  g"],
    ["templates/a.yaml", "labels:\n  HERE: 1\n", '{{- include "x" . }}\n  a'],
    ["a.py", "def f(a):\n    return a.b.HERE\n", "c\n\n\nclass B[T = int]:\n    pass"],
  ])("that only the grammar of %s lacks is applied, with a doubt", async (path, frame, text) => {
    const { files, doubts } = await replace(path, frame, text.replace(/^#/, "\n#"));
    expect(files[path]).toContain(text);
    expect(doubts[0]).toMatchObject({ path, line: expect.any(Number) });
  });

  it.each([
    ["a.js", JS, "1 2"],
    ["a.tsx", JS, "<a><b></a>"],
    ["a.c", C, "g(a"],
    ["a.c", C, "a +"],
    ["A.java", JAVA, "1;\n    return 2\n  }\n  int g() {\n    return 3"],
    ["a.rs", "fn f<'a>(a: &'a str) {\n    HERE;\n}\n", "if a { g(')')"],
    ["a.rb", "def f\n  HERE if a\nend\n", "if b\n  c"],
    ["a.py", PY, "a +"],
    ["a.py", PY, '"a'],
    ["a.py", PY, "a\nHere is the fix"],
    ["a.py", PY, "a\n<<<<<<< SEARCH"],
    ["a.py", PY, "a\nclass Cart.total(object):\n    pass"],
    ["a.yml", "a: HERE\n", "1\na: 2"],
    ["a.json", '{"a": "HERE"}\n', '", "b": "",}//'],
  ])("that is surely broken in %s is refused", async (path, frame, text) => {
    expect(await replace(path, frame, text)).toMatchObject({ reason: "syntax" });
  });
});
