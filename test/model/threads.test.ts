import { expect, test } from "vitest";
import { nextThreads } from "../../src/model/local/threads.js";

test.each([
  ["stay while each has a core", 2, 2, { own: 1.9, idle: 0 }, 2],
  ["give way to another program", 2, 2, { own: 1.3, idle: 0 }, 1],
  ["never go below one", 1, 2, { own: 0.2, idle: 0 }, 1],
  ["come back when cores are idle", 3, 8, { own: 3, idle: 12 }, 8],
  ["stay when they wait for a GPU or a disk", 8, 8, { own: 1, idle: 7 }, 8],
])("threads %s", (_name, threads, most, load, expected) => {
  expect(nextThreads(threads, most, load)).toBe(expected);
});
