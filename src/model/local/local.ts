import { KeyholeError, messageOf } from "../../errors.js";
import type { Settings } from "../../settings/schema.js";
import { type Backend, capWindow, type OpenBackend, parametersIn } from "../backend.js";
import type { ModelHost } from "../model.js";
import { findProfile } from "../profiles/profiles.js";
import { createEngine } from "./engine.js";
import type { Llama } from "./llama.js";
import { inspectMachine, usableMemory } from "./machine.js";
import { defaultModels, planLocal } from "./plan.js";
import { CHECKPOINTS, Reader } from "./reader.js";
import { installRuntime, loadRuntime, type Runtime } from "./runtime.js";
import { createRenderer } from "./template.js";
import { createPacer } from "./threads.js";
import { obtainWeights } from "./weights.js";
import { LEAST_WINDOW, largestWindow } from "./window.js";

/** llama.cpp in this process, so that a fresh machine needs no server. */
export const open: OpenBackend = async (name, settings, host) => {
  const { source, runtime, toFetch } = planLocal(name);
  if (toFetch !== undefined && !(await host.confirm(`Fetch ${toFetch}?`))) {
    throw new KeyholeError(
      "model",
      `No model is ready; pass --yes to fetch ${toFetch}, or name a server's with --model.`,
    );
  }
  // The runtime goes first because it is small: a machine that cannot have it is spared the large download.
  await installRuntime(runtime, host);
  const file = await obtainWeights(source, host);
  return { id: `local/${source.name}`, ...(await load(file, runtime, settings, host)) };
};

/** Opens the best model for this machine, and offers the next whenever the hub refuses one. */
export async function openDefault(settings: Settings, host: ModelHost): Promise<Backend> {
  const names = defaultModels(inspectMachine());
  for (;;) {
    try {
      return await open(names.shift() as string, settings, host);
    } catch (error) {
      const { HubRefusal } = await import("./hub.js");
      if (!(error instanceof HubRefusal) || names.length === 0) throw error;
      const text = `The model hub refused ${error.repository} (HTTP ${error.status}); the next best is ${names[0]}.`;
      host.emit({ type: "notice", text });
    }
  }
}

async function load(file: string, runtime: Runtime, settings: Settings, host: ModelHost): Promise<Omit<Backend, "id">> {
  let complaint: string | undefined;
  let loaded: Llama | undefined;
  try {
    const { llama, Template } = await loadRuntime(runtime, (message) => {
      complaint ||= message;
    });
    loaded = llama;
    const model = await llama.loadModel({
      modelPath: file,
      loadSignal: host.signal,
      gpuLayers: { fitContext: { contextSize: settings.window ?? LEAST_WINDOW } },
    });
    const trained = model.trainContextSize;
    const free = { memoryBytes: usableMemory(), gpuBytes: (await llama.getVramState()).free };
    const wanted = settings.window ?? largestWindow(model, free);
    const window = capWindow(wanted, trained, host);
    // A sliding-window model's state can be cut back only if all of it is kept.
    const context = await model.createContext({ contextSize: window, threads: llama.maxThreads, swaFullCache: true });
    const sequence = context.getSequence({ checkpoints: { max: CHECKPOINTS, interval: false } });
    const reader = new Reader(sequence, createPacer(llama));
    const { general, tokenizer } = model.fileInfo.metadata;
    const profile = findProfile({ name: file, architecture: general.architecture, template: tokenizer.chat_template });
    const engine = createEngine(model, reader, createRenderer(model, Template, profile), window);
    const parameters = model.fileInsights.totalParameters / 1e9 || parametersIn(file);
    return { ...engine, window, parameters, profile, close: () => engine.close().finally(() => llama.dispose()) };
  } catch (error) {
    await loaded?.dispose();
    host.signal?.throwIfAborted();
    const reason = (complaint ?? messageOf(error)).split("\n")[0];
    const message = loaded
      ? `${file} cannot be loaded (${reason}); check that it is a whole GGUF, or try a smaller model or --window.`
      : `llama.cpp does not start (${reason}); delete ${runtime.folder} to install it again, or use a model server.`;
    throw new KeyholeError("model", message, { cause: error });
  }
}
