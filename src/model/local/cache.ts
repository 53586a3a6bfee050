import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, KeyholeError, messageOf } from "../../errors.js";
import { tryLock } from "../../store/lock.js";
import type { ModelHost } from "../model.js";

/**
 * Makes a folder of the cache exist. It is built beside its place and then renamed, so one that exists is whole.
 * An interrupted build is left for the next call to go on with.
 */
export async function fillOnce(folder: string, host: ModelHost, build: (staging: string) => Promise<void>) {
  if (existsSync(folder)) return;
  const staging = `${folder}.partial`;
  let release: (() => void) | undefined;
  try {
    await mkdir(staging, { recursive: true });
    release = await waitForLock(`${folder}.lock`, host);
    if (existsSync(folder)) return;
    await build(staging);
    await rename(staging, folder);
  } catch (error) {
    host.signal?.throwIfAborted();
    if (codeOf(error) === undefined) throw error;
    const advice = "make room there, or set KEYHOLE_CACHE to another folder";
    throw new KeyholeError("model", `${folder} cannot be written (${messageOf(error)}); ${advice}.`, { cause: error });
  } finally {
    release?.();
  }
}

async function waitForLock(file: string, host: ModelHost): Promise<() => void> {
  for (let seconds = 0; ; seconds++) {
    const release = tryLock(file);
    if (release) return release;
    host.emit({ type: "waiting", text: "Waiting for another Keyhole to finish the same download", seconds });
    await sleep(1000, undefined, { signal: host.signal });
  }
}
