import { coverage } from "./signals/coverage.js";
import { frames } from "./signals/frames.js";
import { names } from "./signals/names.js";
import { paths } from "./signals/paths.js";
import { reach } from "./signals/reach.js";
import { words } from "./signals/words.js";

export const SIGNALS = { words, names, paths, frames, reach, coverage };

export type SignalName = keyof typeof SIGNALS;

export const ALL_SIGNALS = Object.keys(SIGNALS) as SignalName[];
