import { execFileSync } from "node:child_process";
import process from "node:process";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../build/web-tests",
  fullyParallel: true,
  workers: Number(process.env.WEFT_JOBS ?? 2),
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    ignoreHTTPSErrors: true, // each daemon signs its own certificate
    viewport: { width: 1440, height: 900 },
    timezoneId: "Asia/Kolkata", // so that a time taken for UTC shows
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      // Chromium calls its maker's hosts at every start, and the tests need only loopback.
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic"],
    },
  },
  projects: [
    { name: "tests", testDir: "tests", testMatch: "*.test.js" },
    { name: "bench", testDir: "tests", testMatch: "*.bench.js", timeout: 0 },
  ],
});
