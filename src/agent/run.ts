import { policyNamed } from "../context/policies.js";
import { type Policy, underPolicy, withoutMechanisms } from "../context/policy.js";
import { requireUsableWindow, SMALLEST_WINDOW } from "../context/window.js";
import { KeyholeError } from "../errors.js";
import type { LogEntry } from "../memory/log.js";
import { type Memory, withMemory } from "../memory/memory.js";
import { createSealedRun, resumedSetup, storeSetup } from "../memory/run-setup.js";
import { findRun } from "../memory/runs.js";
import { openLock } from "../memory/tree-lock.js";
import type { ModelSource } from "../model/model.js";
import { openModel } from "../model/open.js";
import { withMentions } from "../search/at-mentions.js";
import { setUpSearch } from "../search/setup.js";
import { redact } from "../secrets.js";
import { settingsAfterAsking } from "../settings/noticed.js";
import { checkOptions } from "../settings/options.js";
import type { Settings } from "../settings/schema.js";
import { findSuite } from "../verify/suite.js";
import { type Bounds, checkBounds, pathsOf } from "../workspace/bounds.js";
import { requireCommittable } from "../workspace/commit.js";
import { withRequiredSandbox, withSandbox } from "../workspace/sandbox.js";
import type { Tree } from "../workspace/tree.js";
import { requireConsent } from "./approvals.js";
import { drive, isDone } from "./drive.js";
import type { RunReport } from "./events.js";
import { checkHooks } from "./hooks.js";
import type { Host, Setup } from "./session.js";

export interface RunOptions extends Bounds, Host {
  /** These come before variables and settings files. */
  settings?: Partial<Record<keyof Settings, unknown>>;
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

export async function startRun(tree: Tree, task: string, options: RunOptions): Promise<RunReport> {
  checkOptions(task, options);
  return withMemory(tree, noticeTo(options), async (memory) => {
    const { text, mentions } = await withMentions(tree, task, options);
    const host = { ...options, mentions: [...(options.mentions ?? []), ...mentions] };
    return withSetup(memory, host, false, (setup) => drive(createSealedRun(memory, redact(text), setup), setup, []));
  });
}

export async function resumeRun(tree: Tree, options: ResumeOptions): Promise<RunReport> {
  checkOptions(options?.message || "continue", options);
  const { text: message } = await withMentions(tree, options.message ?? "", options);
  return withMemory(tree, noticeTo(options), async (memory) => {
    // This ends a dry run that was killed, which must not go on as a real one.
    openLock(memory, noticeTo(options)).recover();
    const record = findRun(memory, options.runId, ({ kind }) => kind === "run");
    const isClosed = ["undone", "previewed"].includes(record.status) || (isDone(record.status) && message !== "");
    if (record.kind !== "run" || isClosed) {
      throw new KeyholeError("input", `Run ${record.id} is ${record.status} and cannot go on. Start a new run.`);
    }

    if (options.dryRun) throw new KeyholeError("input", "Only a new run can be a dry run.");

    const { test, ...reused } = await resumedSetup(memory, record, options, findSuite(tree, undefined, [])?.command);
    return withSetup(memory, { ...options, ...reused }, true, (setup) => {
      // Tests that the run itself has written are no reason to start again.
      const hasOtherTests = setup.testCommand() !== test && Boolean(reused.settings.test);
      const news: LogEntry[] = [{ type: "resume", isAfresh: record.status === "failed" || hasOtherTests }];
      if (message) news.push({ type: "user", text: redact(message) });
      storeSetup(memory, record.id, setup);
      return drive(record, setup, news);
    });
  });
}

/** Checks all that can be checked before the model is opened: that can mean a long download. */
async function withSetup(
  memory: Memory,
  host: RunOptions,
  isResumed: boolean,
  work: (setup: Setup) => Promise<RunReport>,
) {
  const { tree } = memory;
  const settings = await settingsAfterAsking(tree.root, host.settings, noticeTo(host), host.approveSettings);
  const bounds = checkBounds(tree, host);
  checkSettings(settings);
  const branch = settings.commit && settings.route !== "explain" ? requireCommittable(tree) : "";
  const policy = host.policy ?? policyNamed(settings.policy);
  const isDry = host.dryRun ?? false;
  const testCommand = () => findSuite(tree, settings.test, pathsOf(bounds))?.command;

  return (host.approveCommand ? withSandbox : withRequiredSandbox)(tree, settings, async (sandbox) => {
    const lock = openLock(memory, noticeTo(host));
    const base = { memory, host, settings, bounds, isDry, branch, sandbox, lock, testCommand };
    let consent: Promise<void> | undefined;
    const permit = () => (consent ??= requireConsent(base));
    let model: Setup["model"] | undefined;
    try {
      if (isResumed || isDry) lock.take();
      else lock.recover();
      const mustChange =
        settings.route === "auto" ? settings.lead === "harness" || settings.resample : settings.route !== "explain";
      if (mustChange) await permit();
      const { confirm, signal, onEvent: emit = () => {} } = host;
      model = await (host.model ?? openModel)(settings, { confirm, signal, emit });
      requireUsableWindow(model.window, "model");
      const found = await setUpSearch(tree, settings, noticeTo(host), signal);
      const search = withoutMechanisms(underPolicy(found, policy), settings.without);
      return await work({ ...base, search, embedder: found.embedder, model, permit });
    } finally {
      lock.close();
      await model?.close();
    }
  });
}

function checkSettings(settings: Settings): void {
  const { window, lead, route, resample } = settings;
  checkHooks(settings);
  if (window !== undefined) requireUsableWindow(window, "input", lead === "model" ? SMALLEST_WINDOW.loop : undefined);
  if (resample && (lead === "model" || (route !== "auto" && route !== "fix"))) {
    throw new KeyholeError("input", "--resample is repair making a fix. Leave out --lead model, and any other route.");
  }
}

function noticeTo({ onEvent }: Host): (text: string) => void {
  return (text) => onEvent?.({ type: "notice", text });
}
