import type { Frame } from "../../verify/report.js";

const PYTHON_FRAME = /^(\s*)File "(.+)", line (\d+)/;
/** Node, Java, Go, Rust and pytest each name a place on one line. */
const ONE_LINE_FRAME =
  /^\s*(?:at |❯ |--> )(?:.*[( ])?([^\s()]+):(\d+)(?::\d+)?\)?$|^\s*(\S+\.\w+):(\d+)(?:: in \S+|: \w*(?:Error|Exception)| \+0x\w+|: ?)$/;
const LIBRARY =
  /[\\/](site-packages|dist-packages|node_modules|lib[\\/]python[\d.]*|\.cargo|rustc|pkg[\\/]mod|go[\\/]src)[\\/]|^node:|^<frozen |\bat (java|jdk|sun|org\.junit)\./;

interface Found extends Frame {
  /** Its lines in the output. */
  start: number;
  count: number;
}

/** The places that the stacks in some output name, with their paths as printed. */
export function framesIn(lines: readonly string[]): Found[] {
  return lines.flatMap((text, start) => {
    const [, indent, file, number] = PYTHON_FRAME.exec(text) ?? [];
    if (file) {
      // Python prints the line's code under it, and perhaps marks under that.
      const count =
        1 +
        [1, 2].filter((next) =>
          lines.slice(start + 1, start + next + 1).every((line) => line.startsWith(`${indent}  `)),
        ).length;
      return { path: file, line: Number(number), start, count };
    }
    const [, path, line, otherPath, otherLine] = (text.length < 400 && ONE_LINE_FRAME.exec(text)) || [];
    const place = path ?? otherPath;
    return place ? { path: place, line: Number(line ?? otherLine), start, count: 1 } : [];
  });
}

/** Of a deep stack, where it began and the frames nearest to the error. */
const KEPT = { first: 1, last: 3 };

/** Stacks without their library frames, or their middle. The frame that raised stays, since its code says what went wrong. */
export function withShortStacks(lines: readonly string[]): string[] {
  const frames = framesIn(lines);
  const stacks: Found[][] = [];
  for (const [at, frame] of frames.entries()) {
    const above = frames[at - 1];
    if (above && above.start + above.count === frame.start) stacks.at(-1)?.push(frame);
    else stacks.push([frame]);
  }
  const hidden = new Set<number>();
  for (const stack of stacks) {
    // Python prints the innermost frame last, and the others first.
    const inward = stack.some(({ count }) => count > 1) ? stack : stack.toReversed();
    const own = inward.filter(({ path, start }) => !LIBRARY.test(path) && !LIBRARY.test(lines[start] ?? ""));
    const kept = [
      ...own.slice(0, KEPT.first),
      ...own.slice(-KEPT.last),
      ...inward.slice(-1).filter(({ count }) => count > 1),
    ];
    for (const { start, count } of stack.filter((frame) => !kept.includes(frame))) {
      for (let at = start; at < start + count; at++) hidden.add(at);
    }
  }
  return lines.flatMap((line, at) =>
    hidden.has(at) ? (hidden.has(at - 1) ? [] : "  [… frames]") : /^\s*[~^]+$/.test(line) ? [] : line,
  );
}

/** Without Python's warnings that something is deprecated, each of which takes two lines. */
export function withoutDeprecations(lines: readonly string[]): string[] {
  const isWarning = (line = "") => /^\s*\S+:\d+: \w*(Deprecation|RemovedIn\w*)Warning: /.test(line);
  // The first stays: it may be what the command was run for.
  const first = lines.findIndex(isWarning);
  return lines.filter(
    (line, at) => at <= first + 1 || !(isWarning(line) || (isWarning(lines[at - 1]) && line.startsWith("  "))),
  );
}
