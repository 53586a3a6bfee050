import { coverage } from "./signals/coverage.js";
import { crash } from "./signals/crash.js";
import { docs } from "./signals/docs.js";
import { embeddings } from "./signals/embeddings.js";
import { execution } from "./signals/execution.js";
import { findings } from "./signals/findings.js";
import { frames } from "./signals/frames.js";
import { names } from "./signals/names.js";
import { nearness } from "./signals/nearness.js";
import { paths } from "./signals/paths.js";
import { quotes } from "./signals/quotes.js";
import { reach } from "./signals/reach.js";
import { shape } from "./signals/shape.js";
import { tests } from "./signals/tests.js";
import { words } from "./signals/words.js";

/** The ranker has two stages. The first reads the task; the second, when tests fail, adds what they show. */
export const TASK_SIGNALS = { words, shape, names, paths, quotes, nearness, tests, docs, embeddings };
export const FAILURE_SIGNALS = { frames, reach, coverage, execution, crash };

export const SIGNALS = { ...TASK_SIGNALS, ...FAILURE_SIGNALS, findings };

export type SignalName = keyof typeof SIGNALS;

export const ALL_SIGNALS = Object.keys(SIGNALS) as SignalName[];

/** Those that the ranker reads; README.md here says what each reads. The rest are for the `learned` policy. */
export const DEFAULT_SIGNALS: SignalName[] = ALL_SIGNALS.filter((name) => name !== "execution" && name !== "crash");
