import { describe, expect, test } from "vitest";
import { compareReports } from "../../src/verify/compare.js";
import { failureOf, lacks, linesOf, makeProject, namesOf, placesOf } from "./project.js";

const FILES = {
  "go.mod": "module example.com/m\n\ngo 1.21\n",
  "calc/calc.go": "package calc\nfunc Add(a, b int) int {\n\tif a > 5 {\n\t\treturn 0\n\t}\n\treturn a - b\n}\n",
  "calc/calc_test.go": `package calc
import "testing"
func TestAdd(t *testing.T) {
	t.Run("1+2 (small)", func(t *testing.T) { if got := Add(1, 2); got != 3 { t.Errorf("got %d", got) } })
	t.Run("big", func(t *testing.T) { Add(9, 1) })
}
func TestSkipped(t *testing.T) { t.Skip() }
`,
  "bad/bad.go": 'package bad\nvar x int = "text"\n',
  "bad/bad_test.go": 'package bad\nimport "testing"\nfunc TestBad(t *testing.T) {}\n',
  "crash/crash_test.go": `package crash
import "testing"
func third(a []int) int { return a[2] }
func TestCrash(t *testing.T) { t.Run("empty", func(t *testing.T) { third(nil) }) }
`,
};
const WRONG = "example.com/m/calc::TestAdd/1+2_(small)";
const CRASH = "example.com/m/crash::TestCrash/empty";

describe.skipIf(lacks("go version"))("go test", () => {
  test("-C stays the first option, and paths count from its folder", async () => {
    const inner = ["go.mod", "calc/calc.go", "calc/calc_test.go"].map((path) => [`server/${path}`, FILES[path]]);
    const report = await makeProject(Object.fromEntries(inner), "go test -C server ./...").rerun([WRONG]);
    expect([report.scope, namesOf(report)]).toEqual(["failing", [WRONG]]);
    expect(placesOf(report.failures[0])).toEqual(["server/calc/calc_test.go:4"]);
  });

  test("wrong answers, panics and build errors are read, selected again and fixed", async () => {
    const project = makeProject(FILES);
    const before = await project.run();
    expect([namesOf(before), before.passed]).toEqual([
      ["example.com/m/bad", WRONG, CRASH],
      ["example.com/m/calc::TestAdd/big"],
    ]);
    expect(failureOf(before, WRONG)).toMatchObject({
      message: "got -1",
      frames: [{ path: "calc/calc_test.go", line: 4 }],
    });
    expect(placesOf(failureOf(before, CRASH))).toEqual(["crash/crash_test.go:4", "crash/crash_test.go:3"]);
    expect(placesOf(failureOf(before, "example.com/m/bad"))).toEqual(["bad/bad.go:2"]);

    project.write("calc/calc.go", FILES["calc/calc.go"].replace("a - b", "a + b"));
    project.write("bad/bad.go", "package bad\n");
    const now = await project.rerun([WRONG, "example.com/m/bad"], { bail: true });
    expect(now).toMatchObject({ status: "passed", scope: "failing" });
    expect(compareReports(before, now).fixed.sort()).toEqual(["example.com/m/bad", WRONG]);
  });

  test("narrowing stays within the command, and a failing test is traced against the rest", async () => {
    const project = makeProject(FILES, "go test -vet=off ./calc/...");
    const report = await project.reach(["calc/calc_test.go", "bad/bad_test.go"]);
    expect([report.scope, namesOf(report)]).toEqual(["reachable", [WRONG]]);
    const [failing, passing] = await project.trace([WRONG]);
    expect([failing.test, failing.failed, passing.failed]).toEqual([WRONG, true, false]);
    expect(linesOf(failing, "calc/calc.go")).toContain(6);
    expect(linesOf(failing, "calc/calc.go")).not.toContain(4);
    expect(linesOf(passing, "calc/calc.go")).toContain(4);
    expect(project.litter()).toEqual([]);
  });
});
