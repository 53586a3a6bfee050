import { createHash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { KeyholeError } from "../../errors.js";
import { cacheFolder } from "../../settings/folders.js";
import type { ModelHost } from "../model.js";
import { fillOnce } from "./cache.js";

/** Where a model comes from. `folder` is where its GGUF is, or will be once it is fetched or converted. */
export type Source = { name: string; folder: string } & (
  | { kind: "gguf"; file: string }
  | { kind: "safetensors"; from: string }
  | { kind: "hub"; repository: string; quantization: string | undefined }
);

const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?::(\w[\w.-]*))?$/;
/** In order of preference: the usual balance of size and quality, then its neighbours. */
const QUANTIZATIONS = ["Q4_K_M", "Q4_0", "Q4_K_S", "Q5_K_M", "Q8_0"];
const SHARD = /-\d{5}-of-\d{5}(?=\.gguf$)/i;
const DESCRIPTION = /^(config\.json|tokenizer(_config)?\.json|chat_template\.jinja)$/;
const TENSORS = /^model(-\d+-of-\d+)?\.safetensors$/;

/** Reads `PATH` or `OWNER/REPO[:QUANT]`, without the network. A path that exists wins. */
export function locateSource(name: string): Source {
  const path = resolve(name.replace(/^~(?=[/\\])/, homedir()));
  if (existsSync(path)) return locatePath(path);
  const [, repository, quantization] = HUB_NAME.exec(name) ?? [];
  if (repository === undefined || /\.(gguf|safetensors)$/i.test(repository)) {
    const advice = "give a GGUF file, a model's folder or a hub repository as OWNER/REPO";
    throw new KeyholeError("model", `There is no model at ${path}; ${advice}.`);
  }
  const folder = join(cacheFolder(), "models", repository, quantization?.toUpperCase() ?? "default");
  return { kind: "hub", name, folder, repository, quantization };
}

function locatePath(path: string): Source {
  const isFolder = statSync(path).isDirectory();
  if (!isFolder && !path.endsWith(".safetensors"))
    return { kind: "gguf", name: path, folder: dirname(path), file: path };
  const from = isFolder ? path : dirname(path);
  const files = readdirSync(from).sort();
  const [gguf] = isFolder ? chooseGguf(files, undefined) : [];
  if (gguf) return { kind: "gguf", name: path, folder: from, file: join(from, gguf) };
  const tensors = files.filter((file) => TENSORS.test(file));
  if (tensors.length === 0) throw noWeights(from);
  // Weights that are trained further keep their names, and must be converted again.
  const stamps = tensors.map((file) => statSync(join(from, file))).map(({ size, mtimeMs }) => [size, mtimeMs]);
  const key = createHash("sha256")
    .update(JSON.stringify([from, stamps]))
    .digest("hex")
    .slice(0, 16);
  return { kind: "safetensors", name: path, folder: join(cacheFolder(), "converted", key), from };
}

export function isReady(source: Source): boolean {
  return existsSync(source.folder);
}

/** Returns the GGUF to load, after fetching and converting whatever is missing. */
export async function obtainWeights(source: Source, host: ModelHost): Promise<string> {
  if (source.kind === "gguf") return source.file;
  await fillOnce(source.folder, host, async (staging) => {
    if (source.kind === "hub") return fetchInto(staging, source.repository, source.quantization, host);
    const { convert } = await import("./convert/convert.js");
    const tensors = readdirSync(source.from).filter((file) => TENSORS.test(file));
    await convert(source.from, tensors, join(staging, "model.gguf"), host);
  });
  const [file] = chooseGguf(readdirSync(source.folder), undefined);
  if (!file) throw new KeyholeError("model", `${source.folder} has lost its model; delete that folder and run again.`);
  return join(source.folder, file);
}

async function fetchInto(staging: string, repository: string, quantization: string | undefined, host: ModelHost) {
  const { download, listRepository } = await import("./hub.js");
  const files = await listRepository(repository, host);
  const paths = files.map(({ path }) => path);
  const fetchAll = async (wanted: string[], folder: string) => {
    for (const file of files.filter(({ path }) => wanted.includes(path))) {
      await download(repository, file, join(folder, basename(file.path)), host);
    }
  };

  const gguf = chooseGguf(paths, quantization);
  if (gguf.length > 0) return fetchAll(gguf, staging);
  const tensors = paths.filter((path) => TENSORS.test(path));
  if (quantization !== undefined && (tensors.length === 0 || quantization.toUpperCase() !== "Q4_0")) {
    throw new KeyholeError("model", `${repository} has no GGUF for ${quantization}; name another, or leave it out.`);
  }
  if (tensors.length === 0) throw noWeights(repository);

  const { convert, describeModel } = await import("./convert/convert.js");
  const originals = join(staging, "originals");
  await mkdir(originals, { recursive: true });
  await fetchAll(
    paths.filter((path) => DESCRIPTION.test(path)),
    originals,
  );
  // A model that cannot be converted is refused before gigabytes are fetched.
  await describeModel(originals);
  await fetchAll(tensors, originals);
  await convert(originals, tensors, join(staging, "model.gguf"), host);
  await rm(originals, { recursive: true });
}

/** One model's files, first shard first. A repository may hold it both whole and in shards. */
function chooseGguf(paths: string[], quantization: string | undefined): string[] {
  const all = paths.filter((path) => /\.gguf$/i.test(path) && !/mmproj/i.test(path)).sort();
  const whole = (path: string) => path.replace(SHARD, "");
  const named = (tag: string) => all.filter((path) => whole(path).toUpperCase().endsWith(`${tag}.GGUF`));
  const matches = quantization ? named(quantization.toUpperCase()) : [...QUANTIZATIONS.flatMap(named), ...all];
  // The shortest name keeps F16 from matching BF16.
  const [best] = quantization ? matches.toSorted((a, b) => whole(a).length - whole(b).length) : matches;
  if (best === undefined) return [];
  return all.includes(whole(best)) ? [whole(best)] : all.filter((path) => whole(path) === whole(best));
}

function noWeights(place: string): KeyholeError {
  return new KeyholeError("model", `${place} holds neither a GGUF nor model.safetensors; name a model that does.`);
}
