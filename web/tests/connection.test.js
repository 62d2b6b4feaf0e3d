import { expect, goTo, panel, QUICK, row, test } from "./rig/fixtures.js";
import { eventually } from "./rig/site.js";

const banner = (page) => page.locator("body > .banner");

async function enrolledStandby(site, master) {
  const standby = site.manager("mgmt02", ...QUICK);
  await standby.start("standby");
  standby.ask("enrol", master.ask("enrol").token);
  await eventually(() => master.ask("status").other_managers[0]?.same_policy).toBe(true);
  return standby;
}

test("an open page outlasts a restart, and does not pass for live meanwhile", async ({
  page,
  open,
  site,
  master,
  requests,
}) => {
  requests.mayFailWith(/net::ERR_/);
  await open();
  await expect(panel(page, "Summary")).toContainText("Healthy");

  await master.daemon.kill("SIGTERM");
  await expect(banner(page)).toContainText(/Disconnected.*What you see is from \d\d:\d\d:\d\d/);
  await expect(page.getByRole("button", { name: "Time: Not live" })).toBeVisible();
  await expect(page.locator("body")).not.toContainText("Healthy");

  await site.simulate('Unlink "spine02"');
  await master.start();
  await expect(banner(page)).toHaveCount(0);
  await expect(panel(page, "Problems")).toContainText("spine02");
  await expect(panel(page, "Events")).toContainText("switch missing: spine02");
  await expect(page.getByRole("button", { name: "Time: Live" })).toBeVisible();
});

test("a daemon that hangs counts as gone", async ({ page, open, master, requests }) => {
  requests.mayFailWith(/net::ERR_/);
  await open(`link/${master.guid("leaf01")}:5`);
  await expect(page.getByRole("button", { name: "Drain" })).toBeVisible();
  master.daemon.process.kill("SIGSTOP");
  await expect(banner(page)).toContainText("Disconnected");
  await expect(page.getByRole("button", { name: "Drain" })).toHaveCount(0);
  master.daemon.process.kill("SIGCONT");
  await expect(page.getByRole("button", { name: "Drain" })).toBeVisible();
});

test("a standby's page says where the master is, and follows a failover", async ({
  page,
  context,
  open,
  site,
  master,
  requests,
}) => {
  requests.mayFailWith(/net::ERR_/);
  const standby = await enrolledStandby(site, master);
  const token = await open();
  await expect(row(panel(page, "Managers"), "mgmt02")).toContainText("Standby");
  const other = await context.newPage();
  await other.goto(`${standby.url}#/?token=${token}`);
  await expect(banner(other)).toContainText("The master is on mgmt01 mlx5_0");
  for (const view of [
    "Map",
    "Links",
    "Cables",
    "Hosts",
    "Switches",
    "Tenants",
    "Jobs",
    "Events",
    "Overview",
  ]) {
    await goTo(other, view);
    await expect(other.getByText("Loading")).toHaveCount(0);
  }

  await master.daemon.kill();

  await expect(banner(page)).toContainText("The standby on mgmt02 mlx5_0 may have taken over");
  await expect(banner(other)).toHaveCount(0);
  await expect(row(panel(other, "Managers"), "mgmt02")).toContainText("Master (this one)");
  await expect(panel(other, "Traffic of all hosts")).toContainText(/Sent [\d.]+ Gb\/s/);
  await other.close();
});

test("a wall that has been refused for a while comes back by itself", async ({ page, master, requests }) => {
  requests.mayFailWith(/status of 401/);
  await page.clock.install();
  await page.goto(master.url);
  await page.getByLabel("Token").fill(master.token("wall", "read"));
  await page.getByLabel("Stay signed in").check();
  await page.keyboard.press("Enter");
  await expect(panel(page, "Summary")).toContainText("Healthy");

  await page.route("**/v1/**", (route) => route.continue({ headers: { authorization: "Bearer another" } }));
  await expect(page.getByRole("alert")).toContainText("Not signed in");
  await page.unrouteAll();
  await page.clock.fastForward(30_000);

  await expect(panel(page, "Summary")).toContainText("Healthy");
  await page.close();
});

test("events still come after the browser's clock has been set back", async ({ page, open, site }) => {
  await page.clock.install();
  await open();
  await expect(panel(page, "Events")).toContainText("token");
  await page.clock.setSystemTime(Date.now() - 3_600_000);
  await site.simulate('Unlink "spine02"');
  await expect(panel(page, "Events")).toContainText("switch missing: spine02");
});

test("a master that has handed over shows no counters as live", async ({ page, open, site, master }) => {
  const standby = await enrolledStandby(site, master);
  await open();
  await expect(panel(page, "Summary")).toContainText("Gb/s");
  master.ask("handover");
  await eventually(() => standby.ask("status").state).toBe("master");

  await expect(banner(page)).toContainText("The master is on mgmt02 mlx5_0");
  await expect(page.getByRole("main")).not.toContainText("Gb/s");
  await goTo(page, "Links");
  await expect(row(page, "leaf01:5")).toContainText("4xHDR");
  await expect(page.getByRole("main")).not.toContainText("%");
});

test("without counters there is still a map", async ({ page, site, requests }) => {
  const manager = site.manager("mgmt01", "counters.enabled=false");
  await manager.start();
  await page.goto(`${manager.url}#/?token=${manager.token("wall", "read")}`);
  await expect(panel(page, "Busiest links")).toContainText("No counters have been read");
  await goTo(page, "Map");
  await expect(page.getByRole("application")).toBeVisible();
  await goTo(page, "Hosts");
  await page.getByRole("link", { name: "gpu001" }).click();
  await expect(panel(page, "Sent")).toContainText("No counters cover this time");
  expect(requests.addresses.join()).not.toContain("series");
  await page.close();
});
