import { win32 } from "node:path";
import { z } from "zod";
import type { Tree } from "../../workspace/tree.js";
import { jsonLines, type Reading, type TestEvent } from "../events.js";
import { fileLocator } from "../locate.js";
import { oneLine, plain } from "../message.js";
import { libtestText } from "../text/libtest.js";
import { sections } from "../text/sections.js";

const artifact = z.object({
  executable: z.string(),
  manifest_path: z.string(),
  target: z.object({ src_path: z.string() }),
});
const BINARY = /^ +(?:Running (?:unittests )?([^(`\n]+) \((.+)\)|Running `(.+)`|Doc-tests (\S+))$/gm;
const LONGEST_PATH = 1000;
const DOC_TEST = /^(.+?) - (.*?) ?\(line (\d+)\)$/;

/** A test is named by the root file of its binary, and then as Rust names it: `src/lib.rs::tests::adds`. */
export function readCargoOutput(output: string, tree: Tree, cwd: string): Reading {
  const { exact } = fileLocator(tree, cwd);
  const sources = new Map(
    jsonLines(output).flatMap((line) => {
      const { data } = artifact.safeParse(line);
      return data ? [[win32.basename(data.executable), data]] : [];
    }),
  );
  const events = sections(plain(output), BINARY).flatMap(
    ({ groups: [short = "", binary, verbose = "", crate], body }) => {
      const { events } = libtestText(body);
      if (crate) return documentationTests(events, exact);
      const built = sources.get(win32.basename(binary || verbose.split(" ", 1)[0] || ""));
      const source = built?.target.src_path ?? short;
      if (source === "") return [];
      const file = exact(source) ?? oneLine(source.replaceAll("\\", "/"));
      // A backtrace's paths start from the package, and all of Cargo's others from the workspace.
      const folder = built ? win32.dirname(built.manifest_path).slice(0, LONGEST_PATH) : ".";
      const placed = (stack: string) => stack.replace(/^( +at )\.(?=[\\/])/gm, (_, at: string) => at + folder);
      const named = events.map(
        (event): TestEvent => ({
          ...event,
          test: `${file}::${event.test}`,
          ...(event.kind === "failed" && { stack: placed(event.stack) }),
        }),
      );
      return [...named, ...ending(file, body)];
    },
  );
  return { events };
}

/** A binary can die with no summary, as on a stack overflow. One with a harness of its own never prints one. */
function ending(file: string, output: string): TestEvent[] {
  if (/^test result: /m.test(output)) return [];
  // On one thread a test's name is printed before it runs, so Cargo's words follow on that line.
  const [said = "", reason] = output.split(/(?:^|(?<= \.\.\. ))error: test failed.*/m, 2);
  if (reason === undefined) return /^running \d/m.test(output) ? [] : [{ kind: "passed", test: file }];
  const message = said
    .split("\n")
    .filter((line) => !/^(running \d|test .* \.\.\. \w)/.test(line))
    .join("\n");
  return [{ kind: "failed", test: file, message: message.trim() || reason, stack: said }];
}

/** Rust names an example by its line, which an edit moves. Here it goes by its place among those of its item. */
function documentationTests(events: TestEvent[], locate: (path: string) => string | undefined): TestEvent[] {
  const parsed = events.map((event) => {
    const [, written = "", item = "", line = "1"] = DOC_TEST.exec(event.test.slice(0, 400)) ?? [];
    return { event, item, line: Number(line), file: locate(written) ?? written.replaceAll("\\", "/") };
  });
  const counts = new Map<string, number>();
  return parsed
    .sort((a, b) => a.line - b.line)
    .map(({ event, file, item, line }) => {
      const name = `${file}::${item || "crate"}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      const test = `${name}[example ${counts.get(name)}]`;
      // The lines in an example's backtrace are those of the program that was made from it.
      return event.kind === "failed" ? { ...event, test, stack: `${file}:${line}` } : { ...event, test };
    });
}
