import { KeyholeError } from "../../errors.js";
import { runCommand } from "../../workspace/process.js";
import { type Action, TAKES } from "../action.js";

import { someOf } from "../wording.js";

/** With one of these, a command that starts as a rule allows could go on to do anything. */
const SHELL_SYNTAX = /[;&|<>`$(){}\\\n%^]/;

export const run: Action = {
  usage: "run COMMAND",
  purpose: "check",
  argument: TAKES.text,
  async perform({ run }, { argument: command }) {
    const { graph, settings, host, signal } = run;
    if (!isAllowed(command, settings.allow) && !(await host.approveCommand?.(command))) {
      const allowed = someOf(settings.allow, 6) || "none";
      throw new KeyholeError(
        "refused",
        `That command is not allowed. Allowed: ${allowed}. Use test, grep and open instead.`,
      );
    }
    const options = { cwd: graph.tree.root, timeoutSeconds: settings.testTimeout, logFile: run.logFile("run"), signal };
    const { exitCode, timedOut, output } = await runCommand(command, options);
    await run.refresh();
    return {
      text: `${timedOut ? "It timed out" : `Exit code ${exitCode ?? "unknown"}`}.\n${output.trimEnd()}`.trimEnd(),
    };
  },
};

function isAllowed(command: string, rules: readonly string[]): boolean {
  return rules.some(
    (rule) => command === rule || (command.startsWith(`${rule} `) && !SHELL_SYNTAX.test(command.slice(rule.length))),
  );
}
