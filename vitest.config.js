import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // The command is started hundreds of times, and from Node 22 on this saves compiling it each time.
    env: { NODE_COMPILE_CACHE: fileURLToPath(new URL("node_modules/.cache/node", import.meta.url)) },
    maxWorkers: "100%",
    // Tests start real test runners and real processes, which are slow on a busy two-core machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
