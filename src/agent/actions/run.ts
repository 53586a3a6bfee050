import { testPartChanged } from "../../edit/protection.js";
import { KeyholeError } from "../../errors.js";
import { type FileChange, revertChange } from "../../memory/journal.js";
import { journalled } from "../../memory/side-effects.js";
import { readGrants } from "../../settings/grants.js";
import { explainDenial } from "../../workspace/sandbox/denials.js";
import { activeSandbox } from "../../workspace/sandbox.js";
import { runShell } from "../../workspace/shell.js";
import { type Action, TAKES, type Turn } from "../action.js";
import { objectionToCommand } from "../approval.js";
import type { Run } from "../run-context.js";
import { paragraphs, someOf } from "../wording.js";
import { editOptions } from "./edit.js";

/** With one of these, a command that starts as a rule allows could go on to do anything. */
const SHELL_SYNTAX = /[;&|<>`$(){}\\\r\n%^]/;

export const run: Action = {
  usage: "run COMMAND",
  purpose: "check",
  argument: TAKES.text,
  async perform(turn, { argument: command }) {
    const { run } = turn;
    const { graph, settings, signal } = run;
    const objection = await objectionTo(run, command);
    if (objection) throw new KeyholeError("refused", objection);

    const options = { timeoutSeconds: settings.testTimeout, logFile: run.logFile("run"), signal };
    const { result, change } = await journalled(run.memory, run.id, () => runShell(graph.tree, command, options));
    const [changes, trials] = change ? [change.files, [change.id]] : [[], []];
    const [forbidden] = changes.flatMap((change) => whyForbidden(turn, change) ?? []);
    if (forbidden) {
      for (const trial of trials) revertChange(run.memory, trial);
      throw new KeyholeError("refused", `What the command changed was taken back. ${forbidden}`);
    }
    turn.trials.push(...trials);
    turn.onTrial.push(...changes);
    await run.refresh();

    const { exitCode, timedOut, output } = result;
    const changed =
      changes.length > 0 &&
      `It changed ${someOf(
        changes.map(({ path }) => path),
        3,
      )}.`;
    const ending = timedOut ? "It timed out" : `Exit code ${exitCode ?? "unknown"}`;
    return { text: paragraphs(`${ending}.\n${output}`.trimEnd(), explainDenial(command, result)?.reason, changed) };
  },
};

async function objectionTo({ graph: { tree }, settings, host }: Run, command: string): Promise<string | undefined> {
  if (activeSandbox()?.isEnforced || isAllowed(command, settings.allow)) return undefined;
  const { approveCommand } = host;
  if (approveCommand) return objectionToCommand(tree, command, () => approveCommand(command));
  if (readGrants(tree.root).commands.includes(command)) return undefined;
  return `That command is not allowed. Allowed: ${someOf(settings.allow, 6) || "none"}. Use test, grep and open instead.`;
}

function isAllowed(command: string, rules: readonly string[]): boolean {
  return rules.some(
    (rule) => command === rule || (command.startsWith(`${rule} `) && !SHELL_SYNTAX.test(command.slice(rule.length))),
  );
}

/** A command may do no more to the tree than an edit may. */
function whyForbidden(turn: Turn, change: FileChange): string | undefined {
  const { path, before, after } = change;
  const { scope, protectTests } = editOptions(turn);
  if (scope && !path.startsWith(`${scope}/`)) return `${path} is outside ${scope}.`;
  const part = protectTests && testPartChanged(path, before?.toString(), after?.toString() ?? "");
  return part ? `A fix may not change ${part}.` : turn.run.rules.route.forbids?.(change);
}
