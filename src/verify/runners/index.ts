import type { Runner } from "../runner.js";
import { nodeTest } from "./node-test.js";
import { pytest } from "./pytest.js";
import { unittest } from "./unittest.js";

/** Where two claim a tree with equal right, the earlier wins. */
export const RUNNERS: Runner[] = [unittest, pytest, nodeTest];
