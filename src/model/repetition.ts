/** Real code repeats too, as in a table of zeros or a ruled comment, so a cycle must be both long and frequent. */
const LEAST_LENGTH = 600;
const LEAST_CYCLES = 5;
const LONGEST_CYCLE = 1000;

/** Whether the text ends in one passage written over and over. */
export function isLooping(text: string): boolean {
  const last = text.length - 1;
  for (let period = 1; period <= LONGEST_CYCLE; period++) {
    const span = Math.max(LEAST_LENGTH, period * LEAST_CYCLES);
    if (span > text.length) return false;
    let matched = 0;
    while (matched < span - period && text[last - matched] === text[last - matched - period]) matched++;
    if (matched === span - period) return true;
  }
  return false;
}
