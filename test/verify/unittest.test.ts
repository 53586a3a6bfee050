import { describe, expect, test } from "vitest";
import { compareReports } from "../../src/verify/compare.js";
import { failureOf, lacks, linesOf, makeProject, namesOf, placesOf } from "./project.js";

const FILES = {
  "calc.py": "def add(a, b):\n    return a - b\ndef zero():\n    return 0\n",
  "broken.py": "\ndef f(:\n",
  "tests/test_broken.py": "import broken\n",
  "tests/test_calc.py": `import unittest
from calc import add, zero
class Add(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        zero()
    def test_wrong(self):
        self.assertEqual(add(1, 2), 3)
    def test_parts(self):
        for n in (0, 1):
            with self.subTest(n=n):
                self.assertEqual(add(0, n), n)
    def test_right(self):
        pass
    @unittest.skip("later")
    def test_skipped(self):
        pass
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError("no database")
    def test_never(self):
        pass
`,
};
const WRONG = "tests/test_calc.py::Add::test_wrong";

describe.skipIf(lacks("python3 --version"))("unittest", () => {
  test("it is detected, read, narrowed and traced", async () => {
    const project = makeProject(FILES);
    const report = await project.run();
    expect(project.suite.runner).toBe("unittest");
    expect(report.passed).toEqual(["tests/test_calc.py::Add::test_right"]);
    expect(report.failures.map((failure) => [failure.test, failure.message, placesOf(failure)])).toEqual([
      ["tests/test_broken.py", expect.stringContaining("SyntaxError"), ["tests/test_broken.py:1", "broken.py:2"]],
      ["tests/test_calc.py::Add::test_parts", expect.stringMatching(/n=1.*-1 != 1/), ["tests/test_calc.py:12"]],
      [WRONG, "AssertionError: -1 != 3", ["tests/test_calc.py:8"]],
      ["tests/test_calc.py::Unready", "OSError: no database", ["tests/test_calc.py:21"]],
    ]);

    const again = await project.rerun(namesOf(report));
    expect([again.scope, namesOf(again), again.passed]).toEqual(["failing", namesOf(report), []]);
    const [trace] = await project.trace([WRONG]);
    expect([trace.test, linesOf(trace, "calc.py")]).toEqual([WRONG, [2, 4]]);
    expect(project.litter()).toEqual([]);
  });

  test("a module named in the command may fail to load, but a name that leads nowhere is an error", async () => {
    const named = await makeProject(
      FILES,
      "python3 -m unittest tests.test_broken tests.test_calc.Add.test_right",
    ).run();
    expect([namesOf(named), named.passed.length]).toEqual([["tests/test_broken.py"], 1]);
    expect((await makeProject(FILES, "python3 -m unittest nowhere").run()).status).toBe("error");
  });

  test("inside a script it is read from its text, and a fix shows in the count of passes", async () => {
    const project = makeProject({ ...FILES, "ci.sh": "python3 -m unittest discover -s tests" }, "sh ci.sh");
    const before = await project.run();
    expect(failureOf(before, "test_calc.Add.test_wrong")).toMatchObject({
      message: "AssertionError: -1 != 3",
      frames: [{ path: "tests/test_calc.py", line: 8 }],
    });
    project.write("calc.py", FILES["calc.py"].replace("a - b", "a + b"));
    expect(compareReports(before, await project.run())).toMatchObject({
      fixed: ["test_calc.Add.test_parts", "test_calc.Add.test_wrong"],
      broken: [],
    });
  });
});
