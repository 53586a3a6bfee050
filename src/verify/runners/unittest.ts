import { dirname } from "node:path/posix";
import { readText } from "../../workspace/files.js";
import { quote } from "../../workspace/process.js";
import type { Runner } from "../runner.js";
import { rawOf } from "../shell.js";
import { mentionsPytest, PYTHON_TEST_FILE, pythonCommand, pythonLauncher } from "./python.js";

const FILES_SAMPLED = 20;

export const unittest: Runner = {
  name: "unittest",
  testFile: PYTHON_TEST_FILE,

  detect(tree, files) {
    const tests = files.filter((file) => PYTHON_TEST_FILE.test(file));
    const sample = tests.slice(0, FILES_SAMPLED).map((file) => readText(tree, file) ?? "");
    const isPlain =
      sample.some((text) => text.includes("TestCase")) &&
      !sample.some((text) => /pytest|^(async )?def test/m.test(text));
    if (!isPlain || mentionsPytest(tree, files)) return undefined;

    // Discovery enters only packages, so it has to start inside a folder of tests that is not one.
    let start = dirname(tests[0] ?? ".");
    while (start !== "." && !tests.every((file) => file.startsWith(`${start}/`))) start = dirname(start);
    while (start !== "." && files.includes(`${start}/__init__.py`)) start = dirname(start);
    const options = [
      ...(start === "." ? [] : ["-s", start]),
      ...(tests.some((file) => file.endsWith("_test.py")) ? ["-p", "*test*.py"] : []),
    ];
    return [pythonCommand(tree, files), "-m unittest discover", ...options.map(quote)].join(" ");
  },

  recognise: ([flag, name]) => (flag === "-m" && name === "unittest" ? 2 : 0),

  prepare: (call) => [...pythonLauncher(call), "-m", "keyhole_unittest", ...rawOf(call.args)],
};
