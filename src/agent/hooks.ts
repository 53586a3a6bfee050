import { paragraphs } from "../context/wording.js";
import { KeyholeError } from "../errors.js";
import { outputFile, storeOutput } from "../memory/outputs.js";
import type { Settings } from "../settings/schema.js";
import { VERBS } from "../tools/table.js";
import type { Action } from "../tools/tool.js";
import { runCommand } from "../workspace/process.js";
import type { Hook, Session } from "./session.js";

const TIMEOUT_SECONDS = 120;
/** Systems limit the size of a variable. */
const MOST_ARGUMENT_CHARACTERS = 8000;

/** A guard with a misspelt verb would never run, and nobody would know. */
export function checkHooks({ hooks }: Settings): void {
  const verbs = [...VERBS.keys(), "done"];
  const unknown = hooks.flatMap(({ actions = [] }) => actions).find((verb) => !verbs.includes(verb));
  if (unknown)
    throw new KeyholeError("input", `A hook names "${unknown}", which is no action. They are: ${verbs.join(", ")}.`);
}

export async function refusalByHooks(session: Session, action: Action): Promise<string | undefined> {
  for (const hook of session.hooks()) {
    const reason = await hook.before?.(action);
    if (reason) return reason;
  }
  return undefined;
}

/** A hook from the settings. What the model wrote reaches its command only in variables, never as shell text. */
export function commandHook(run: Session, { when, actions, command, replace }: Settings["hooks"][number]): Hook {
  const start = async ({ verb, argument }: Action, output?: string) => {
    if (actions && !actions.includes(verb)) return undefined;
    const { tree } = run.memory;
    const env = {
      KEYHOLE_ACTION: verb,
      KEYHOLE_ARGUMENT: argument.replaceAll("\0", "").slice(0, MOST_ARGUMENT_CHARACTERS),
      KEYHOLE_OUTPUT_FILE:
        output === undefined ? undefined : outputFile(tree, run.runId, storeOutput(tree, run.runId, output)),
    };
    const options = {
      cwd: tree.root,
      env,
      timeoutSeconds: TIMEOUT_SECONDS,
      logFile: run.logFile("hook"),
      signal: run.signal,
    };
    // A hook that formats what was just edited is part of that edit. Any other, such as a logger, is no part of the run.
    if (run.onTrial.length === 0) return runCommand(command, options);
    const { result, change } = await run.lock.watch(run.runId, () => runCommand(command, options));
    if (change) run.onTrial.push(change.id);
    return result;
  };
  const before: Hook["before"] = async (call) => {
    const result = await start(call);
    return result && result.exitCode !== 0 ? result.output.trim() || "A hook of the user's refused it." : undefined;
  };
  const after: Hook["after"] = async (call, output) => {
    const result = await start(call, output);
    return replace && result?.exitCode === 0 ? result.output.trim() : paragraphs(output, result?.output.trim());
  };
  return when === "before" ? { before } : { after };
}
