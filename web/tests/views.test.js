import { expect, goTo, panel, pixelsOf, row, test } from "./rig/fixtures.js";
import { eventually } from "./rig/site.js";

test("the overview shows a fault as it happens, with what to do", async ({ page, open, site }) => {
  await open();
  await expect(panel(page, "Summary")).toContainText(/Healthy\s*6\s*switches\s*18\s*host ports\s*34\s*links/);
  await expect(panel(page, "Summary")).toContainText(/\d Gb\/s/);
  await expect(row(panel(page, "Managers"), "mgmt01")).toContainText("Master");
  await expect(panel(page, "Traffic of all hosts")).toContainText(/Sent [\d.]+ Gb\/s/);

  await site.simulate('Unlink "spine02"', 'Flow "gpu001 mlx5_0" "gpu005 mlx5_0" 190Gb/s 0x10');

  await expect(panel(page, "Summary")).toContainText("1 problem");
  await expect(panel(page, "Problems")).toContainText(/Switch missing.*Check its power/);
  await expect(panel(page, "Events")).toContainText("switch missing: spine02");
  await expect(row(panel(page, "Busiest links"), "gpu001 mlx5_0").first()).toContainText(/9\d%|100%/);
  await expect(page).toHaveTitle(/1 problem/);
  await panel(page, "Problems").getByRole("link", { name: "spine02" }).click();
  await expect(row(page, "spine02")).toContainText("missing");
});

test("the map draws what is missing, degraded and drained", async ({ page, open, site, master }) => {
  await open("map");
  await expect(panel(page, "Needs attention")).toContainText("Nothing.");
  await expect.poll(() => pixelsOf(page, "load-1")).toBeGreaterThan(100);
  expect(await pixelsOf(page, "bad")).toBe(0);
  expect(await pixelsOf(page, "held")).toBe(0);

  await site.simulate('Unlink "leaf04"', 'Unlink "leaf02"[5]', 'Rate "leaf03"[1] 1xSDR');
  master.ask("link", "drain", "leaf01:8");

  for (const entry of [
    /leaf04\s*missing/,
    /leaf02:5.*missing/,
    /gpu005 mlx5_0\s*degraded/,
    /leaf01:8.*drained/,
  ])
    await expect(panel(page, "Needs attention").getByRole("listitem").filter({ hasText: entry })).toHaveCount(
      1,
    );
  await expect.poll(() => pixelsOf(page, "bad")).toBeGreaterThan(100);
  await expect.poll(() => pixelsOf(page, "held")).toBeGreaterThan(10);
});

test("the map is coloured by errors and by tenant", async ({ page, open, site }) => {
  await site.simulate('BadCable "leaf01"[1] 5000');
  await open("map");
  await page.getByRole("link", { name: "Errors", exact: true }).click();
  await expect.poll(() => pixelsOf(page, "bad")).toBeGreaterThan(500);

  await page.getByRole("link", { name: "Tenant", exact: true }).click();
  await expect(page.getByRole("list", { name: "Legend" })).toContainText(/acme.*lab.*umbrella/);
  const acmeToLab = async () => (await pixelsOf(page, "series-0")) / (await pixelsOf(page, "series-1"));
  await expect.poll(acmeToLab).toBeCloseTo(6 / 4, 0);
});

test("the map searches, zooms and selects, with the keyboard alone", async ({ page, open }) => {
  await open("map");
  await expect.poll(() => pixelsOf(page, "load-1")).toBeGreaterThan(100);
  await page.keyboard.press("/");
  await page.keyboard.type("LEAF03");
  await panel(page, "Found").getByRole("link", { name: "leaf03" }).press("Enter");
  await expect(panel(page, "Selected")).toContainText("leaf03");

  await page.getByRole("searchbox").press("Escape");
  await expect.poll(() => pixelsOf(page, "load-1")).toBeGreaterThan(100);

  const map = page.getByRole("application");
  const before = await pixelsOf(page, "load-1");
  await map.press("+");
  await expect.poll(() => pixelsOf(page, "load-1")).toBeGreaterThan(1.5 * before);
  await map.press("ArrowUp");
  await expect(panel(page, "Selected")).toContainText("spine02");
  await map.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Switch spine02");
});

test("the map lights the route between two hosts", async ({ page, open, master }) => {
  await open("map");
  await page.getByLabel("From").fill("gpu001");
  await page.getByLabel("To", { exact: true }).fill("gpu009");
  await page.getByRole("button", { name: "Light" }).click();
  await expect(panel(page, "Routes")).toContainText("No host is called “gpu009”");

  await page.getByLabel("To", { exact: true }).fill("gpu005");
  await page.getByRole("button", { name: "Light" }).click();

  const { route } = master.ask("explain", "gpu001 mlx5_0", "gpu005 mlx5_0");
  await expect(page.getByRole("list", { name: "Hops" }).getByRole("listitem")).toHaveText(
    route.map(({ from, to }) => `${from.name} → ${to.name}`),
  );
  await expect(panel(page, "Routes")).toContainText(/The routes cross [4-9] cables.*They can talk/);
  await expect.poll(() => pixelsOf(page, "text")).toBeGreaterThan(100);
});

