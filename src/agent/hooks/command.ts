import { outputFile, storeOutput } from "../../memory/outputs.js";
import { journalled } from "../../memory/side-effects.js";
import type { Settings } from "../../settings/schema.js";
import { runCommand } from "../../workspace/process.js";
import type { Call, Turn } from "../action.js";
import type { Hook } from "../hooks.js";
import { paragraphs } from "../wording.js";

const TIMEOUT_SECONDS = 120;
/** Systems limit the size of a variable. */
const MOST_ARGUMENT_CHARACTERS = 8000;

/** A hook from the settings. What the model wrote reaches its command only in variables, never as shell text. */
export function commandHook({ when, actions, command, replace }: Settings["hooks"][number]): Hook {
  const start = async ({ verb, argument }: Call, { run, trials }: Turn, output?: string) => {
    if (actions && !actions.includes(verb)) return undefined;
    const { tree } = run.graph;
    const env = {
      KEYHOLE_ACTION: verb,
      KEYHOLE_ARGUMENT: argument.replaceAll("\0", "").slice(0, MOST_ARGUMENT_CHARACTERS),
      KEYHOLE_OUTPUT_FILE:
        output === undefined ? undefined : outputFile(tree, run.id, storeOutput(tree, run.id, output)),
    };
    const options = {
      cwd: tree.root,
      env,
      timeoutSeconds: TIMEOUT_SECONDS,
      logFile: run.logFile("hook"),
      signal: run.signal,
    };
    // A hook that formats what was just edited is part of that edit.
    const effects = await journalled(run.memory, run.id, () => runCommand(command, options));
    if (effects.change) trials.push(effects.change.id);
    return effects.result;
  };

  if (when === "before") {
    return {
      async before(call, turn) {
        const result = await start(call, turn);
        return result && result.exitCode !== 0 ? result.output.trim() || "A hook of the user's refused it." : undefined;
      },
    };
  }
  return {
    async after(call, output, turn) {
      const result = await start(call, turn, output);
      return replace && result?.exitCode === 0 ? result.output.trim() : paragraphs(output, result?.output.trim());
    },
  };
}
