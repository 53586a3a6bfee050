import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../errors.js";
import { cacheFolder } from "../../settings/folders.js";
import type { LlamaSequence } from "./llama.js";

let created = 0;

/**
 * A copy of the model's state on disk. Each line that is tried cuts the state back, and without a copy the next try
 * further down would read the lines between again. It only saves time, so a full disk is no error.
 */
export class Snapshot {
  tokens: number[] = [];
  /** What saving took, as a guide to what restoring will. */
  costMs = 0;
  private readonly folder = join(cacheFolder(), "state");
  private readonly file = join(this.folder, `${process.pid}-${created++}`);

  constructor(private readonly sequence: LlamaSequence) {}

  async save(): Promise<void> {
    await this.discard();
    try {
      await mkdir(this.folder, { recursive: true });
      await this.removeOrphans();
      const start = performance.now();
      await this.sequence.saveStateToFile(this.file);
      this.costMs = performance.now() - start;
      this.tokens = this.sequence.contextTokens;
    } catch {
      await this.discard();
    }
  }

  /** After a failure the sequence is empty, and is read again like any other. */
  async restore(): Promise<void> {
    await this.sequence.loadStateFromFile(this.file, { acceptRisk: true }).catch(() => this.discard());
  }

  async discard(): Promise<void> {
    this.tokens = [];
    await rm(this.file, { force: true }).catch(() => undefined);
  }

  private async removeOrphans(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      if (hasEnded(Number.parseInt(name, 10))) await rm(join(this.folder, name), { force: true });
    }
  }
}

function hasEnded(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
