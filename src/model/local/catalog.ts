import type { Machine } from "./machine.js";

export interface Listed {
  name: string;
  downloadGb: number;
  /** Weights and a window's worth of state. */
  memoryGb: number;
  /** With fewer cores and no GPU, reading one prompt takes minutes. */
  cores: number;
}

/** Best first. All are under the Apache License. */
export const CATALOG: Listed[] = [
  { name: "unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF", downloadGb: 18.6, memoryGb: 20.5, cores: 8 },
  { name: "Qwen/Qwen2.5-Coder-14B-Instruct-GGUF", downloadGb: 9, memoryGb: 11.5, cores: 32 },
  { name: "Qwen/Qwen2.5-Coder-7B-Instruct-GGUF", downloadGb: 4.7, memoryGb: 6, cores: 12 },
  { name: "unsloth/Qwen3-4B-Instruct-2507-GGUF", downloadGb: 2.5, memoryGb: 4.2, cores: 8 },
  { name: "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", downloadGb: 1.1, memoryGb: 1.8, cores: 1 },
  { name: "HuggingFaceTB/SmolLM2-1.7B-Instruct", downloadGb: 3.4, memoryGb: 2.9, cores: 1 },
];

/** The rest is for the user's editor, and for the tests that a run starts. */
const MEMORY_SHARE = 0.65;

/** The models to offer in turn: those that fit, cached ones first. The two smallest are always among them. */
export function shortlist(machine: Machine, isCached: (name: string) => boolean): string[] {
  const fits = ({ memoryGb, cores }: Listed) =>
    cores === 1 ||
    memoryGb * 1e9 <= (machine.gpu?.memoryBytes ?? 0) ||
    (memoryGb * 1e9 <= machine.memoryBytes * MEMORY_SHARE && cores <= machine.cores);
  const names = CATALOG.filter(fits).map(({ name }) => name);
  return [...names.filter(isCached), ...names.filter((name) => !isCached(name))];
}
