import { KeyholeError } from "../errors.js";
import { clearStatus, plain } from "./terminal.js";

/** Asks in the terminal. With none, and no `--yes`, it refuses rather than guess. */
export function confirmer(yes: boolean | undefined): (question: string) => Promise<boolean> {
  return async (question) => {
    if (yes) return true;
    if (!process.stdin.isTTY || !process.stderr.isTTY) {
      throw new KeyholeError("input", `${question} There is no terminal to ask in; pass --yes to approve.`);
    }
    clearStatus();
    const { confirm } = await import("@clack/prompts");
    return (await confirm({ message: plain(question), output: process.stderr })) === true;
  };
}
