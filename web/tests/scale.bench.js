// How soon each view is usable on a large fabric, and what an open page costs the daemon.
import console from "node:console";
import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { test } from "@playwright/test";
import { Site } from "./rig/site.js";
import { threeLevelFatTree } from "./rig/topologies.js";

const RADIX = Number(process.env.WEFT_RADIX ?? 36);
const HOSTS = RADIX ** 3 / 4;
const TENANTS = 30;
const SECONDS = 40;

function hostList(first, count) {
  const [low, high] = [first + 1, first + count].map((number) => String(number).padStart(5, "0"));
  return `gpu[${low}-${high}]`;
}

function policy() {
  const size = Math.floor(HOSTS / TENANTS);
  const tenant = (at) => `  - {name: tenant${at}, pkey: ${at + 1}, full: ["${hostList(at * size, size)}"]}\n`;
  return `partitions:\n${Array.from({ length: TENANTS }, (_, at) => tenant(at)).join("")}`;
}

/** In percent of a core. Collecting the counters costs far more than a page and varies, so it is kept apart. */
async function cpuWhileWaiting({ daemon }) {
  const tasks = `/proc/${daemon.process.pid}/task`;
  const read = () => {
    const used = { all: 0, serving: 0, loop: 0 };
    for (const task of readdirSync(tasks)) {
      const percent = parseInt(readFileSync(`${tasks}/${task}/schedstat`, "utf8")) / 1e7 / SECONDS;
      used.all += percent;
      if (Number(task) === daemon.process.pid) used.loop += percent;
      if (/^(admin|https|events)/.test(readFileSync(`${tasks}/${task}/comm`, "utf8")))
        used.serving += percent;
    }
    return used;
  };
  const before = read();
  await setTimeout(1000 * SECONDS);
  const after = read();
  return Object.fromEntries(Object.keys(after).map((part) => [part, after[part] - before[part]]));
}

async function measure(page, master) {
  const [reader, tenant] = [master.token("wall", "read"), master.token("tenant1", "tenant")];
  const [leaf, host] = [master.guid("leaf01-01"), master.guid("gpu00002 mlx5_0")];
  const views = [
    ["Overview", "", ".busiest tbody tr", true],
    ["Map", "map", "canvas[width]", true],
    ["Map, with a job's routes", "map?job=1", "text=The routes cross"],
    ["Links", "links", "tbody tr"],
    ["A link", `link/${leaf}:20`, ".plot canvas", true],
    ["Cables", "cables", "tbody tr"],
    ["Hosts", "hosts", "tbody tr"],
    ["A host", `host/${host}`, ".plot canvas"],
    ["Switches", "switches", "tbody tr"],
    ["A switch", `switch/${leaf}`, "tbody tr"],
    ["Tenants", "tenants", "td:has-text('b/s')", true],
    ["A tenant", "tenant/tenant1", "tbody tr", true],
    ["Jobs", "jobs", "tbody tr"],
    ["A job", "job/1", ".verdict"],
    ["Events", "events", ".events li"],
    ["Map, half a minute ago", `map?at=${new Date(Date.now() - 30_000).toISOString()}`, "canvas[width]"],
    ["Map, for a tenant", "map", "canvas[width]", true, tenant],
  ];
  const alone = await cpuWhileWaiting(master);
  console.log(`With no page, weftd takes ${alone.all.toFixed(1)}% of a core at ${HOSTS} hosts.\n`);
  console.log(
    "| View | Seconds | Threads that serve, % of a core | Main loop, % more | All threads, to no page |\n|---|---|---|---|---|",
  );
  for (const [name, view, isUsable, staysOpen, token = reader] of views) {
    const began = Date.now();
    await page.goto(`${master.url}#/${view}${view.includes("?") ? "&" : "?"}token=${token}`);
    await page.locator(isUsable).first().waitFor();
    const seconds = ((Date.now() - began) / 1000).toFixed(2);
    const open = staysOpen && (await cpuWhileWaiting(master));
    const cost = open
      ? [open.serving, open.loop - alone.loop, open.all / alone.all]
          .map((figure) => figure.toFixed(2))
          .join(" | ")
      : " | | ";
    console.log(`| ${name} | ${seconds} | ${cost} |`);
    await page.goto("about:blank");
  }
}

test("the page on a large fat tree", async ({ page }) => {
  const site = new Site();
  try {
    await site.start(threeLevelFatTree(RADIX), policy());
    const master = site.manager("gpu00001");
    await master.start();
    await site.simulate("Background 30");
    await master.nextImage();
    master.ask("job", "start", "1", "--hosts", hostList(0, Math.min(HOSTS, 1024)));
    for (let image = 0; image < 2; ++image) await master.nextImage();
    await measure(page, master);
  } finally {
    await site.stop();
  }
});
