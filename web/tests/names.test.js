// Node descriptions come from tenants.
import { expect, goTo, panel, row, test } from "./rig/fixtures.js";
import { eventually } from "./rig/site.js";

const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>";
const NAMES = [MARKUP, "javascript:alert(3)//#/?token=x&at=%", "__proto__", "\u202egpu001", "W".repeat(63)];

test("hostile descriptions stay text in every view", async ({ page, open, site, master }) => {
  await site.simulate(
    ...NAMES.map((name, at) => `Rename "gpu00${at + 1} mlx5_0" "${name}"`),
    `Rename "spine01" "${MARKUP}"`,
    'Reboot "spine01"',
  );
  await eventually(() => master.ask("nodes").nodes.filter(({ name }) => name === MARKUP)).toHaveLength(2);
  master.ask("job", "start", "7", "--hosts", "gpu[001-005]");
  await site.simulate('Rate "leaf01"[1] 1xSDR');
  await master.nextImage();
  const expectText = async (within = page.getByRole("main")) => {
    await expect(within).toContainText(MARKUP);
    await expect(
      page.locator("main img, main script, dialog img, a:not([href^='#/'], [href='licences.txt'])"),
    ).toHaveCount(0);
    expect(
      await page.evaluate("document.querySelector('main').scrollWidth - innerWidth"),
    ).toBeLessThanOrEqual(0);
  };

  await open();
  await expectText(panel(page, "Problems"));
  await page.getByRole("button", { name: "Accept the changes" }).click();
  await expectText(page.getByRole("dialog"));
  await page.keyboard.press("Escape");
  for (const view of ["Map", "Cables", "Switches", "Events", "Jobs", "Links"]) {
    await goTo(page, view);
    if (view === "Jobs") await page.getByRole("link", { name: "7", exact: true }).click();
    await expectText();
  }
  await expect(row(page, "leaf01:3")).toContainText("__proto__");
  await row(page, "leaf01:1").getByRole("link", { name: MARKUP }).click();
  await expectText(page.getByRole("heading", { level: 1 }));
  await expectText(panel(page, "Sent"));
  await row(page, "Node").getByRole("link", { name: MARKUP }).click();
  await expectText(panel(page, "Rails"));
});

test("markup could not run even if it got in", async ({ page, master }) => {
  await page.goto(master.url);
  await expect(page.evaluate("document.body.innerHTML = '<b>'")).rejects.toThrow("TrustedHTML");
  const violation = page.evaluate(
    "new Promise(resolve => addEventListener('securitypolicyviolation', ({ effectiveDirective }) => effectiveDirective == 'connect-src' && resolve(true)))",
  );
  await expect(page.evaluate("fetch('data:,')")).rejects.toThrow();
  expect(await violation).toBe(true);
});
