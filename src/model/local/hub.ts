import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, rename, rm, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from "undici";
import { z } from "zod";
import { KeyholeError, messageOf } from "../../errors.js";
import type { ModelHost } from "../model.js";

const fileSchema = z.object({
  type: z.string(),
  path: z.string(),
  size: z.number().default(0),
  lfs: z.object({ oid: z.string() }).nullish(),
});
export type HubFile = z.infer<typeof fileSchema>;

/** The hub answered, and will not serve this repository. Another may still do. */
export class HubRefusal extends KeyholeError {
  constructor(
    readonly repository: string,
    readonly status: number,
  ) {
    const advice = "check its name, and set HF_TOKEN if it is gated or private";
    super("model", `The model hub refused ${repository} (HTTP ${status}); ${advice}.`);
  }
}

/** The connection failed, as opposed to the disk or the hub's will. */
class Dropped extends Error {}

const REFUSALS = [401, 403, 404, 451];
const RETRY_PAUSES_MS = [250, 1000, 3000];
const PROGRESS_EVERY_MS = 200;

export async function listRepository(repository: string, host: ModelHost): Promise<HubFile[]> {
  return retrying(repository, host, async () => {
    const response = await get(repository, `api/models/${repository}/tree/main?recursive=true`, {}, host);
    const listing = z.array(fileSchema).safeParse(await response.json().catch(() => undefined));
    if (!listing.success) throw new Dropped("its answer is not a list of files");
    return listing.data.filter(({ type }) => type === "file");
  });
}

/** Fetches one file, going on from whatever an earlier call left, and checks it against the hub's hash. */
export async function download(repository: string, file: HubFile, target: string, host: ModelHost): Promise<void> {
  if ((await sizeOf(target)) === file.size) return;
  const partial = `${target}.part`;
  await retrying(repository, host, async (progressed) => {
    const before = await sizeOf(partial);
    if (before === file.size) return;
    try {
      await fetchRest(repository, file, partial, before < file.size ? before : 0, host);
    } finally {
      if ((await sizeOf(partial)) > before) progressed();
    }
    if ((await sizeOf(partial)) < file.size) throw new Dropped("the download ended early");
  });
  if (file.lfs && (await sha256(partial, host.signal)) !== file.lfs.oid) {
    await rm(partial);
    throw new KeyholeError("model", `${file.path} of ${repository} arrived damaged; run again to fetch it afresh.`);
  }
  await rename(partial, target);
}

async function fetchRest(repository: string, file: HubFile, partial: string, from: number, host: ModelHost) {
  const path = `${repository}/resolve/main/${file.path.split("/").map(encodeURIComponent).join("/")}`;
  const response = await get(repository, path, from > 0 ? { range: `bytes=${from}-` } : {}, host);
  // A mirror that ignores ranges sends the whole file.
  let done = response.status === 206 ? from : 0;
  const report = () => host.emit({ type: "progress", label: `Downloading ${file.path}`, done, total: file.size });
  const output = await open(partial, done > 0 ? "a" : "w");
  try {
    let reportedAt = -Infinity;
    for await (const chunk of bodyOf(response)) {
      await output.appendFile(chunk);
      done += chunk.length;
      if (done < file.size && performance.now() - reportedAt < PROGRESS_EVERY_MS) continue;
      reportedAt = performance.now();
      report();
    }
  } finally {
    await output.close();
  }
}

async function* bodyOf(response: Response): AsyncIterable<Uint8Array> {
  try {
    yield* response.body ?? [];
  } catch (error) {
    throw dropped(error);
  }
}

let proxy: Dispatcher | undefined;

/** `fetch` drops the token when it follows a redirect to another host. */
async function get(repository: string, path: string, headers: Record<string, string>, { signal }: ModelHost) {
  const { HF_TOKEN, HTTPS_PROXY, https_proxy } = process.env;
  if (HTTPS_PROXY || https_proxy) proxy ??= new EnvHttpProxyAgent({ httpProxy: "" });
  const authorization = HF_TOKEN?.trim() ? { authorization: `Bearer ${HF_TOKEN.trim()}` } : undefined;
  const response = await fetch(`${endpoint()}/${path}`, {
    headers: { ...headers, ...authorization },
    signal,
    dispatcher: proxy,
  }).catch((error: unknown) => Promise.reject(dropped(error)));
  if (response.ok) return response;
  await response.body?.cancel();
  throw REFUSALS.includes(response.status)
    ? new HubRefusal(repository, response.status)
    : new Dropped(`HTTP ${response.status}`);
}

/** An attempt that gets further than the last one earns the retries back. */
async function retrying<T>(repository: string, host: ModelHost, attempt: (progressed: () => void) => Promise<T>) {
  let failures = 0;
  for (;;) {
    try {
      return await attempt(() => {
        failures = 0;
      });
    } catch (error) {
      host.signal?.throwIfAborted();
      if (!(error instanceof Dropped)) throw error;
      const pause = RETRY_PAUSES_MS[failures++];
      if (pause === undefined) {
        const advice = "check the network or HF_ENDPOINT, and run again to resume";
        throw new KeyholeError("model", `${repository} cannot be fetched (${error.message}); ${advice}.`);
      }
      await sleep(pause, undefined, { signal: host.signal });
    }
  }
}

function endpoint(): string {
  return (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
}

function dropped(error: unknown): Dropped {
  return new Dropped(messageOf(error instanceof Error ? (error.cause ?? error) : error));
}

function sizeOf(path: string): Promise<number> {
  return stat(path).then(
    ({ size }) => size,
    () => -1,
  );
}

async function sha256(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 2 ** 22 })) hash.update(chunk);
  return hash.digest("hex");
}
