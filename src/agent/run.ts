import { z } from "zod";
import { policyNamed } from "../context/policies.js";
import { type Policy, underPolicy } from "../context/policy.js";
import { KeyholeError } from "../errors.js";
import { createRun, findRun, setRunSetup } from "../memory/runs.js";
import { requireTrustedRun, sealRun } from "../memory/seals.js";
import { withWriter } from "../memory/writer.js";
import type { ModelSource } from "../model/model.js";
import { openModel } from "../model/open.js";
import { setUpSearch } from "../search/setup.js";
import { redact } from "../secrets.js";
import { type Settings, settingsSchema } from "../settings/schema.js";
import { findSuite } from "../verify/suite.js";
import { requireCommittable } from "../workspace/commit.js";
import { withRequiredSandbox } from "../workspace/sandbox.js";
import type { Tree } from "../workspace/tree.js";
import type { Approval } from "./approval.js";
import { checkBounds, pathsOf } from "./bounds.js";
import { requireConsent, trustedSettings } from "./consent.js";
import { drive } from "./drive.js";
import type { Equipment } from "./equip.js";
import type { RunReport } from "./events.js";
import { checkHooks } from "./hooks.js";
import { possibleLeads, requireUsableWindow, wantedLead } from "./leads.js";
import { chooseRoute } from "./routes.js";
import type { Bounds, Host } from "./run-context.js";
import type { Result } from "./steps.js";

export interface RunOptions extends Bounds, Host {
  /** These come before variables and settings files. */
  settings?: Partial<Record<keyof Settings, unknown>>;
  /** Asked before anything is fetched, run or edited. Returning false ends the run before it starts. */
  confirm(question: string): Promise<boolean>;
  /** Asked in place of `confirm` whether to try edits and run the tests, by a host that can offer "always". */
  approveTests?(question: string): Promise<Approval>;
  /** Asked whether to trust these settings of the tree's own. By default they are left out. */
  approveSettings?(settings: string): Promise<boolean>;
  /** Leave the tree as it was, and report the patch. */
  dryRun?: boolean;
  /** In place of the model that the settings name. `customModel` makes one. */
  model?: ModelSource;
  /** In place of the retention policy that the settings name. */
  policy?: Policy;
}

export interface ResumeOptions extends RunOptions {
  /** The default is the latest run. */
  runId?: string;
  /** Added to the task. */
  message?: string;
}

/** What `resume` reuses. The API key is never stored, and what may be run is read afresh. */
const setupSchema = z.object({
  settings: settingsSchema
    .omit({
      apiKey: true,
      maxSteps: true,
      allow: true,
      hooks: true,
      formatter: true,
      sandbox: true,
      sandboxAllow: true,
    })
    .strip(),
  isDry: z.boolean().optional(),
  file: z.string().optional(),
  scope: z.string().optional(),
  mentions: z.array(z.string()).optional(),
  conversation: z.string().optional(),
});

export async function startRun(tree: Tree, task: string, options: RunOptions): Promise<RunReport> {
  if (task.trim() === "") throw new KeyholeError("input", "The task is empty. Say what should change.");
  return withWriter(tree, noticeTo(options), (memory) =>
    withEquipment(tree, task, options, (equipment) => {
      const record = memory.db.transaction(() => {
        const made = createRun(memory, "run", redact(task), setupOf(equipment));
        sealRun(memory, made.id);
        return made;
      });
      return drive(memory, record, equipment, options, []);
    }),
  );
}

export function resumeRun(tree: Tree, options: ResumeOptions): Promise<RunReport> {
  return withWriter(tree, noticeTo(options), async (memory) => {
    const record = findRun(memory, options.runId, ({ kind }) => kind === "run");
    const hasEnded = ["verified", "unverified", "answered"].includes(record.status);
    if (record.kind !== "run" || ["undone", "previewed"].includes(record.status) || (hasEnded && options.message)) {
      throw new KeyholeError("input", `Run ${record.id} is ${record.status} and cannot go on. Start a new run.`);
    }

    if (options.dryRun) throw new KeyholeError("input", "Only a new run can be a dry run.");

    const stored = setupSchema.parse(JSON.parse(record.setup));
    const given = Object.fromEntries(Object.entries(options.settings ?? {}).filter(([, value]) => value !== undefined));
    const detectedTest = findSuite(tree, undefined, [])?.command;
    await requireTrustedRun(memory, record, { given, detectedTest, approve: options.approveSettings });
    const otherModel =
      given.model && given.model !== stored.settings.model ? { baseUrl: undefined, window: undefined } : {};
    const resumed: RunOptions = {
      ...options,
      file: options.file ?? stored.file,
      scope: options.scope ?? stored.scope,
      mentions: stored.mentions,
      conversation: stored.conversation,
      settings: { ...stored.settings, ...otherModel, ...given },
    };
    return withEquipment(tree, record.task, resumed, (equipment) => {
      const news: Result[] = [];
      // Tests that the run itself has written are no reason to start again.
      const hasOtherTests = equipment.suite?.command !== stored.settings.test && (stored.settings.test || given.test);
      if (record.status === "failed" || record.status === "stopped") news.push({ move: "reopen" });
      if (record.status === "failed" || hasOtherTests) news.push({ move: "retest" });
      if (options.message) news.push({ move: "steer", message: redact(options.message) });
      memory.db.transaction(() => {
        setRunSetup(memory, record.id, setupOf(equipment));
        sealRun(memory, record.id);
      });
      return drive(memory, record, equipment, options, news);
    });
  });
}

/** Checks all that can be checked, and asks, before the model is opened: that can mean a long download. */
async function withEquipment(
  tree: Tree,
  task: string,
  options: RunOptions,
  work: (equipment: Equipment) => Promise<RunReport>,
) {
  const settings = await trustedSettings(tree, options);
  const bounds = checkBounds(tree, options);
  checkHooks(settings);
  const policy = options.policy ?? policyNamed(settings.policy);
  const route = chooseRoute(task, settings.route);
  const leads = possibleLeads(route, wantedLead(route, settings));
  const suite = findSuite(tree, settings.test, pathsOf(bounds));
  if (settings.window !== undefined) requireUsableWindow(settings.window, "input", leads);

  const branch = route.changes && settings.commit ? requireCommittable(tree) : "";

  return withRequiredSandbox(tree, settings, async () => {
    if (route.changes) await requireConsent(tree, suite, options);
    const model = await (options.model ?? openModel)(settings, {
      confirm: options.confirm,
      emit: (event) => options.onEvent?.(event),
      signal: options.signal,
    });
    try {
      requireUsableWindow(model.window, "model", leads);
      const setup = await setUpSearch(tree, settings, noticeTo(options), options.signal);
      const search = underPolicy(setup, policy);
      const isDry = options.dryRun ?? false;
      return await work({ settings, route, bounds, isDry, search, embedder: setup.embedder, suite, model, branch });
    } finally {
      await model.close();
    }
  });
}

function setupOf({ settings, route, bounds, isDry, suite, model }: Equipment): z.infer<typeof setupSchema> {
  const opened = { model: model.id, baseUrl: model.baseUrl, window: model.window, test: suite?.command };
  return setupSchema.parse({ ...bounds, isDry, settings: { ...settings, ...opened, route: route.name } });
}

function noticeTo({ onEvent }: Host): (text: string) => void {
  return (text) => onEvent?.({ type: "notice", text });
}
