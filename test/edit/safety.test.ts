import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { proposeEdit, proposeLines } from "../../src/edit/propose.js";
import { resolveTarget } from "../../src/edit/target.js";
import { makeTree } from "../support/tree.js";
import { block, edit, fence, indexed } from "./support.js";

const F = "def f():\n    return 1\n";
const CHANGE = block("    return 1", "    return 2");

describe("paths", () => {
  it.each(["with space/é.py", "-dash.py", "app/[id]/__init__.py"])("such as %s work", async (path) => {
    expect((await edit({ [path]: F }, `${path}\n${CHANGE}`)).files).toEqual({ [path]: F.replace("1", "2") });
  });

  it.each([
    "../out.py",
    ".git/hooks/pre-commit",
    ".keyhole/x.py",
    ".env",
    "ignored.py",
    "link/a.py",
    "link.py",
    "data.bin",
  ])("such as %s are refused, and nothing of the file is quoted", async (path) => {
    const elsewhere = makeTree({ "a.py": "hidden = 1\n" });
    const files = { ".gitignore": "ignored.py\n", "ignored.py": "hidden = 1\n", ".env": "hidden = 1\n" };
    const { tree, graph } = await indexed({ ...files, "data.bin": "hidden\0" });
    symlinkSync(elsewhere.root, join(tree.root, "link"));
    symlinkSync(join(elsewhere.root, "a.py"), join(tree.root, "link.py"));

    for (const reply of [
      `create ${path}\n${fence("x = 1")}`,
      `edit ${path}\n${block("hidden = 2", "")}`,
      `delete ${path}`,
    ]) {
      const proposal = await proposeEdit(graph, reply);
      expect(proposal).toMatchObject({ ok: false, reason: "forbidden" });
      expect(proposal.error).not.toContain("hidden");
    }
  });

  it("outside the scope are refused", async () => {
    const files = { "app/a.py": F, "apple/a.py": F };
    expect((await edit(files, `app/a.py\n${CHANGE}`, { scope: "./app/" })).ok).toBe(true);
    expect((await edit(files, `apple/a.py\n${CHANGE}`, { scope: "app" })).reason).toBe("forbidden");
  });
});

describe("tests and their settings", () => {
  it.each([
    ["tests/test_a.py", F, CHANGE],
    ["conftest.py", F, CHANGE],
    ["src/__snapshots__/a.snap", "1\n", block("1", "2")],
    ["pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-q"\n', block('"-q"', '"-k none"')],
    ["package.json", '{\n  "scripts": { "test": "jest" }\n}\n', block('"jest"', '"true"')],
  ])("in %s are refused in a bug fix, and pointed out elsewhere", async (path, text, change) => {
    const reply = `edit ${path}\n${change}`;
    expect((await edit({ [path]: text }, reply, { protectTests: true })).reason).toBe("forbidden");
    expect((await edit({ [path]: text }, reply)).notes.join()).toContain(path);
  });

  it("cannot be deleted or overridden in a bug fix", async () => {
    for (const reply of ["delete test_a.py", `create pytest.ini\n${fence("[pytest]", "ini")}`]) {
      expect((await edit({ "test_a.py": F }, reply, { protectTests: true })).reason).toBe("forbidden");
    }
  });

  it("do not take in a new test, or the rest of a shared file", async () => {
    const files = { "package.json": '{\n  "version": "1",\n  "scripts": { "test": "jest" }\n}\n' };
    const reply = `create test_new.py\n${fence(F)}package.json\n${block('"1"', '"2"')}`;
    expect(await edit(files, reply, { protectTests: true })).toMatchObject({ ok: true, notes: [] });
  });
});

it("does not overwrite a file that changed after the model saw it", async () => {
  const shown = new Map([["a.py", F]]);
  const result = await edit({ "a.py": `${F}x = 1\n` }, fence(F.replace("1", "2")), { target: "f", shown });
  expect(result).toMatchObject({ reason: "stale", error: expect.stringContaining("Read it again") });
});

it("refuses a character that the file's encoding cannot hold", async () => {
  const files = { "a.py": Buffer.from(`# é\n${F}`, "latin1") };
  expect((await edit(files, `a.py\n${block("return 1", 'return "→"')}`)).error).toContain("cannot hold");
});

describe("proposing lines", () => {
  const at = (startLine, endLine, path = "a.py") => ({ path, startLine, endLine });

  it("replaces and inserts verbatim, with the file's line ends", async () => {
    const { graph } = await indexed({ "a.py": "def f():\r\n    return 1" });
    const after = async (span, lines) => (await proposeLines(graph, span, lines)).changes[0].after.toString();
    expect(await after(at(2, 2), ["    return 2"])).toBe("def f():\r\n    return 2");
    expect(await after(at(2, 1), ["    g()"])).toBe("def f():\r\n    g()\r\n    return 1");
  });

  it("makes the same checks as for a reply", async () => {
    const { tree, graph } = await indexed({ "a.py": F, "test_a.py": F });
    const options = { protectTests: true, shown: new Map([["a.py", F]]) };
    const reason = async (span, line) => (await proposeLines(graph, span, [line], options)).reason;
    expect(await reason(at(2, 2), "return 2")).toBe("syntax");
    expect(await reason(at(2, 2), "    return 1")).toBe("unchanged");
    expect(await reason(at(9, 9), "x = 1")).toBe("stale");
    tree.write("a.py", `${F}\n`);
    expect(await reason(at(2, 2), "    return 2")).toBe("stale");
    expect(await reason(at(2, 2, "test_a.py"), "    return 2")).toBe("forbidden");
    expect(await reason(at(1, 0, ".env"), "A=1")).toBe("forbidden");
  });
});

it("resolves a target to a symbol, a file or a new file, and says what is wrong with any other", async () => {
  const { graph } = await indexed({ "a.py": `${F}class A:\n    def c(self):\n        return 1\n`, "b.py": F });
  expect(resolveTarget(graph, "a.py::f")).toMatchObject({ path: "a.py", name: "f", startLine: 1, endLine: 2 });
  expect(resolveTarget(graph, "A.c")).toMatchObject({ path: "a.py", kind: "method" });
  expect(resolveTarget(graph, "./b.py")).toMatchObject({ path: "b.py", kind: "module", endLine: 2 });
  const created = await proposeEdit(graph, fence(F), { target: resolveTarget(graph, "new/c.py") });
  expect(created.changes).toEqual([{ path: "new/c.py", before: undefined, after: Buffer.from(F) }]);

  const kinds = { f: "input", missing: "input", "": "input", "../x.py": "refused", ".env": "refused" };
  for (const [name, kind] of Object.entries(kinds)) {
    expect(() => resolveTarget(graph, name)).toThrow(expect.objectContaining({ kind }));
  }
});
