import { requireUsableWindow } from "../context/window.js";
import { KeyholeError, messageOf } from "../errors.js";
import { type Offer, offeredModels } from "../model/offers.js";
import { openModel } from "../model/open.js";
import { saveSettings } from "../settings/file.js";
import { settingsFiles } from "../settings/folders.js";
import type { Settings } from "../settings/schema.js";
import { findSuite } from "../verify/suite.js";
import type { Call } from "./command.js";
import { answered, hasTerminal, prompts } from "./confirm.js";
import { progressPrinter } from "./progress.js";
import { settingsOf } from "./settings.js";
import { err, plain, say, status, visible } from "./terminal.js";

const output = process.stderr;

export interface Choices {
  model: string;
  baseUrl?: string;
  /** Absent for a model that runs in process, whose window is chosen as it loads. */
  window?: number;
  test?: string;
}

/** Proposes a model, a window and a test command, and saves what the user makes of them. `--yes` takes them as they are. */
export async function setUp(
  call: Call<{ yes?: boolean; model?: string; baseUrl?: string }>,
): Promise<Choices & { files: string[] }> {
  const { tree, flags, signal } = call;
  if (!flags.yes && !hasTerminal()) {
    throw new KeyholeError("input", "There is no terminal to ask in; pass --yes to save what Keyhole proposes.");
  }
  const settings = settingsOf(call);
  const { model, baseUrl } = flags.model
    ? { model: flags.model, baseUrl: settings.baseUrl }
    : flags.yes
      ? (await offers(settings, signal))[0]
      : await pickModel(settings, signal);

  const proposed = await proposeWindow({ ...settings, model, baseUrl }, signal);
  let window = proposed;
  let test = findSuite(tree, settings.test)?.command;
  if (!flags.yes) {
    const question = `Window, in tokens of prompt plus reply${window ? "" : " (empty for the largest that fits)"}`;
    window = Number(await ask(question, String(window ?? ""), whyNotWindow)) || undefined;
    test = (await ask("Test command (empty for none)", visible(test ?? ""))) || undefined;
  }

  // A server that was found will be found again, and a saved address would hold for every other model too.
  const choices = { model, baseUrl: flags.baseUrl, window };
  const [userFile, treeFile] = settingsFiles(tree.root);
  // Likewise a saved window would still hold once the server has a larger one.
  const isChosen = window !== proposed || settings.window !== undefined;
  saveSettings(userFile, { ...choices, window: isChosen ? window : undefined });
  if (test) saveSettings(treeFile, { test });
  const files = test ? [userFile, treeFile] : [userFile];
  say(err.dim(plain(`Saved in ${files.join(" and ")}. \`keyhole init\` asks again.`)));
  return { ...choices, test, files };
}

async function pickModel(settings: Settings, signal: AbortSignal): Promise<Omit<Offer, "hint">> {
  const found = await offers(settings, signal);
  const { select } = await prompts();
  const options = found.map((offer) => ({ value: offer, label: plain(offer.model), hint: plain(offer.hint) }));
  const { model, baseUrl } = await answered(select({ message: "Which model?", options, maxItems: 10, output }));
  return { model, baseUrl };
}

async function offers(settings: Settings, signal: AbortSignal): Promise<[Offer, ...Offer[]]> {
  status("Looking for model servers");
  const found = await offeredModels(settings, signal);
  if (found.length === 1) say(err.dim("No running server offers a model, so Keyhole can run one itself."));
  return found;
}

/** What a server has loaded. A model that runs in process is not fetched just to be asked. */
async function proposeWindow(settings: Settings, signal: AbortSignal): Promise<number | undefined> {
  if (settings.model?.startsWith("local/")) return settings.window;
  const model = await openModel(settings, { confirm: async () => false, emit: progressPrinter(), signal });
  await model.close();
  return model.window;
}

async function ask(message: string, initialValue: string, validate?: (text?: string) => string | undefined) {
  const { text } = await prompts();
  return ((await answered(text({ message, initialValue, validate, output }))) ?? "").trim();
}

function whyNotWindow(text = ""): string | undefined {
  if (text.trim() === "") return undefined;
  try {
    if (!/^\d{1,9}$/.test(text.trim())) return "Give a whole number.";
    return void requireUsableWindow(Number(text), "input");
  } catch (error) {
    return messageOf(error);
  }
}
