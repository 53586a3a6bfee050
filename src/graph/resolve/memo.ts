/** Deep enough for real code, and far short of the stack's limit. */
const MAX_DEPTH = 100;

/**
 * Memoizes a recursive function of two keys. A call that meets itself, as through circular imports or inheritance,
 * gets `inCycle`. What is remembered then depends on the order of the calls, so a memo must serve one file alone.
 */
export function memoize<First, Result>(
  inCycle: Result,
  work: (first: First, second: string) => Result,
): (first: First, second?: string) => Result {
  const results = new Map<First, Map<string, Result>>();
  let depth = 0;
  return (first, second = "") => {
    let known = results.get(first);
    if (!known) {
      known = new Map();
      results.set(first, known);
    }
    if (known.has(second)) return known.get(second) as Result;
    if (depth > MAX_DEPTH) return inCycle;
    known.set(second, inCycle);
    depth++;
    const result = work(first, second);
    depth--;
    known.set(second, result);
    return result;
  };
}
