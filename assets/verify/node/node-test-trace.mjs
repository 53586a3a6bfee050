import { afterEach, beforeEach } from "node:test";
import { nameOf } from "./job.cjs";

// This is also loaded by the process that starts the test files, and by any that a test forks.
if (process.env.NODE_TEST_CONTEXT && !process.send) {
  const { start, stop } = (await import("./trace.cjs")).default;
  const name = (test) => nameOf(process.argv[1], [test.fullName]);
  beforeEach((test) => start(name(test)));
  afterEach((test) => stop(name(test)));
}
