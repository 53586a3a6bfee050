import { availableParallelism, cpus, loadavg, totalmem } from "node:os";

export function printTable(head, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line), ""].join("\n"));
}

export function printHardware() {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const machine = `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${memory}`;
  const system = `${process.platform} ${process.arch}, Node ${process.versions.node}`;
  console.log(`${machine}; ${system}; load average ${loadavg()[1].toFixed(1)}.`);
}

/** A target, and whether it was met. */
export const verdict = (target, isMet) => `${target}: ${isMet ? "met" : "**missed**"}`;
