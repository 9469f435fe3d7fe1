import { defineConfig } from "vitest/config";
import { ALIASES } from "./scripts/aliases.ts";

const SYSTEM_TESTS = "**/*.system.test.ts";

export default defineConfig({
  resolve: { alias: ALIASES },
  test: {
    exclude: ["**/node_modules/**", "**/fixtures/**", "dist/**"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    maxWorkers: 3,
    // Before Node 20.19 this is behind a flag, and html-encoding-sniffer needs it wherever it is not bundled.
    execArgv: process.features.require_module ? [] : ["--experimental-require-module", "--no-warnings"],
    projects: [
      { extends: true, test: { name: "everywhere", include: ["**/*.test.ts"], exclude: [SYSTEM_TESTS] } },
      { extends: true, test: { name: "system", include: [SYSTEM_TESTS] } },
    ],
  },
});
