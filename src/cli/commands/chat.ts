import type { ChatFlags } from "../chat/chat.js";
import type { Answer, Call } from "../command.js";
import { hasTerminal } from "../confirm.js";
import { settingsOf } from "../settings.js";

/** The screen is drawn before the agent's code is loaded, which takes longer than anyone should wait for a prompt. */
export async function chat(call: Call<ChatFlags>): Promise<Answer> {
  const { args, flags } = call;
  if (flags.print || (args[0] !== undefined && !hasTerminal())) return (await import("./run.js")).run(call);
  const hasModel = settingsOf(call).model !== undefined;
  if (hasTerminal() && !flags.yes && !hasModel) await (await import("../first-start.js")).setUp(call);
  if (!hasTerminal() || !process.stdout.isTTY) return (await import("../chat/by-lines.js")).chatByLines(call);

  const screen = await (await import("../chat/screen/screen.js")).Screen.open(call.tree);
  try {
    return await (await import("../chat/on-screen.js")).chatOnScreen(call, screen);
  } finally {
    await screen.close();
  }
}
