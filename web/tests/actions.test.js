import { expect, panel, row, test } from "./rig/fixtures.js";
import { eventually } from "./rig/site.js";

const holds = (master) =>
  master.ask("link", "list").holds.map(({ name, requested_by }) => `${name} by ${requested_by}`);
const membersOf = (master, partition) =>
  master
    .ask("partition", "show", partition)
    .ports.map(({ name }) => name)
    .sort();

async function confirm(page, verb) {
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("button", { name: verb, exact: true }).click();
  await expect(dialog).toContainText("Done.");
  await dialog.getByRole("button", { name: "Close" }).click();
}

test("a link is drained and enabled, each after its dry run", async ({ page, open, master }) => {
  await open(`link/${master.guid("leaf01")}:5`);
  await page.getByRole("button", { name: "Drain" }).click();
  await expect(page.getByRole("dialog")).toContainText(/dry run.*leaf01:5.*\d+ routes? to hosts/);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(holds(master)).toEqual([]);

  await page.getByRole("button", { name: "Drain" }).click();
  await confirm(page, "Drain");
  expect(holds(master)).toEqual(["leaf01:5 - spine01:1 by token tester"]);

  await page.getByRole("button", { name: "Enable" }).click();
  await confirm(page, "Enable");
  expect(holds(master)).toEqual([]);
});

test("a drain that would cut hosts off is refused in its dry run", async ({
  page,
  open,
  master,
  requests,
}) => {
  requests.mayFailWith(/status of (409|422)/);
  await open(`switch/${master.guid("leaf03")}`);
  await page.getByRole("button", { name: "Drain" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Refused");
  await expect(page.getByRole("dialog").getByRole("button")).toHaveText(["Close"]);
});

test("only the changes of the fabric that were shown are accepted", async ({ page, open, site, master }) => {
  await site.simulate('Unlink "leaf02"[5]');
  await open();
  await page.getByRole("button", { name: "Accept the changes" }).click();
  await expect(page.getByRole("dialog")).toContainText("Trunk missing: leaf02:5");
  await site.simulate('Unlink "leaf03"[5]');
  await eventually(() => master.ask("topology", "check").faults).toHaveLength(2);

  await page.getByRole("button", { name: "Accept", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText(/nothing was done.*leaf02:5.*leaf03:5/);
  expect(master.problems()).toEqual(["trunk_missing"]);

  await confirm(page, "Accept");
  expect(master.problems()).toEqual([]);
  await expect(panel(page, "Summary")).toContainText("Healthy");
});

test("one link's change is accepted alone", async ({ page, open, site, master }) => {
  const leaf = master.guid("leaf03");
  await site.simulate('Rate "leaf03"[5] 1xSDR', 'Rate "leaf04"[5] 1xSDR');
  await eventually(() => master.ask("topology", "check").faults).toHaveLength(2);
  await open(`link/${leaf}:5`);
  await page.getByRole("button", { name: "Accept the change" }).click();
  await confirm(page, "Accept");
  expect(master.ask("topology", "check").faults).toHaveLength(1);
});

for (const [source, host, stays] of [
  ["umbrella", "gpu003", ["gpu004", "gpu006"]],
  ["lab", "gpu007", ["gpu008"]],
]) {
  test(`a host is moved out of ${source}, with all its rails`, async ({ page, open, master }) => {
    const railsOf = (name) => [`${name} mlx5_0`, `${name} mlx5_1`];
    await open(`tenant/${source}`);
    await page.getByLabel(`Move ${host}`).check();
    await page.getByLabel("Move to").selectOption("acme");
    await page.getByRole("button", { name: "Move 1 host" }).click();
    await expect(page.getByRole("dialog")).toContainText(`Lost ${source} (full): 2 ports of ${host}`);
    await expect(page.getByRole("dialog")).toContainText(`Gained acme (full): 2 ports of ${host}`);
    expect(membersOf(master, "acme")).not.toContain(`${host} mlx5_0`);

    await confirm(page, "Move");

    expect(membersOf(master, "acme")).toEqual(expect.arrayContaining(railsOf(host)));
    expect(membersOf(master, source)).toEqual(stays.flatMap(railsOf));
    await expect(row(panel(page, "Members"), host)).toHaveCount(0);
    await expect(panel(page, "Audit trail")).toContainText("token tester");
  });
}

test("a rail that is down moves with its host", async ({ page, open, site, master }) => {
  const guids = master.ask("partition", "show", "lab").ports.map(({ guid }) => guid);
  master.ask("partition", "delete", "lab");
  master.ask("partition", "create", "cloud", "--exclusive", "--full", guids.join(","));
  await site.simulate('Unlink "gpu007 mlx5_1"');
  await eventually(() => membersOf(master, "cloud")).toHaveLength(3);

  await open("tenant/cloud");
  await page.getByLabel("Move gpu007").check();
  await page.getByLabel("Move to").selectOption("acme");
  await page.getByRole("button", { name: "Move 1 host" }).click();
  await confirm(page, "Move");
  await site.simulate('ReLink "gpu007 mlx5_1"');

  await eventually(() => membersOf(master, "acme")).toContain("gpu007 mlx5_1");
  expect(membersOf(master, "cloud")).toEqual(["gpu008 mlx5_0", "gpu008 mlx5_1"]);
});
