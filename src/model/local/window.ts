import type { LlamaModel } from "./llama.js";
import { MEMORY_SHARE } from "./machine.js";

/** A GPU gives up layers of the model to make room for this much. */
export const LEAST_WINDOW = 8192;

/** The estimate is rough, and the desktop's own use of the GPU varies. */
const GPU_SHARE = 0.85;

/** The largest window whose state fits beside the loaded weights. `gpuBytes` is what the weights have left free. */
export function largestWindow(model: LlamaModel, free: { memoryBytes: number; gpuBytes: number }): number {
  const { trainContextSize: trained, gpuLayers, fileInsights } = model;
  const memory = free.memoryBytes * MEMORY_SHARE - model.size * (1 - gpuLayers / fileInsights.totalLayers);
  for (let window = trained; window > LEAST_WINDOW; window -= LEAST_WINDOW / 2) {
    const options = { contextSize: window, modelGpuLayers: gpuLayers, swaFullCache: true } as const;
    const { cpuRam, gpuVram } = fileInsights.estimateContextResourceRequirements(options);
    if (cpuRam <= memory && gpuVram <= free.gpuBytes * GPU_SHARE) return window;
  }
  return Math.min(trained, LEAST_WINDOW);
}
