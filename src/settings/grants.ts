import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readObject, writeSettingsText } from "./file.js";
import { configFolder } from "./folders.js";
import { type SandboxAllow, sandboxAllowSchema } from "./schema.js";

const grantsSchema = z.object({
  /** The guarded settings of the tree's `keyhole.json`, as they were when the user trusted them. */
  trusted: z.record(z.string(), z.unknown()).catch({}),
  /** The user's answers of "always": to edits, and to these commands, word for word. */
  edits: z.boolean().catch(false),
  commands: z.array(z.string()).catch([]),
  /** And to opening these in the sandbox. */
  sandbox: z.array(sandboxAllowSchema).catch([]),
});

/** What the user has granted to one tree. It is kept outside the tree, where neither a clone nor a model can forge it. */
export type Grants = z.infer<typeof grantsSchema>;

function grantsFile(root: string, env: NodeJS.ProcessEnv): string {
  return join(configFolder(env), "trees", `${createHash("sha256").update(root).digest("hex").slice(0, 32)}.json`);
}

export function readGrants(root: string, env = process.env): Grants {
  return grantsSchema.parse(readObject(grantsFile(root, env)));
}

export function grant(root: string, more: Partial<Grants>, env = process.env): void {
  const file = grantsFile(root, env);
  writeSettingsText(file, `${JSON.stringify({ root, ...readObject(file), ...more }, undefined, 2)}\n`);
}

/** Opens something in this tree's sandbox for every later run. */
export function alwaysAllow(root: string, opened: SandboxAllow, env = process.env): void {
  grant(root, { sandbox: [...readGrants(root, env).sandbox, opened] }, env);
}

export function revokeGrants(root: string, env = process.env): void {
  rmSync(grantsFile(root, env), { force: true });
}
