import { posix } from "node:path";
import { termsOf } from "../../graph/words.js";
import { Tally } from "../../search/signal.js";
import { matchesOf } from "../actions/grep.js";
import type { Hook } from "../hooks.js";

/** About three pages. Past that, a model reads the first and takes it for all there is. */
const TOKENS_PER_MATCH = 8;
const LEAST_MATCHES = 100;
const FOLDERS_NAMED = 3;

export const refuseWideQueries: Hook = {
  async before({ verb, argument }, { run, budget }) {
    if (verb === "search" && termsOf(argument).length === 0) {
      return "That is too wide. Search for a name, or for words that the code would hold.";
    }
    if (verb !== "grep") return undefined;
    const { matches, prefix } = await matchesOf(run, argument);
    if (matches.length <= Math.max(LEAST_MATCHES, budget / TOKENS_PER_MATCH)) return undefined;

    const folders = new Tally<string>();
    for (const { path } of matches) folders.add(posix.dirname(path), 1);
    const files = new Tally<string>();
    for (const { path } of matches) files.add(path, 1);
    const places = folders.size > 1 ? folders : files;
    const busiest = places.best(FOLDERS_NAMED).map((place) => `\`in ${prefix}${place}\` (${places.of(place)})`);
    return `That is too wide: ${matches.length} lines match. Use a longer pattern, or add one of ${busiest.join(", ")}.`;
  },
};
