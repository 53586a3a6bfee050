import type { ChatFlags } from "../chat/chat.js";
import type { Answer, Call } from "../command.js";
import { hasTerminal } from "../confirm.js";

/** The screen is drawn before the settings' schema and the agent's code are loaded, since nobody should wait for a prompt. */
export async function chat(call: Call<ChatFlags>): Promise<Answer> {
  const { args, flags, tree } = call;
  if (flags.print || (args[0] !== undefined && !hasTerminal())) return (await import("./run.js")).run(call);
  const hasScreen = hasTerminal() && process.stdout.isTTY;
  const open = async () => (hasScreen ? (await import("../chat/screen/screen.js")).Screen.open(tree) : undefined);
  let screen = await open();
  try {
    const { model } = (await import("../settings.js")).settingsOf(call);
    if (model === undefined && hasTerminal() && !flags.yes) {
      // The first start's questions need the terminal to themselves.
      screen?.transcript.clear();
      await screen?.close();
      screen = undefined;
      await (await import("../first-start.js")).setUp(call);
      screen = await open();
    }
    if (!screen) return await (await import("../chat/by-lines.js")).chatByLines(call);
    return await (await import("../chat/on-screen.js")).chatOnScreen(call, screen);
  } finally {
    await screen?.close();
  }
}
