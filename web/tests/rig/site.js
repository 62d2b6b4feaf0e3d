// weft-sim with real daemons on it, each with its listener on loopback.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import { expect } from "@playwright/test";

export const PROGRAMS = fileURLToPath(new URL("../../../build/bin", import.meta.url));
const program = (name) => join(PROGRAMS, name);
// Without it a manager would take to this machine's real fabric, so a lack of it throws.
const [SHIM] = execFileSync("dpkg", ["--listfiles", "libumad2sim0"], { encoding: "utf8" }).match(
  /^.*libumad2sim\.so$/m,
);

export const eventually = (read) => expect.poll(read, { intervals: [100], timeout: 180_000 });

class Program {
  output = "";

  constructor(name, words, options) {
    this.process = spawn(program(name), words, options);
    this.ended = once(this.process, "exit");
    for (const stream of [this.process.stdout, this.process.stderr])
      stream.on("data", (text) => (this.output += text));
  }

  async kill(signal = "SIGKILL") {
    this.process.kill(signal);
    await this.ended;
  }
}

class Manager {
  port = 0;

  constructor(site, host, settings) {
    Object.assign(this, { site, host, settings, home: join(site.folder, host) });
    mkdirSync(this.home);
    writeFileSync(join(this.home, "weft.yaml"), "");
    writeFileSync(join(this.home, "partitions.yaml"), site.policy);
  }

  get url() {
    return `https://127.0.0.1:${this.port}/`;
  }

  /** After the first time, on the same port. */
  async start(state = "master") {
    const settings = [...this.settings, "history.reserve=0B", `api.listen=127.0.0.1:${this.port}`];
    const files = [
      "--config",
      "weft.yaml",
      "--partitions",
      "partitions.yaml",
      "--state-dir",
      "state",
      "--socket",
      "admin.sock",
    ];
    this.daemon = this.site.run("weftd", [...files, ...settings.flatMap((setting) => ["--set", setting])], {
      cwd: this.home,
      env: { ...this.site.environment, LD_PRELOAD: SHIM, SIM_HOST: this.host },
    });
    await eventually(() => this.daemon.output).toMatch(/the API is at/);
    this.port = Number(this.daemon.output.match(/https:\/\/127\.0\.0\.1:(\d+)/)[1]);
    await eventually(() => this.ask("status").state).toBe(state);
  }

  /** What weftctl --json prints. */
  ask(...words) {
    const { stdout, stderr } = spawnSync(program("weftctl"), ["--socket", "admin.sock", "--json", ...words], {
      cwd: this.home,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    const reply = JSON.parse(stdout || "null");
    if (!reply || reply.error) throw new Error(`weftctl ${words.join(" ")}: ${stdout}${stderr}`);
    return reply;
  }

  token(name, role, ...options) {
    return this.ask("token", "create", name, "--role", role, ...options).token;
  }

  problems() {
    return this.ask("status").problems.map(({ code }) => code);
  }

  guid(name) {
    return this.ask("nodes").nodes.find((node) => node.name === name).guid;
  }

  /** Waits for an image that has begun after now, and returns a time within it. */
  async nextImage() {
    const { now } = this.ask("status");
    await eventually(() => this.ask("status").history.live?.image_start > now).toBe(true);
    return new Date(Date.parse(this.ask("status").history.live.image_end) - 1).toISOString();
  }
}

export class Site {
  folder = mkdtempSync(join(tmpdir(), "weft-web-"));
  environment = { ...process.env, IBSIM_SOCKNAME: basename(this.folder) };
  programs = [];

  async start(topology, policy) {
    this.policy = policy;
    writeFileSync(join(this.folder, "fabric.net"), topology);
    this.simulator = this.run("weft-sim", ["fabric.net"], { cwd: this.folder, env: this.environment });
    await eventually(() => this.simulator.output).toMatch(/ready/);
  }

  run(name, words, options) {
    this.programs.push(new Program(name, words, options));
    return this.programs.at(-1);
  }

  manager(host, ...settings) {
    return new Manager(this, host, settings);
  }

  /** Lines for the simulator's console. */
  async simulate(...lines) {
    const before = this.simulator.output.length;
    this.simulator.process.stdin.write([...lines, "#done", ""].join("\n"));
    await eventually(() => this.simulator.output.slice(before)).toContain("#done");
    expect(this.simulator.output.slice(before)).not.toContain("refused");
  }

  async stop() {
    for (const each of this.programs.reverse()) await each.kill();
    rmSync(this.folder, { recursive: true });
  }
}
