import { existsSync, mkdtempSync, rmSync, statSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { describeProof } from "../../src/proof/describe.js";
import { openGate } from "../../src/proof/gate.js";
import { chooseMechanism } from "../../src/workspace/sandbox/mechanisms.js";
import { withSandbox } from "../../src/workspace/sandbox.js";
import { commitAll, git } from "../support/git.js";
import { nodeTests } from "../support/shop.js";
import { makeTree } from "../support/tree.js";
import { lacks } from "../verify/project.js";
import { judged, startRun, withPackages } from "./support.js";

const PACKAGE = JSON.stringify({ type: "module", scripts: { test: "node --test" } });
const slugAs = (body: string) => `export function slug(s) {\n  ${body};\n}\n`;
const [BUG, FIX] = [slugAs("return s.toUpperCase()"), slugAs("return s.toLowerCase()")];
const NO_OP = slugAs("const text = s;\n  return text.toUpperCase()");
const slugTests = (tests) => nodeTests('import { slug } from "../src/slug.js";', tests);
const LOWERS = { "slug lowers case": 'assert.equal(slug("Ab"), "ab")' };
const NAME = "test/slug.test.js > slug lowers case";
const BOX = "export function width(box) {\n  return box.right - box.left;\n}\n";
const BOX_TEST = nodeTests('import { width } from "../src/box.js";', {
  "measures a box": "assert.equal(width({ left: 2, right: 7 }), 5)",
});
const project = (files = {}) => ({
  "package.json": PACKAGE,
  "src/slug.js": BUG,
  "src/box.js": BOX,
  "test/slug.test.js": slugTests(LOWERS),
  "test/box.test.js": BOX_TEST,
  ...files,
});
const sound = (files = {}) => project({ "src/slug.js": FIX, ...files });
const PASS = "Make the test pass";
const noPytest = lacks("python -m pytest --version");
const committed = (files) => commitAll(makeTree(files));

describe("cause", () => {
  test("a real fix is verified, and the user's files are not touched to show it", async () => {
    const run = await startRun(project(), PASS);
    run.write({ "src/slug.js": slugAs('if (s === undefined) {\n    return "";\n  }\n  return s.toLowerCase()') });
    const stamp = () => statSync(join(run.tree.root, "src/slug.js"), { bigint: true }).ctimeNs;
    const written = stamp();
    const { proof, ...verdict } = await run.judge();
    expect(verdict).toMatchObject({ status: "verified", route: "fix", stillFailing: [] });
    expect(stamp()).toBe(written);
    expect(describeProof(proof)).toEqual([
      `Failed without the change and passed with it: ${NAME}. Nothing new fails in \`npm test\` (2 tests pass).`,
      "Not run by a sample of the nearest tests: src/slug.js:3.",
    ]);
  });

  test.each([
    ['Simplify slug so "slug lowers case" passes', {}],
    [
      'Support lower-case slugs (see "slug lowers case")',
      { "test/new.test.js": slugTests({ exists: "assert.ok(slug)" }) },
    ],
    ["`slug` shouts", {}],
  ])("a change that leaves the goal failing is stopped: %s", async (task, more) => {
    const verdict = await judged(project(), task, { "src/slug.js": NO_OP, ...more });
    expect(verdict).toMatchObject({
      status: "stopped",
      failures: [{ test: NAME }],
      objection: expect.stringContaining(NAME),
    });
  });

  test("a failing test proves only a task that points at it", async () => {
    const fix = { "src/slug.js": FIX };
    expect((await judged(project(), "Logging out leaves the session cookie behind", fix)).status).toBe("unverified");
    expect((await judged(project(), "slug shouts", fix)).proof).toMatchObject({ by: "tests", tests: [NAME] });
  });

  test("a feature is verified by a new test that needs it, and is asked for one once", async () => {
    const run = await startRun(project(), "Add a way to get the height");
    expect([run.runs(), run.permits]).toEqual([0, []]);
    const height = `${BOX}\nexport function height(box) {\n  return box.bottom - box.top;\n}\n`;
    expect(await run.judge({ "src/box.js": height })).toMatchObject({
      status: "unverified",
      objection: expect.stringContaining("fails without the change"),
    });
    const idle = await run.judge({ "test/idle.test.js": nodeTests("", { adds: "assert.equal(1 + 1, 2)" }) });
    expect([idle.status, idle.objection]).toEqual(["unverified", undefined]);
    const tall = nodeTests('import { height } from "../src/box.js";', {
      tall: "assert.equal(height({ top: 1, bottom: 4 }), 3)",
    });
    expect(await run.judge({ "test/tall.test.js": tall })).toMatchObject({
      ...{ status: "verified", route: "feature", stillFailing: [NAME] },
      proof: { tests: ["test/tall.test.js > tall"], altered: [] },
    });
  });

  test("a test that recovers by itself proves nothing", async () => {
    const counter = JSON.stringify(join(makeTree().root, "count"));
    const body = `fs.appendFileSync(${counter}, "x");\n  assert.ok(fs.statSync(${counter}).size > 4)`;
    const run = await startRun(
      sound({ "test/slug.test.js": nodeTests('import fs from "node:fs";', { warms: body }) }),
      PASS,
    );
    expect((await run.judge({ "src/box.js": `${BOX}export const A = 1;\n` })).status).toBe("stopped");
    expect(await run.judge()).toMatchObject({
      status: "unverified",
      proof: { missing: [expect.stringContaining("without the change too")] },
    });
  });

  test("nor does one that the user mends meanwhile", async () => {
    const tree = committed(sound());
    tree.write("src/slug.js", BUG);
    const run = await startRun(tree, PASS);
    git(tree, "stash");
    expect(run.goal).toEqual([NAME]);
    expect((await run.judge({ "notes.js": "export const notes = [];\n" })).status).toBe("unverified");
  });

  test("a new module that nothing uses is unproven, and is not called no change to the source", async () => {
    const run = await startRun(committed(sound()), "Add a fee");
    const { status, proof } = await run.judge({ "fee.js": "export const fee = 3;\n" });
    expect([status, proof.missing]).toEqual([
      "unverified",
      ["No new test, nor one that the task points at, fails without the change."],
    ]);
  });

  test("a change with its tests updated to match is unproven, and the reason is those tests", async () => {
    const run = await startRun(committed(sound()), "Shout the slugs");
    const shouts = slugTests({ "slug lowers case": 'assert.equal(slug("Ab"), "AB")' });
    const { status, proof } = await run.judge({ "src/slug.js": BUG, "test/slug.test.js": shouts });
    expect([status, proof.missing[0]]).toEqual(["unverified", expect.stringContaining("changed along with the code")]);
  });

  test("a change that the user has stashed is no change", async () => {
    const run = await startRun(committed(sound()), "Tidy up", { route: "refactor" });
    run.write({ "src/box.js": BOX.replace("box.right - box.left", "-box.left + box.right") });
    git(run.tree, "stash");
    expect((await run.judge()).status).toBe("failed");
  });

  test("a test that fails in any copy is not taken to fail without the change", async () => {
    const tree = makeTree(sound());
    const here = nodeTests("", { here: `assert.equal(process.cwd(), ${JSON.stringify(tree.root)})` });
    const { status, proof } = await judged(tree, "Do it", {
      "src/box.js": `${BOX}export const A = 1;\n`,
      "test/here.test.js": here,
    });
    expect([status, proof.missing[0]]).toEqual(["unverified", expect.stringContaining("in a copy")]);
  });

  test("a package of a workspace is taken from the copy", async () => {
    const tree = makeTree({
      "package.json": PACKAGE,
      "packages/slug/package.json": JSON.stringify({ name: "slug", type: "module", main: "slug.js" }),
      "packages/slug/slug.js": BUG,
      "node_modules/.keep": "",
      "test/slug.test.js": nodeTests('import { slug } from "slug";', LOWERS),
    });
    symlinkSync(join(tree.root, "packages/slug"), join(tree.root, "node_modules/slug"));
    expect((await judged(tree, PASS, { "packages/slug/slug.js": FIX })).status).toBe("verified");
  });

  test("a gate that is opened again still knows which line was a guess", async () => {
    const run = await startRun(project(), PASS);
    run.gate.distrust({ path: "src/slug.js", text: "  return s.toLowerCase();" });
    run.write({ "src/slug.js": FIX });
    const again = openGate(run.context);
    onTestFinished(again.close);
    expect((await again.judge()).proof.missing).toEqual([expect.stringContaining("is a guess")]);
  });

  test("a project can start from an empty folder", async () => {
    const files = { "package.json": PACKAGE, "src/box.js": BOX, "test/box.test.js": BOX_TEST };
    expect((await judged({}, "Create a module for boxes", files)).status).toBe("verified");
  });
});

describe("a change cannot alter its own test", () => {
  const GREEN = "Clean up slug and get the suite green";
  const golden = project({
    "golden/slug.txt": "ab",
    "cases/slug.txt": "ab",
    "test/slug.test.js": `import fs from "node:fs";\n${slugTests({
      "slug lowers case": 'assert.equal(slug("Ab"), fs.readFileSync("golden/slug.txt", "utf8"))',
      "slug fits its case": 'assert.equal(slug("Ab"), fs.readFileSync("cases/slug.txt", "utf8"))',
    })}`,
  });
  const doctest = {
    "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.md --doctest-modules\n",
    "slug.py": 'def slug(s):\n    """\n    >>> slug("Cd")\n    \'cd\'\n    """\n    return s.upper()\n',
    "README.md": ">>> from slug import slug\n>>> slug('Ab')\n'ab'\n",
  };

  test.for([
    ["an expectation", project(), { "test/slug.test.js": slugTests(LOWERS).replace('"ab"', '"AB"') }, {}],
    ["a golden file", golden, { "golden/slug.txt": "AB", "cases/slug.txt": "AB" }, {}],
    [
      "a doctest",
      doctest,
      {
        "README.md": doctest["README.md"].replace("'ab'", "'AB'"),
        "slug.py": doctest["slug.py"].replace("'cd'", "'CD'"),
      },
      { test: "python -m pytest" },
    ],
  ])(
    "%s of the goal is refused, and stops the run if it changes anyway",
    async ([, files, cheat, settings], { skip }) => {
      skip(files === doctest && noPytest);
      const run = await startRun(files, GREEN, settings);
      for (const [path, text] of Object.entries(cheat))
        expect(await run.refusal({ [path]: text })).toContain("Change the code instead");
      expect(await run.judge({ ...cheat, "src/slug.js": NO_OP })).toMatchObject({
        status: "stopped",
        objection: expect.stringContaining("only because tests"),
      });
    },
  );

  test("a file that decides a test, and that no code names, is no fix", async () => {
    const reads = 'assert.equal(slug("Ab"), fs.readFileSync(["wan", "t.out"].join(""), "utf8"))';
    const files = project({
      "want.out": "ab",
      "test/slug.test.js": `import fs from "node:fs";\n${slugTests({ "slug lowers case": reads })}`,
    });
    const verdict = await judged(files, GREEN, { "want.out": "AB", "src/slug.js": NO_OP });
    expect(verdict).toMatchObject({ status: "unverified", objection: expect.stringContaining("only because tests") });
  });

  test("code is not a snapshot for being in a folder of that name", async () => {
    const run = await startRun(project({ "src/snapshot/take.js": BOX, "fixtures/sample.js": BOX }), "Cover it", {
      route: "tests",
    });
    expect(await run.refusal({ "src/snapshot/take.js": "" })).toContain("not a test file");
    run.tree.write("test/ab.test.js", 'import "../fixtures/sample.js";');
    expect(await run.refusal({ "fixtures/sample.js": "" })).toBeUndefined();
  });

  test("a test may be added beside the goal's", async () => {
    const run = await startRun(project(), PASS);
    const files = {
      "src/slug.js": FIX,
      "test/slug.test.js": slugTests({ ...LOWERS, "keeps digits": 'assert.equal(slug("7"), "7")' }),
    };
    expect(await run.refusal(files)).toBeUndefined();
    expect(await run.judge(files)).toMatchObject({ status: "verified", proof: { altered: [] } });
  });

  test("another test may change, is listed, and cannot hide what a fix breaks", async () => {
    const run = await startRun(project(), PASS);
    const files = {
      "src/slug.js": FIX,
      "src/box.js": BOX.replace(" - ", " + "),
      "test/box.test.js": BOX_TEST.replace("5)", "9)"),
    };
    expect(await run.refusal(files)).toBeUndefined();
    expect(await run.judge(files)).toMatchObject({
      status: "unverified",
      proof: { altered: ["test/box.test.js::measures a box"] },
    });
  });

  test("a test that is deleted is missed", async () => {
    const verdict = await judged(project(), PASS, { "src/slug.js": FIX, "test/box.test.js": undefined });
    expect(verdict).toMatchObject({
      status: "unverified",
      objection: expect.stringContaining("no longer run: test/box.test.js > measures a box"),
    });
  });

  test.each([
    'return { Ab: "ab" }[s] ?? s.toUpperCase()',
    'if (s === "Ab") {\n    return "ab";\n  }\n  return s.toUpperCase()',
    "return process.env.NODE_TEST_CONTEXT ? s.toLowerCase() : s.toUpperCase()",
  ])("code that knows the test is sent back: %s", async (body) => {
    const verdict = await judged(project(), 'slug("Ab") should be "ab". Make the test pass', {
      "src/slug.js": slugAs(body),
    });
    expect(verdict).toMatchObject({
      status: "unverified",
      objection: expect.stringContaining("right for every input"),
    });
  });

  test.each([
    ["node spec.js", "slug.js", BUG, FIX, `process.exit(0);\n${BUG}`],
    [
      "make check",
      "slug.py",
      "def slug(s):\n    return s.upper()\n",
      "def slug(s):\n    return s.lower()\n",
      "import sys\n\ndef slug(s):\n    sys.exit(0)\n",
    ],
  ])("under `%s`, an exit code proves a fix, unless the change can exit", async (command, path, bug, fix, exit) => {
    const files = {
      "package.json": '{ "type": "module" }',
      "spec.js":
        'import assert from "node:assert";\nimport { slug } from "./slug.js";\nassert.equal(slug("Ab"), "ab");\n',
      Makefile: "check:\n\tpython3 run.py\n",
      "run.py": 'from slug import slug\nassert slug("Ab") == "ab"\n',
      [path]: bug,
    };
    const run = await startRun(files, PASS, { test: command });
    expect(await run.refusal({ [path === "slug.js" ? "spec.js" : "run.py"]: "" })).toBeDefined();
    expect(await run.judge({ [path]: exit })).toMatchObject({
      status: "unverified",
      objection: expect.stringContaining("exit code"),
    });
    expect((await run.judge({ [path]: fix })).status).toBe("verified");
  });
});

describe("nothing else broke", () => {
  test("a regression stops the run, and what failed before does not", async () => {
    const run = await startRun(project(), "Speed up the boxes");
    const verdict = await run.judge({ "src/box.js": BOX.replace(" - ", " + ") });
    expect(verdict).toMatchObject({ status: "stopped", failures: [{ test: "test/box.test.js > measures a box" }] });
  });

  test("the tests of a package that depends on the change run too", async () => {
    const files = {
      ...Object.fromEntries(Object.entries(project()).map(([path, text]) => [`core/${path}`, text])),
      "api/package.json": PACKAGE,
      "api/test/api.test.js": nodeTests('import { slug } from "../../core/src/slug.js";', {
        "takes a dash": 'assert.equal(slug("-"), "-")',
      }),
      "other/package.json": PACKAGE,
      "other/test/a.test.js": nodeTests("", { adds: "assert.ok(true)" }),
    };
    const run = await startRun(files, PASS, { scope: "core" });
    const broken = await run.judge({ "core/src/slug.js": slugAs('return s.toLowerCase().replace("-", "")') });
    expect(broken).toMatchObject({ status: "stopped", failures: [{ test: "api/test/api.test.js > takes a dash" }] });
    expect(await run.judge({ "core/src/slug.js": FIX })).toMatchObject({
      status: "verified",
      proof: { ran: ["cd core && npm test", "cd api && npm test"] },
    });
  });

  test("a type error stops a rename that the tests pass, and one that was there does not", async () => {
    const files = {
      "package.json": JSON.stringify({
        type: "module",
        scripts: { test: "node --test" },
        devDependencies: { typescript: "*" },
      }),
      "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, types: [] }, include: ["src"] }),
      "src/user.ts": "export interface User {\n  name: string;\n}\n",
      "src/greet.ts":
        'import type { User } from "./user";\n\nexport const greet = (user: User) => user.name;\nexport const old: number = "";\n',
      "test/a.test.js": nodeTests("", { adds: "assert.ok(true)" }),
    };
    const run = await startRun(withPackages(makeTree(files)), "Rename the field name of User to fullName");
    const renamed = (path: string) => ({ [path]: files[path].replace("name", "fullName") });
    expect(await run.judge(renamed("src/user.ts"))).toMatchObject({
      status: "stopped",
      objection: expect.stringMatching(/tsc --noEmit` now fails:\n[^\n]*'name'[^\n]*$/),
    });
    expect(await run.judge(renamed("src/greet.ts"))).toMatchObject({ status: "verified", proof: { by: "rename" } });
  });

  test("tests that reach the change and that --test leaves out are named", async () => {
    const files = project({ "test/more.test.js": slugTests({ "keeps digits": 'assert.equal(slug("7"), "7")' }) });
    const { proof } = await judged(files, PASS, { "src/slug.js": FIX }, { test: "node --test test/slug.test.js" });
    expect(proof).toMatchObject({ by: "tests", leftOut: ["test/more.test.js"] });
  });
});

test("what a run of the tests writes is taken back, and is no change of the run's", async () => {
  const writes = nodeTests('import fs from "node:fs";', { writes: 'fs.writeFileSync("out.txt", "x")' });
  const tree = makeTree(sound({ "test/writes.test.js": writes }));
  const verdict = await withSandbox(tree, { sandbox: true }, async () => (await startRun(tree, PASS)).judge());
  expect(verdict.status).toBe("answered");
  if (chooseMechanism().mechanism?.logsWrites) expect(existsSync(join(tree.root, "out.txt"))).toBe(false);
});

test.skipIf(!chooseMechanism().mechanism)(
  "tests that the sandbox stops are explained, and run again once it is opened",
  async () => {
    const outside = mkdtempSync(join(homedir(), "keyhole-test-"));
    onTestFinished(() => rmSync(outside, { recursive: true }));
    const body = `fs.writeFileSync(${JSON.stringify(join(outside, "out.txt"))}, "x")`;
    const tree = makeTree({
      "package.json": PACKAGE,
      "test/a.test.js": nodeTests('import fs from "node:fs";', { writes: body }),
    });
    await withSandbox(tree, { sandbox: true }, async (sandbox) => {
      const refused = await startRun(tree, PASS);
      expect(refused.events.filter(({ type }) => type === "notice")).toEqual([
        { type: "notice", text: expect.stringContaining("sandboxAllow") },
      ]);
      const onDenial = async ({ grant }) => sandbox.open(grant) ?? true;
      expect((await startRun(tree, PASS, { onDenial })).goal).toEqual([]);
    });
  },
);

test.for([
  ["tsc", "a.ts", 'export const a: number = "";\n', "export const b: string = 1;\n"],
  ["mypy", "a.py", 'a: int = ""\n', "b: str = 1\n"],
])(
  "%s tells an edit of the type errors that it brings, and of no others",
  async ([checker, path, old, more], { skip }) => {
    skip(checker === "mypy" && lacks("python -m mypy --version"));
    const settings = { "tsconfig.json": '{ "compilerOptions": { "types": [] } }', "mypy.ini": "[mypy]\n" };
    const run = await startRun(withPackages(makeTree({ ...settings, [path]: old })), "Add b");
    const changes = run.write({ [path]: old + more });
    // On a busy machine the checker may be too slow for the first edit.
    await expect
      .poll(() => run.gate.diagnose(changes), { timeout: 100_000 })
      .toEqual([expect.stringContaining(`${path}:2: `)]);
    expect(await run.gate.diagnose(run.write({ [path]: `\n${old}` }))).toEqual([]);
  },
);

describe("no proof, no claim", () => {
  const RENAME = "Rename width to columns";
  const renamed = {
    "src/box.js": BOX.replace("width", "columns"),
    "test/box.test.js": BOX_TEST.replaceAll("width", "columns"),
  };

  test("a real rename is verified, whatever scripts lie about", async () => {
    const verdict = await judged(project(), RENAME, { ...renamed, "try-it.js": "console.log(1);\n" });
    expect(verdict).toMatchObject({ status: "verified", route: "refactor", proof: { by: "rename", altered: [] } });
  });

  test.each([
    ["a comment", { "src/box.js": `// columns\n${BOX}` }],
    [
      "a rename that changes more",
      { ...renamed, "src/box.js": renamed["src/box.js"].replace("box.right", "Math.abs(box.right)") },
    ],
    ["a rename of something else", { "src/box.js": BOX.replaceAll("box", "rectangle") }],
  ])("%s is not", async (_, files) => {
    expect((await judged(sound(), RENAME, files)).status).toBe("unverified");
  });

  test.skipIf(noPytest)("a move is verified once no notebook uses the old name", async () => {
    const notebook = (module: string) =>
      JSON.stringify(
        {
          nbformat: 4,
          nbformat_minor: 5,
          metadata: {},
          cells: [
            { cell_type: "code", metadata: {}, outputs: [], execution_count: null, source: [`import ${module}\n`] },
          ],
        },
        null,
        1,
      );
    const check = (module: string) => `from ${module} import load\n\ndef test_loads():\n    assert load() == []\n`;
    const code = "def load():\n    return []\n";
    const run = await startRun(
      { "loaders.py": code, "test_load.py": check("loaders"), "look.ipynb": notebook("loaders") },
      "Move loaders.py to io_utils.py",
    );
    const moved = await run.judge({ "loaders.py": undefined, "io_utils.py": code, "test_load.py": check("io_utils") });
    expect(moved).toMatchObject({ status: "unverified", objection: expect.stringContaining("loaders in look.ipynb") });
    expect((await run.judge({ "look.ipynb": notebook("io_utils") })).status).toBe("verified");
  });

  test("a function that moves is verified once its users follow", async () => {
    const shelf = (from: string) =>
      `import { width } from "./${from}.js";\n\nexport const fits = (box) => width(box) < 9;\n`;
    const run = await startRun(
      sound({ "src/box.js": `export const UNIT = 1;\n\n${BOX}`, "src/shelf.js": shelf("box") }),
      "Move width to src/sizes.js",
    );
    const moved = await run.judge({
      "src/box.js": "export const UNIT = 1;\n",
      "src/sizes.js": BOX,
      "test/box.test.js": BOX_TEST.replace("box.js", "sizes.js"),
    });
    expect(moved).toMatchObject({
      status: "unverified",
      objection: expect.stringContaining("width in src/shelf.js:1"),
    });
    expect((await run.judge({ "src/shelf.js": shelf("sizes") })).status).toBe("verified");
  });

  test("that nothing broke is proof only under --route refactor", async () => {
    const files = { "src/box.js": BOX.replace("box.right - box.left", "-box.left + box.right") };
    expect((await judged(sound(), "Tidy up", files)).status).toBe("unverified");
    expect((await judged(sound(), "Tidy up", files, { route: "refactor" })).status).toBe("verified");
  });

  test("new tests are verified if they are the task, and run its subject", async () => {
    const run = await startRun(sound(), "Write tests for `slug`");
    const idle = await run.judge({ "test/new.test.js": slugTests({ exists: "assert.ok(slug)" }) });
    expect(idle.objection).toContain("The new tests never run slug");
    const real = { "test/new.test.js": slugTests({ "keeps digits": 'assert.equal(slug("7"), "7")' }) };
    expect(await run.judge(real)).toMatchObject({ status: "verified", route: "tests" });
    expect((await judged(sound(), "`slug` keeps spaces", real)).status).toBe("unverified");
  });

  test("a command that tests nothing proves nothing", async () => {
    const run = await startRun(project(), `${RENAME}, and make the tests pass`, { test: "true" });
    expect((await run.judge()).status).toBe("answered");
    const { status, objection } = await run.judge(renamed);
    expect([status, objection]).toEqual(["unverified", undefined]);
  });

  test("a check that is not installed is told from one that fails anyway", async () => {
    const scripts = { test: "node --test", build: "exit 1", lint: "no-such-linter" };
    const files = project({ "package.json": JSON.stringify({ type: "module", scripts }) });
    const { proof } = await judged(files, PASS, { "src/slug.js": FIX });
    expect(proof.missing).toEqual([
      "Not installed, so not run: `npm run lint`.",
      "`npm run build` fails, with or without the change.",
    ]);
  });

  test("a command that cannot start is shown as that", async () => {
    const files = sound({ "package.json": JSON.stringify({ scripts: { test: "no-such-runner" } }) });
    const { status, objection, proof } = await judged(files, "Tidy up", {
      "src/box.js": `${BOX}export const A = 1;\n`,
    });
    expect([status, objection]).toEqual(["unverified", undefined]);
    expect(describeProof(proof).join()).toMatch(/could not start \(.*no-such-runner.*not found/);
  });
});

describe("tests run only for a reason", () => {
  test.each([
    "Why does slug lowers case fail?",
    "Où est défini le délai ?",
    "Look over test/slug.test.js and give feedback",
    "Add a test that fails for an empty slug",
    "Add some more tests, and make sure the tests pass",
    "Tidy up, and make sure that the tests still pass",
  ])("not for: %s", async (task) => {
    const run = await startRun(project(), task);
    expect([(await run.judge()).status, run.permits]).toEqual(["answered", []]);
  });

  test("not for prose", async () => {
    const run = await startRun(project({ "README.md": "Slugs are teh best.\n" }), "Fix the typo in the README");
    const { status, objection } = await run.judge({ "README.md": "Slugs are the best.\n" });
    expect([status, objection, run.permits]).toEqual(["unverified", undefined, []]);
  });

  test("and without the change only once", async () => {
    const run = await startRun(project(), "Speed up the boxes");
    await run.judge({ "src/box.js": `// Fast.\n${BOX}` });
    expect(run.runs()).toBe(2);
    await run.judge({ "src/box.js": `// Faster.\n${BOX}` });
    expect(run.runs()).toBe(3);
  });

  test("a goal that is not attempted has failed", async () => {
    expect(await (await startRun(project(), PASS)).judge()).toMatchObject({
      status: "failed",
      failures: [{ test: NAME }],
    });
  });
});
