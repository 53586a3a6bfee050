const { afterEach, beforeEach, expect } = require("@jest/globals");
const { nameOf } = require("./job.cjs");
const { start, stop } = require("./trace.cjs");

const name = () => nameOf(expect.getState().testPath, [expect.getState().currentTestName]);

beforeEach(() => start(name()));
afterEach(() => stop(name()));
