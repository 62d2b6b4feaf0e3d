import { expect, goTo, panel, row, test } from "./rig/fixtures.js";
import { eventually } from "./rig/site.js";

test("a moment moves every view into the past, and its address shows the same in another tab", async ({
  page,
  context,
  open,
  site,
  master,
}) => {
  master.ask("job", "start", "then", "--hosts", "gpu007,gpu008");
  master.ask("link", "drain", "leaf01:5");
  await site.simulate('Unlink "spine02"', 'Flow "gpu001 mlx5_0" "gpu002 mlx5_0" 190Gb/s 0x10');
  await eventually(() => master.problems()).toContain("switch_missing");
  await master.nextImage();
  await open();
  await expect(panel(page, "Summary")).toContainText("1 problem");
  await page.getByRole("button", { name: "Time: Live" }).click();
  await page.getByRole("button", { name: "Stop at this moment" }).click();

  await site.simulate('ReLink "spine02"', "Stop 1");
  master.ask("link", "enable", "leaf01:5");
  master.ask("job", "end", "then");
  master.ask("job", "start", "later", "--hosts", "gpu007,gpu008");
  master.ask("partition", "move", "umbrella", "gpu001");
  await eventually(() => master.problems()).toEqual([]);
  await master.nextImage();

  await expect(page.getByRole("button", { name: "Time: Past" })).toBeVisible();
  await expect(panel(page, "Problems")).toContainText(/Switch missing\s*spine02/);
  await goTo(page, "Links");
  await expect(row(page, "leaf01:5")).toContainText(/drained|no routes/);
  await expect(row(page, "gpu001 mlx5_0")).toContainText(/9\d%|100%/);
  await goTo(page, "Hosts");
  await expect(row(page, "gpu001")).toContainText("acme");
  await goTo(page, "Tenants");
  await expect(panel(page, "Audit trail")).toContainText("drain");
  await expect(panel(page, "Audit trail")).not.toContainText("move");
  await goTo(page, "Jobs");
  await expect(row(page, "then")).toContainText("running");
  await expect(row(page, "later")).toHaveCount(0);
  await goTo(page, "Events");
  await expect(page.getByRole("main")).toContainText("switch missing");
  await expect(page.getByRole("main")).not.toContainText("no longer");
  await goTo(page, "Cables");
  await expect(page.getByRole("main")).toContainText("only as they are now");
  await goTo(page, "Switches");
  await page.getByRole("link", { name: "spine01" }).click();
  await expect(panel(page, "Ports")).toBeVisible();
  await expect(page.getByRole("button", { name: "Drain" })).toHaveCount(0);
  await goTo(page, "Map");

  const tab = await context.newPage();
  await tab.goto(page.url());
  await expect(panel(tab, "Needs attention")).toContainText(/spine02\s*missing/);
  await tab.getByRole("link", { name: "Back to live" }).click();
  await expect(panel(tab, "Needs attention")).toContainText("Nothing.");
  await tab.close();
});

test("a range is typed in the browser's zone, and is moved along", async ({ page, open, site, master }) => {
  const inKolkata = (time) =>
    new Date(time)
      .toLocaleString("sv-SE", { timeZone: "Asia/Kolkata" })
      .replace(" ", "T")
      .replace(/:00$/, "");
  const from = Math.ceil(Date.parse(await master.nextImage()) / 1000) * 1000;
  await eventually(async () => Date.parse(await master.nextImage())).toBeGreaterThan(from + 5000);
  await site.simulate('BadCable "leaf01"[1] 5000');
  await eventually(async () => Date.parse(await master.nextImage())).toBeGreaterThan(from + 10_000);
  await open("links?q=gpu001+mlx5_0");

  await page.getByRole("button", { name: "Time: Live" }).click();
  await page.getByLabel("At", { exact: true }).fill(inKolkata(from + 3000));
  await page.getByLabel("From").fill(inKolkata(from));
  await page.getByRole("button", { name: "Show" }).click();

  await expect(page).toHaveURL(new RegExp(`from=${new Date(from).toISOString()}&to=`));
  await expect(row(page, "gpu001")).toContainText("ok");
  await page.getByRole("button", { name: "3 s later" }).click();
  await page.getByRole("button", { name: "3 s later" }).click();
  await expect(row(page, "gpu001")).toContainText("errors");
  await page.getByRole("slider").press("Home");
  await expect(row(page, "gpu001")).toContainText("ok");
});

test("a time that the history lacks is said to be so", async ({ page, open, requests }) => {
  requests.mayFailWith(/status of (404|410)/);
  await open("map?at=2001-01-01T00:00:00Z");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("2001-01-01");
});
