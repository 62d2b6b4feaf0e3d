import { join } from "node:path";
import { expect, goTo, panel, row, test } from "./rig/fixtures.js";
import { eventually, PROGRAMS } from "./rig/site.js";

test("a token is typed in, stays out of addresses and logs, and is forgotten", async ({
  page,
  master,
  requests,
}) => {
  requests.mayFailWith(/status of 401/);
  const token = master.token("wall", "read");
  await page.goto(`${master.url}#/switches`);
  await page.getByLabel("Token").fill("a-guess");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("unknown");

  await page.getByLabel("Token").fill(` ${token} `);
  await page.getByLabel("Stay signed in").check();
  await page.keyboard.press("Enter");
  await expect(row(page, "leaf01")).toBeVisible();
  await page.reload();
  await page.getByRole("button", { name: "Account" }).click();
  await page.getByRole("button", { name: "Sign out" }).click();

  await expect(page.getByLabel("Token")).toBeVisible();
  expect(await page.evaluate("localStorage.length + sessionStorage.length")).toBe(0);
  expect([page.url(), ...requests.addresses, master.daemon.output].join()).not.toContain(token);
});

test("a token in the address is taken out of it, and its revocation closes the page", async ({
  page,
  open,
  master,
  requests,
}) => {
  requests.mayFailWith(/status of 401/);
  await open("hosts?q=gpu001");
  expect(page.url()).toBe(`${master.url}#/hosts?q=gpu001`);
  await expect(row(page, "gpu001")).toBeVisible();

  master.ask("token", "revoke", "tester");

  await expect(page.getByRole("alert")).toContainText("revoked");
  await expect(page.locator("body")).not.toContainText("gpu001");
});

test("the demo's address opens the page, signed in", async ({ page, site, requests }) => {
  const demo = site.run("../../scripts/demo", [PROGRAMS, "--keep"], { cwd: join(PROGRAMS, "../..") });
  try {
    await eventually(() => demo.output).toContain("Ctrl-C");
    await page.goto(demo.output.match(/https:\S+token=\S+/)[0]);
    await expect(panel(page, "Traffic of all hosts")).toContainText(/Sent [\d.]+ .b\/s/);
    expect(requests.addresses.join()).not.toContain("token=");
  } finally {
    await page.close();
    await demo.kill("SIGTERM");
  }
});

test("a job's token is turned away", async ({ page, master, requests }) => {
  requests.mayFailWith(/status of 403/);
  await page.goto(`${master.url}#/?token=${master.token("slurm", "job")}`);
  await expect(page.getByRole("alert")).toContainText("may not use");
});

for (const [name, role, mayMove] of [
  ["a reader", ["read"], 0],
  ["a confined admin", ["admin", "--keys", "0x10-0x3f"], 1],
]) {
  test(`${name} is offered only what it may do`, async ({ page, open, site, master }) => {
    await site.simulate('Unlink "leaf02"[5]');
    await open("", ...role);
    await expect(panel(page, "Problems")).toContainText("Trunk missing");
    await expect(page.getByRole("button", { name: "Accept" })).toHaveCount(0);
    await page.goto(`${master.url}#/link/${master.guid("leaf01")}:5`);
    await expect(panel(page, "Ends")).toBeVisible();
    await expect(page.getByRole("button", { name: "Drain" })).toHaveCount(0);
    await page.goto(`${master.url}#/tenant/lab`);
    await expect(panel(page, "Partition")).toContainText("Exclusive");
    await expect(page.getByLabel("Move gpu007")).toHaveCount(mayMove);
  });
}

test("a tenant sees the same page with only its own things", async ({ page, open, site, master }) => {
  const replies = [];
  page.on(
    "response",
    (response) => response.url().includes("/v1/") && replies.push(response.text().catch(() => "")),
  );
  master.ask("job", "start", "secret-job", "--hosts", "gpu003,gpu004");
  await site.simulate('Rate "leaf01"[1] 1xSDR', 'Rate "leaf01"[3] 1xSDR');
  await open("", "tenant", "--partition", "acme");
  const views = page.getByRole("navigation", { name: "Views" }).getByRole("link");
  await expect(views).toHaveText(["Overview", "Map", "Links", "Hosts", "Switches", "Tenants"]);
  await expect(panel(page, "Summary")).toContainText(/6\s*host ports/);
  await expect(panel(page, "Problems")).toContainText(/Link degraded.*gpu001/);
  await expect(panel(page, "Traffic of all hosts")).toContainText(/Sent [\d.]+ Gb\/s/);
  await goTo(page, "Map");
  await expect(panel(page, "Needs attention").getByRole("listitem")).toHaveText([/gpu001 mlx5_0\s*degraded/]);
  await goTo(page, "Hosts");
  await expect(page.getByRole("row")).toHaveCount(1 + 3);
  await page.getByRole("link", { name: "gpu005" }).click();
  await expect(panel(page, "Sent")).toContainText(/gpu005 mlx5_1 [\d.]+ Gb\/s/);
  await page.getByRole("link", { name: "gpu005 mlx5_1" }).click();
  await expect(panel(page, "Received")).toContainText(/gpu005 mlx5_1 [\d.]+ Gb\/s/);
  await page.getByRole("link", { name: "leaf04", exact: true }).click();
  await expect(panel(page, "Ports").getByRole("row")).toHaveCount(1 + 1);
  await goTo(page, "Tenants");
  await page.getByRole("link", { name: "acme" }).click();
  await expect(panel(page, "Members").getByRole("link")).toHaveText(["gpu001", "gpu002", "gpu005"]);
  await page.getByRole("button", { name: "Time: Live" }).click();
  await page.getByRole("button", { name: "1 h" }).click();
  await expect(panel(page, "Traffic of its hosts")).toContainText(/Sent [\d.]+ Gb\/s/);
  await goTo(page, "Overview");
  await expect(panel(page, "Busiest links")).toContainText("gpu00");
  await page.getByRole("link", { name: "Back to live" }).click();
  await site.simulate('Unlink "gpu002 mlx5_1"', 'Unlink "gpu004 mlx5_1"');
  await expect(panel(page, "Problems")).toContainText(/Rail missing.*gpu002 mlx5_1/);
  await goTo(page, "Hosts");
  await expect(row(page, "gpu002")).toContainText(/missing.*1 of 2/);
  await page.goto(`${master.url}#/jobs`);
  await expect(page.getByRole("alert")).toContainText("Not allowed");

  const all = (await Promise.all(replies)).join();
  expect(all).toContain("gpu005");
  for (const secret of [
    "umbrella",
    "0xabad",
    "gpu003",
    "gpu004",
    "gpu007",
    "secret-job",
    "spine01",
    master.guid("gpu003 mlx5_0"),
  ])
    expect(all).not.toContain(secret);
});
