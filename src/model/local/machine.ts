import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";

export interface Machine {
  cores: number;
  memoryBytes: number;
  gpu?: { kind: "metal" | "cuda" | "vulkan"; memoryBytes: number };
}

/** Of the memory, what a model may take. The rest is for the user's editor, and for the tests that a run starts. */
export const MEMORY_SHARE = 0.65;

/** A smaller card is an integrated one, and no faster than the processor. */
const LEAST_GPU_BYTES = 2 * 2 ** 30;

export function inspectMachine(): Machine {
  const memoryBytes = usableMemory();
  return { cores: usableCores(), memoryBytes, gpu: findGpu(memoryBytes) };
}

export function usableMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** llama.cpp's threads spin while they wait, so one more than there are cores makes it several times slower. */
export function usableCores(): number {
  const [quota, period] = readSystemFile("/sys/fs/cgroup/cpu.max").split(" ").map(Number);
  const allowed = quota && period ? Math.max(1, Math.floor(quota / period)) : Infinity;
  return Math.min(availableParallelism(), allowed);
}

function findGpu(memoryBytes: number): Machine["gpu"] {
  // macOS lets the GPU have about two thirds of the shared memory.
  if (process.platform === "darwin") {
    return process.arch === "arm64" ? { kind: "metal", memoryBytes: (memoryBytes * 2) / 3 } : undefined;
  }
  if (process.arch !== "x64") return undefined;
  const nvidia = nvidiaBytes();
  if (nvidia >= LEAST_GPU_BYTES) return { kind: hasCudaLibraries() ? "cuda" : "vulkan", memoryBytes: nvidia };
  const cards = existsSync("/sys/class/drm") ? readdirSync("/sys/class/drm") : [];
  const sizes = cards.map((card) => Number(readSystemFile(`/sys/class/drm/${card}/device/mem_info_vram_total`)));
  const largest = Math.max(0, ...sizes);
  return largest > LEAST_GPU_BYTES ? { kind: "vulkan", memoryBytes: largest } : undefined;
}

function nvidiaBytes(): number {
  const mebibytes = output("nvidia-smi", ["--query-gpu=memory.total", "--format=csv,noheader,nounits"]).split("\n");
  return mebibytes.reduce((sum, line) => sum + (Number(line) || 0), 0) * 2 ** 20;
}

/** The CUDA build needs the toolkit's libraries. The driver alone is enough for Vulkan. */
function hasCudaLibraries(): boolean {
  return Boolean(process.env.CUDA_PATH) || output("/sbin/ldconfig", ["-p"]).includes("libcublas.so");
}

function output(command: string, args: string[]): string {
  return spawnSync(command, args, { encoding: "utf8", timeout: 5000 }).stdout ?? "";
}

function readSystemFile(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