test("a bad cable is first among links and cables, with its module, charts and events", async ({
  page,
  open,
  site,
  master,
}) => {
  await site.simulate('Module "leaf02"[6] 61 800', 'BadCable "leaf02"[6] 5000');
  await eventually(() => master.ask("cables").cables[0].state).toBe("drained");
  await open("links");
  await expect(page.getByRole("row").nth(1)).toContainText(/leaf02:6.*errors.*drained/);
  await goTo(page, "Cables");
  await expect(page.getByRole("row").nth(1)).toContainText(/leaf02:6.*bad.*drained/);

  await page.getByRole("link", { name: "leaf02:6" }).click();

  const [{ from }] = master.ask("cables", "leaf02:6").cables;
  await expect(row(panel(page, "Ends"), "Node")).toContainText(/leaf02.*spine01/);
  await expect(row(panel(page, "Ends"), "Serial")).toContainText(from.module.serial);
  await expect(panel(page, "Errors and discards a second")).toContainText(/leaf02:6 [\d.]+k/);
  await expect(panel(page, "Events")).toContainText("drained");
  await expect(panel(page, "Events")).not.toContainText("token");
});

test("a host has its rails, keys and charts, and its leaf has its ports", async ({ page, open, site }) => {
  await site.simulate('Unlink "gpu002 mlx5_1"');
  await open("hosts");
  await expect(page.getByRole("row").nth(1)).toContainText(/gpu002.*1 of 2.*acme/);
  await page.getByRole("searchbox").fill("gpu003");
  await expect(page.getByRole("row")).toHaveCount(2);
  await page.getByRole("link", { name: "gpu003" }).click();
  await expect(row(panel(page, "Rails"), "gpu003 mlx5_1")).toContainText(/leaf02:3.*0xabad.*umbrella.*4xHDR/);
  await expect(panel(page, "Sent")).toContainText(/gpu003 mlx5_0 [\d.]+ Gb\/s.*gpu003 mlx5_1 [\d.]+ Gb\/s/);

  await page.getByRole("link", { name: "leaf02", exact: true }).click();
  await expect(panel(page, "Ports").getByRole("row")).toHaveCount(1 + 9);
  await expect(row(panel(page, "Ports"), "gpu002 mlx5_1")).toContainText(/missing|off/);
  await expect(panel(page, "Traffic of all its ports")).toContainText(/Sent [\d.]+ Gb\/s/);
  await expect(panel(page, "Events")).toContainText("gpu002 mlx5_1");
});

test("a tenant has its members, its load and its own audit trail", async ({ page, open, master }) => {
  master.ask("partition", "remove", "umbrella", "gpu006");
  master.ask("partition", "remove", "lab", "gpu008");
  await open("tenants");
  await expect(row(page, "0x0010").first()).toContainText(/acme.*3\s*6.*Gb\/s/);
  await expect(panel(page, "Audit trail")).toContainText(/gpu008.*gpu006/);

  await page.getByRole("link", { name: "umbrella" }).click();
  await expect(panel(page, "Members").getByRole("link")).toHaveText(["gpu003", "gpu004"]);
  await expect(panel(page, "Traffic of its hosts")).toContainText(/Sent [\d.]+ Gb\/s/);
  await expect(panel(page, "Audit trail")).toContainText("gpu006");
  await expect(panel(page, "Audit trail")).not.toContainText("remove gpu008");
});

test("a job's report finds a bad cable, and the map lights its routes", async ({
  page,
  open,
  site,
  master,
}) => {
  master.ask("job", "start", "4711", "--hosts", "gpu001,gpu005");
  await site.simulate('BadCable "leaf03"[1] 5000');
  await master.nextImage();
  await open("jobs");
  await expect(row(page, "4711")).toContainText("running");
  await page.getByRole("link", { name: "4711" }).click();
  await expect(page.locator(".verdict")).toContainText(/slowed.*leaf03:1/);
  await expect(panel(page, "Its worst links").getByRole("row").nth(1)).toContainText(/leaf03:1.*errors/);

  await page.getByRole("link", { name: "Its routes on the map" }).click();
  await expect(panel(page, "Routes")).toContainText(/job 4711.*The routes cross [4-9] cables/);

  master.ask("job", "end", "4711");
  await goTo(page, "Jobs");
  await expect(row(page, "4711")).toContainText("ended");
});

test("events are searched", async ({ page, open, master }) => {
  master.ask("link", "drain", "leaf01:5");
  await open("events");
  await expect(page.getByRole("main")).toContainText("token");
  await page.getByRole("searchbox").fill("drained");
  await expect(page.getByRole("main").getByRole("listitem")).toHaveText([/leaf01:5/]);
});

test("an address that leads nowhere says so", async ({ page, open, master }) => {
  await open();
  for (const [address, words] of [
    ["nowhere", "names no view"],
    ["host/%E0%A4%A", "No host has"],
    ["switch/0x1", "No switch has"],
    ["link/x:y", "No cable is known"],
    ["tenant/nobody", "no partition nobody"],
    ["links?at=teatime", "Not a time"],
    ["links?q=nothing&page=99&by=odd", "No link fits"],
    ["jobs?at=2001-01-01T00:00:00Z", "No job was announced"],
  ]) {
    await page.goto(`${master.url}#/${address}`);
    await expect(page.getByRole("main")).toContainText(words);
  }
});

test("the colours follow the system, until the user chooses", async ({ page, open }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await open("map");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(16, 20, 26)");
  await page.getByRole("button", { name: "Account" }).click();
  await page.getByRole("button", { name: "Light colours" }).click();
  await expect.poll(() => pixelsOf(page, "load-1")).toBeGreaterThan(100);
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(243, 245, 248)");
});
