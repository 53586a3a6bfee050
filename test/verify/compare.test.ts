import { expect, test } from "vitest";
import { compareReports } from "../../src/verify/compare.js";

function report(failed: string[], passed: string[], more = {}) {
  const failures = failed.map((test) => ({ test, message: "", frames: [] }));
  const status = failed.length > 0 ? "failed" : "passed";
  return { status, scope: "suite", command: "make", failures, passed, seconds: 0, ...more };
}
const only = (lists) => ({ fixed: [], broken: [], stillFailing: [], ...lists });

test("tests that failed before neither block nor count", () => {
  expect(compareReports(report(["f::a", "f::old"], ["f::b"]), report(["f::old", "f::b"], ["f::a"]))).toEqual({
    fixed: ["f::a"],
    broken: ["f::b"],
    stillFailing: ["f::old"],
  });
});

test("a test that vanishes from the whole suite is not fixed if it failed, and is broken if it passed", () => {
  expect(compareReports(report(["f::a"], ["f::b", "f::c"]), report([], ["f::c"]))).toEqual(
    only({ broken: ["f::b"], stillFailing: ["f::a"] }),
  );
});

test.each([{ scope: "failing" }, { status: "timeout" }, { bailed: true }])(
  "a run of part of the suite says nothing of the tests that it left out: %j",
  (more) => {
    const now = report([], ["f::a"], more);
    expect(compareReports(report(["f::a", "f::b"], ["f::c"]), now)).toEqual(only({ fixed: ["f::a"] }));
  },
);

test.each(["t/f.py", "t", "t/conftest.py", "make"])("a failure to load %s is fixed once its tests pass", (group) => {
  const before = report([group], []);
  expect(compareReports(before, report([], ["t/f.py::a", "t/f.py::b"]))).toEqual(only({ fixed: [group] }));
  expect(compareReports(before, report(["t/f.py::b"], ["t/f.py::a"]))).toEqual(
    only({ fixed: ["t/f.py::a"], stillFailing: ["t/f.py::b"] }),
  );
});

test("a file that failed to load is not fixed by the tests of another", () => {
  expect(compareReports(report(["f.py"], ["g.py::a"]), report([], ["g.py::a"])).fixed).toEqual([]);
});

test("where passes have no names, the exit code or the count of passes is the proof", () => {
  expect(compareReports(report(["a"], []), report([], ["make"])).fixed).toEqual(["a"]);
  const before = report(["a", "old"], [], { passCount: 5 });
  expect(compareReports(before, report(["old"], [], { passCount: 6 })).fixed).toEqual(["a"]);
  expect(compareReports(before, report(["old"], [], { passCount: 5 })).fixed).toEqual([]);
});
