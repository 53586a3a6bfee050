import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { childEnvironment } from "../../src/secrets.js";
import { environment } from "../../src/verify/launch.js";
import { readCargoOutput } from "../../src/verify/runners/cargo-output.js";
import { findSuite } from "../../src/verify/suite.js";
import { makeTree } from "../support/tree.js";
import { placesOf, replay } from "./project.js";

// Nothing here runs on Windows. Commands are only built, and output is written in the form that Windows gives it.

describe("commands for cmd.exe", () => {
  const { platform } = process;
  const pretend = (value: string) => Object.defineProperty(process, "platform", { value });
  afterEach(() => pretend(platform));

  test("the user's `Path` reaches the tests", () => {
    pretend("win32");
    const { env } = process;
    onTestFinished(() => {
      process.env = env;
    });
    process.env = new Proxy(
      { Path: "C:\\tools" },
      { get: (all, name) => (/^path$/i.test(String(name)) ? all.Path : undefined) },
    );
    const paths = Object.entries(childEnvironment(environment({ command: "test" }, "scratch"))).filter(([name]) =>
      /^path$/i.test(name),
    );
    expect(paths).toEqual([["PATH", "C:\\tools"]]);
  });

  test.each([
    [{ "build.gradle": "", gradlew: "", "gradlew.bat": "" }, ".\\gradlew.bat test", "gradle"],
    [{ "pom.xml": "", mvnw: "", "mvnw.cmd": "" }, ".\\mvnw.cmd test", "maven"],
    [{ "test_a.py": "", ".venv/Scripts/python.exe": "" }, ".venv\\Scripts\\python.exe -m pytest", "pytest"],
    [
      { "test_a.py": "", "src/a.py": "", ".conda/python.exe": "" },
      'set "PYTHONPATH=src" && .conda\\python.exe -m pytest',
      "pytest",
    ],
    [{ "my apps/api/go.mod": "" }, 'cd "my apps\\api" && go test ./...', "go test"],
  ])("%j is tested by %s", (files, command, runner) => {
    const tree = makeTree(files);
    pretend("win32");
    expect(findSuite(tree)).toMatchObject({ command, runner });
  });

  test("a backslash and a single quote are ordinary characters", () => {
    const tree = makeTree();
    pretend("win32");
    const { call } = findSuite(
      tree,
      String.raw`"C:\Program Files\Python\Scripts\pytest.exe" tests\it's\ -k "a b"`,
    ).known;
    expect(call.args.map(({ text }) => text)).toEqual(["tests\\it's\\", "-k", "a b"]);
  });
});

// Elsewhere `C:` is a folder like any other, so a frame is found only if its drive letter was kept.
test.each([
  [String.raw`  File "C:\my app\a.py", line 3, in f`, "C:/my app/a.py"],
  [String.raw`    at add (C:\my app\a.js:3:9)`, "C:/my app/a.js"],
  [String.raw`   at App.Calc.Add(Int32 a) in C:\my app\Calc.cs:line 3`, "C:/my app/Calc.cs"],
  ["\tC:/my app/a.go:3 +0x1d", "C:/my app/a.go"],
  [String.raw`C:\my app\Calc.cs(3,9): error CS0103: No 'c' [C:\my app\App.csproj]`, "C:/my app/Calc.cs"],
  ["[ERROR] /C:/my app/Calc.java:[3,9] cannot find symbol", "C:/my app/Calc.java"],
  [String.raw`C:\my app\Calc.java:3: error: cannot find symbol`, "C:/my app/Calc.java"],
  [String.raw`src\a.py:3: error: Name "b" is not defined  [name-defined]`, "src/a.py"],
  [String.raw`.\a.go:3:9: undefined: b`, "a.go"],
  ["error[E0425]: cannot find value `c`\r\n --> src\\lib.rs:3:9", "src/lib.rs"],
])("%s has its frame", async (line, path) => {
  const { failures } = await replay(`starting\r\n${line}\r\n`, 1, { [path]: "", "other/a.py": "" });
  expect(failures.map(placesOf)).toEqual([[`${path}:3`]]);
});

test("cmd.exe's words for a missing runner are an error", async () => {
  const report = await replay(
    "'pytest' is not recognized as an internal or external command,\r\noperable program or batch file.\r\n",
    1,
  );
  expect(report.status).toBe("error");
});

test("cargo's tests have the same names", () => {
  const tree = makeTree({ "src/lib.rs": "" });
  const output = String.raw`     Running unittests src\lib.rs (target\debug\deps\calc-1.exe)

running 1 test
test tests::adds ... ok

test result: ok. 1 passed; 0 failed`;
  expect(readCargoOutput(output.replaceAll("\n", "\r\n"), tree, tree.root).events).toEqual([
    { kind: "passed", test: "src/lib.rs::tests::adds" },
  ]);
});
