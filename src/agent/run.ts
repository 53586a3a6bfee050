import { z } from "zod";
import { policyNamed } from "../context/policies.js";
import { KeyholeError } from "../errors.js";
import { createRun, findRun, setRunSetup } from "../memory/runs.js";
import { withWriter } from "../memory/writer.js";
import { openModel } from "../model/open.js";
import { setUpSearch } from "../search/setup.js";
import { loadSettings } from "../settings/load.js";
import { type Settings, settingsSchema } from "../settings/schema.js";
import { findSuite } from "../verify/suite.js";
import type { Tree } from "../workspace/tree.js";
import { checkBounds } from "./bounds.js";
import { drive, type Equipment, type Host } from "./drive.js";
import type { RunReport } from "./events.js";
import type { Bounds } from "./run-context.js";
import type { Result } from "./steps.js";

export interface RunOptions extends Bounds, Host {
  /** These come before variables and settings files. */
  settings?: Partial<Record<keyof Settings, unknown>>;
  /** Asked before anything is fetched, run or edited. Returning false ends the run before it starts. */
  confirm(question: string): Promise<boolean>;
}

export interface ResumeOptions extends RunOptions {
  /** The default is the latest run. */
  runId?: string;
  /** Added to the task. */
  message?: string;
}

/** Below this the instructions, a failure and a short function do not fit together with the reply. */
const SMALLEST_WINDOW = 1024;

/** What `resume` reuses. The API key is never stored. */
const setupSchema = z.object({
  settings: settingsSchema.omit({ apiKey: true, maxSteps: true }).strip(),
  file: z.string().optional(),
  scope: z.string().optional(),
});

export async function startRun(tree: Tree, task: string, options: RunOptions): Promise<RunReport> {
  if (task.trim() === "") throw new KeyholeError("input", "The task is empty. Say what should change.");
  return withWriter(tree, noticeTo(options), (memory) =>
    withEquipment(tree, options, (equipment) => {
      const record = createRun(memory, "run", task, setupOf(equipment));
      return drive(memory, record, equipment, options, []);
    }),
  );
}

export function resumeRun(tree: Tree, options: ResumeOptions): Promise<RunReport> {
  return withWriter(tree, noticeTo(options), (memory) => {
    const record = findRun(memory, options.runId, ({ kind }) => kind === "run");
    const hasEnded = ["verified", "unverified"].includes(record.status);
    if (record.kind !== "run" || record.status === "undone" || (hasEnded && options.message)) {
      throw new KeyholeError("input", `Run ${record.id} is ${record.status} and cannot go on. Start a new run.`);
    }

    const stored = setupSchema.parse(JSON.parse(record.setup));
    const given = Object.fromEntries(Object.entries(options.settings ?? {}).filter(([, value]) => value !== undefined));
    const otherModel =
      given.model && given.model !== stored.settings.model ? { baseUrl: undefined, window: undefined } : {};
    const resumed: RunOptions = {
      ...options,
      file: options.file ?? stored.file,
      scope: options.scope ?? stored.scope,
      settings: { ...stored.settings, ...otherModel, ...given },
    };
    return withEquipment(tree, resumed, (equipment) => {
      const news: Result[] = [];
      if (record.status === "failed" || equipment.suite?.command !== stored.settings.test)
        news.push({ move: "retest" });
      if (options.message) news.push({ move: "steer", message: options.message });
      setRunSetup(memory, record.id, setupOf(equipment));
      return drive(memory, record, equipment, options, news);
    });
  });
}

/** Checks all that can be checked, and asks, before the model is opened: that can mean a long download. */
async function withEquipment(tree: Tree, options: RunOptions, work: (equipment: Equipment) => Promise<RunReport>) {
  const settings = loadSettings(tree.root, options.settings);
  const bounds = checkBounds(tree, options);
  const { signals } = policyNamed(settings.policy);
  const suite = findSuite(tree, settings.test);
  if (settings.window !== undefined) requireUsableWindow(settings.window, "input");

  const tests = suite ? ` and run \`${suite.command}\`` : "";
  const server = settings.baseUrl ? `, showing its code to ${settings.baseUrl}` : "";
  if (!(await options.confirm(`Let Keyhole edit ${tree.root}${tests}${server}?`))) {
    throw new KeyholeError("refused", "The run was not approved, and nothing was changed.");
  }

  const model = await openModel(settings, {
    confirm: options.confirm,
    emit: (event) => options.onEvent?.(event),
    signal: options.signal,
  });
  try {
    requireUsableWindow(model.window, "model");
    const search = { ...(await setUpSearch(tree, settings, noticeTo(options), options.signal)), signals };
    return await work({ settings, bounds, search, suite, model });
  } finally {
    await model.close();
  }
}

export function requireUsableWindow(window: number, kind: "input" | "model"): void {
  if (window >= SMALLEST_WINDOW) return;
  throw new KeyholeError(
    kind,
    `A window of ${window} tokens is too small. The least that works is ${SMALLEST_WINDOW}.`,
  );
}

function setupOf({ settings, bounds, suite, model }: Equipment): z.infer<typeof setupSchema> {
  const opened = { model: model.id, baseUrl: model.baseUrl, window: model.window, test: suite?.command };
  return setupSchema.parse({ ...bounds, settings: { ...settings, ...opened } });
}

function noticeTo({ onEvent }: Host): (text: string) => void {
  return (text) => onEvent?.({ type: "notice", text });
}
