/** A shorter match is mostly chance. */
const SHORTEST_MATCH = 2;
const LONGEST_MATCH = 12;

/**
 * Guesses the next tokens: what followed the longest earlier match of the latest ones. An edit mostly copies code
 * that the model has read, and checking a few guessed tokens at once costs little more than writing one.
 */
export function draft(tokens: number[], sources: number[][]): number[] {
  let best = { length: SHORTEST_MATCH - 1, source: tokens, at: tokens.length };
  for (const source of sources) {
    for (let at = source.length - 1; at > 0; at--) {
      let length = 0;
      while (length < Math.min(LONGEST_MATCH, at) && source[at - 1 - length] === tokens.at(-1 - length)) length++;
      if (length > best.length) best = { length, source, at };
    }
  }
  // With the token that is already known, these fill the batches of four that llama.cpp multiplies fastest.
  return best.source.slice(best.at, best.at + (best.length < LONGEST_MATCH ? 3 : 7));
}
