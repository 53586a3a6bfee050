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
import { setUpSearch } from "../search/setup.js";
import { redact } from "../secrets.js";
import { loadSettings } from "../settings/load.js";
import type { Settings } from "../settings/schema.js";
import { distrustNotice, showSettings, trustSettings, untrustedSettings } from "../settings/trust.js";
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
  if (task.trim() === "") throw new KeyholeError("input", "The task is empty. Say what should change.");
  return withMemory(tree, noticeTo(options), (memory) =>
    withSetup(memory, options, false, (setup) => drive(createSealedRun(memory, redact(task), setup), setup, [])),
  );
}

export function resumeRun(tree: Tree, options: ResumeOptions): Promise<RunReport> {
  return withMemory(tree, noticeTo(options), async (memory) => {
    // This ends a dry run that was killed, which must not go on as a real one.
    openLock(memory, noticeTo(options)).recover();
    const record = findRun(memory, options.runId, ({ kind }) => kind === "run");
    if (
      record.kind !== "run" ||
      ["undone", "previewed"].includes(record.status) ||
      (isDone(record.status) && options.message)
    ) {
      throw new KeyholeError("input", `Run ${record.id} is ${record.status} and cannot go on. Start a new run.`);
    }

    if (options.dryRun) throw new KeyholeError("input", "Only a new run can be a dry run.");

    const { test, ...reused } = await resumedSetup(memory, record, options, findSuite(tree, undefined, [])?.command);
    return withSetup(memory, { ...options, ...reused }, true, (setup) => {
      // Tests that the run itself has written are no reason to start again.
      const hasOtherTests = setup.testCommand() !== test && Boolean(reused.settings.test);
      const news: LogEntry[] = [{ type: "resume", isAfresh: record.status === "failed" || hasOtherTests }];
      if (options.message) news.push({ type: "user", text: redact(options.message) });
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
  const settings = await trustedSettings(tree, host);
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
      model = await (host.model ?? openModel)(settings, {
        confirm: host.confirm,
        emit: (event) => host.onEvent?.(event),
        signal: host.signal,
      });
      requireUsableWindow(model.window, "model");
      const found = await setUpSearch(tree, settings, noticeTo(host), host.signal);
      const search = withoutMechanisms(underPolicy(found, policy), settings.without);
      return await work({ ...base, search, embedder: found.embedder, model, permit });
    } finally {
      lock.release();
      await model?.close();
    }
  });
}

/** The settings for a run. Those of the tree that need trust are offered to the user, and left out without it. */
async function trustedSettings({ root }: Tree, options: RunOptions): Promise<Settings> {
  const untrusted = untrustedSettings(root);
  const notice = distrustNotice(untrusted);
  if (notice && (await options.approveSettings?.(showSettings(untrusted)))) trustSettings(root, untrusted);
  else if (notice) noticeTo(options)(notice);
  return loadSettings(root, options.settings);
}

function checkSettings(settings: Settings): void {
  const { window, lead, route, resample } = settings;
  checkHooks(settings);
  if (window !== undefined) requireUsableWindow(window, "input", lead === "model" ? SMALLEST_WINDOW.loop : undefined);
  if (resample && (lead === "model" || (route !== "auto" && route !== "fix"))) {
    throw new KeyholeError(
      "input",
      "--resample is the harness making a fix. Leave out --lead model, and any --route but fix.",
    );
  }
}

function noticeTo({ onEvent }: Host): (text: string) => void {
  return (text) => onEvent?.({ type: "notice", text });
}
