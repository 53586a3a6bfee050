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

/** Each run of library frames as one line. The frame that raised stays, since its code says what went wrong. */
export function withoutLibraryFrames(lines: readonly string[]): string[] {
  const frames = framesIn(lines);
  const hidden = new Set(
    frames.flatMap(({ path, start, count }, at) => {
      const raised = count > 1 && frames[at + 1]?.start !== start + count;
      const isLibrary = LIBRARY.test(path) || LIBRARY.test(lines[start] ?? "");
      return isLibrary && !raised ? Array.from({ length: count }, (_, offset) => start + offset) : [];
    }),
  );
  return lines.flatMap((line, at) => (hidden.has(at) ? (hidden.has(at - 1) ? [] : "  [library frames]") : line));
}
