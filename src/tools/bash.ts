import { z } from "zod";
import { changedFile, changedLabels, viewChange } from "../context/change-view.js";
import { viewOutput } from "../context/output/output.js";
import { joinSights } from "../context/source.js";
import { someOf } from "../lists.js";
import { defineTool, HIDDEN, TAKES } from "./tool.js";

const MOST_FILES_READ = 12;

export const bash = defineTool({
  name: "bash",
  description: "Run a shell command",
  schema: z.object({
    command: z.string().regex(/^[^\0]+$/, "Give a command, with no NUL in it"),
    seconds: z.coerce.number().positive().optional().meta(HIDDEN),
    isBackground: z.boolean().optional().meta(HIDDEN),
  }),
  effect: "other",
  verbs: { run: { usage: "run COMMAND - in a shell", takes: TAKES.text, read: (command) => ({ command }) } },
  action: ({ command }) => ["run", command],

  async run({ command, seconds, isBackground }, { shell, reader, settings }) {
    const limit = Math.min(seconds ?? Infinity, settings.testTimeout);
    const { output, exitCode, timedOut, changes, denial } = await shell(command, {
      timeoutSeconds: limit,
      isBackground,
    });
    const view = await viewOutput(command, output, reader);
    const files = await Promise.all(changes.slice(0, MOST_FILES_READ).map(changedFile));
    const paths = changes.map(({ path }) => path);
    const ending = timedOut
      ? `[Stopped after ${limit} seconds. End a command that keeps running with &.]`
      : exitCode !== 0 && `[Exit code ${exitCode ?? "unknown"}]`;
    const notes = [ending, denial, paths.length > 0 && `[It changed ${someOf(paths, 4)}]`];
    const withNotes = (printed: string) => [printed, ...notes].filter(Boolean).join("\n") || "[No output]";
    const labels = [...files.flatMap(changedLabels), ...paths.slice(MOST_FILES_READ, 4 * MOST_FILES_READ)];
    return {
      text: withNotes(view.text),
      whole: withNotes(output.trimEnd()),
      changed: paths.length > 0 ? labels : undefined,
      ...joinSights([view, viewChange(files)]),
    };
  },
});
