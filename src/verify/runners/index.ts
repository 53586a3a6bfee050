import type { Runner } from "../runner.js";
import { goTest } from "./go-test.js";
import { jest } from "./jest.js";
import { nodeTest } from "./node-test.js";
import { pytest } from "./pytest.js";
import { unittest } from "./unittest.js";
import { vitest } from "./vitest.js";

/** Where two claim a tree with equal right, the earlier wins. */
export const RUNNERS: Runner[] = [unittest, pytest, vitest, jest, nodeTest, goTest];
