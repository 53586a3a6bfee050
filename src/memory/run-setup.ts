import { z } from "zod";
import type { Model } from "../model/model.js";
import { type Settings, settingsSchema } from "../settings/schema.js";
import type { Bounds } from "../workspace/bounds.js";
import type { Memory } from "./memory.js";
import { createRun, type RunRecord, setRunSetup } from "./runs.js";
import { requireTrustedRun, sealRun } from "./seals.js";

/** What `resume` reuses. The API key is never stored, and what may be run is read afresh. */
const setupSchema = z.object({
  settings: settingsSchema
    .omit({
      apiKey: true,
      maxSteps: true,
      allow: true,
      hooks: true,
      mcpServers: true,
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

interface Opened {
  settings: Settings;
  bounds: Bounds;
  isDry: boolean;
  model: Model;
  testCommand(): string | undefined;
}

function toStore({ settings, bounds, isDry, testCommand, model }: Opened): z.infer<typeof setupSchema> {
  const opened = { model: model.id, baseUrl: model.baseUrl, window: model.window, test: testCommand() };
  return setupSchema.parse({ ...bounds, isDry, settings: { ...settings, ...opened } });
}

export function createSealedRun(memory: Memory, task: string, opened: Opened): RunRecord {
  const setup = toStore(opened);
  return memory.db.transaction(() => {
    const run = createRun(memory, "run", task, setup);
    sealRun(memory, run.id);
    return run;
  });
}

export function storeSetup(memory: Memory, runId: string, opened: Opened): void {
  const setup = toStore(opened);
  memory.db.transaction(() => {
    setRunSetup(memory, runId, setup);
    sealRun(memory, runId);
  });
}

interface Given extends Bounds {
  settings?: Record<string, unknown>;
  approveSettings?(settings: string): Promise<boolean>;
}

/** The stored bounds and settings, under those that the user gives now. `test` is the command that the run last had. */
export async function resumedSetup(memory: Memory, run: RunRecord, options: Given, detectedTest: string | undefined) {
  const { settings, file, scope, mentions, conversation } = setupSchema.parse(JSON.parse(run.setup));
  const given = Object.fromEntries(Object.entries(options.settings ?? {}).filter(([, value]) => value !== undefined));
  await requireTrustedRun(memory, run, { given, detectedTest, approve: options.approveSettings });
  const otherModel = given.model && given.model !== settings.model ? { baseUrl: undefined, window: undefined } : {};
  return {
    ...{ file: options.file ?? file, scope: options.scope ?? scope, mentions, conversation },
    settings: { ...settings, ...otherModel, ...given },
    test: settings.test,
  };
}
