import { describe, expect, test } from "vitest";
import { compareReports } from "../../src/verify/compare.js";
import { editUnseen, failureOf, lacks, makeProject, namesOf, placesOf } from "./project.js";

const crate = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const LIBRARY = `/// \`\`\`
/// assert_eq!(calc::add(1, 2), 3);
/// \`\`\`
pub fn add(a: i32, b: i32) -> i32 { a - b }
pub fn third(a: &[i32]) -> i32 { a[2] }
#[cfg(test)]
mod tests {
    #[test] fn adds() { println!("test fake ... ok"); assert_eq!(super::add(1, 2), 3); }
    #[test] fn zero() { assert_eq!(super::add(1, 0), 1); }
    #[test] #[ignore = "slow"] fn later() {}
}
`;
const ADDS = "calc/src/lib.rs::tests::adds";
const CRASHES = "calc/tests/api.rs::crashes";

describe.skipIf(lacks("cargo --version"))("cargo test (needs cargo)", () => {
  test("a workspace's unit, integration and documentation tests are read, and a hidden edit is rebuilt", async () => {
    const project = makeProject({
      "Cargo.toml": '[workspace]\nmembers = ["calc"]\nresolver = "2"\n',
      "calc/Cargo.toml": crate("calc"),
      "calc/src/lib.rs": LIBRARY,
      "calc/tests/api.rs": "#[test] fn crashes() {\n calc::third(&[]); }",
    });
    const before = await project.run();
    expect([namesOf(before), before.passed]).toEqual([
      ["calc/src/lib.rs::add[example 1]", ADDS, CRASHES],
      ["calc/src/lib.rs::tests::zero"],
    ]);
    expect(failureOf(before, ADDS).message).toBe("assertion `left == right` failed\n  left: -1\n right: 3");
    expect(placesOf(failureOf(before, CRASHES)).slice(-2)).toEqual(["calc/tests/api.rs:2", "calc/src/lib.rs:5"]);

    editUnseen(project, "calc/src/lib.rs", "a - b", "a + b");
    const now = await project.rerun([ADDS]);
    expect(now).toMatchObject({ status: "passed", scope: "failing", passed: [ADDS] });
    expect(project.read(".keyhole/test.log")).toContain("2 filtered out");
  });

  test("a build error is a failure that mending fixes, a crash is named by its binary, and no test is an error", async () => {
    const project = makeProject({ "Cargo.toml": crate("calc"), "src/main.rs": '\nfn main() { let _: i32 = "a"; }' });
    const before = await project.run();
    expect(before.failures).toEqual([
      {
        test: "src/main.rs > build error: [E0308]: mismatched types",
        message: expect.stringContaining("expected `i32`, found `&str`"),
        frames: [{ path: "src/main.rs", line: 2 }],
      },
    ]);
    project.write("src/main.rs", "fn main() {}");
    expect(await project.run()).toMatchObject({ status: "error", problem: expect.stringContaining("ran no test") });
    project.write("src/main.rs", "fn main() {}\n#[test] fn dies() { std::process::abort() }");
    const crashed = await project.run();
    expect([namesOf(crashed), compareReports(before, crashed).fixed]).toEqual([["src/main.rs"], []]);
    project.write(".cargo/config.toml", '[env]\nRUST_TEST_THREADS = "1"\n');
    expect(namesOf(await project.run())).toEqual(["src/main.rs"]);
    project.write("src/main.rs", "fn main() {}\n#[test] fn lives() {}");
    expect(compareReports(before, await project.run()).fixed).toEqual(namesOf(before));
  });
});
