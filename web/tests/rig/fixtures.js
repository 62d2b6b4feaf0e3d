// Each test gets a fabric of its own, and fails on any error in the browser's console.
import { URL } from "node:url";
import { test as base, expect } from "@playwright/test";
import { Site } from "./site.js";
import { twoRails } from "./topologies.js";

export { expect };

const POLICY = `partitions:
  - {name: default, pkey: 0x7fff, limited: [all]}
  - {name: acme, pkey: 0x10, full: ["gpu[001-002]", gpu005], exclusive: true}
  - {name: umbrella, pkey: 0x2bad, full: ["gpu[003-004]", gpu006], exclusive: true}
  - {name: lab, pkey: 0x30, full: ["gpu[007-008]"]}
`;

export const QUICK = ["counters.interval=500ms", "history.fine_interval=1s"];

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  async site({}, use) {
    const site = new Site();
    try {
      await site.start(twoRails(), POLICY);
      await site.simulate("Background 20");
      await use(site);
    } finally {
      await site.stop();
    }
  },

  async master({ site }, use) {
    const master = site.manager("mgmt01", "sm.priority=9", ...QUICK);
    await master.start();
    await master.nextImage();
    await use(master);
  },

  /** Chromium itself logs each request that fails. A test that causes some says how they may fail. */
  async requests({ context }, use) {
    const errors = [];
    const failures = [];
    const addresses = [];
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    context.on("weberror", (error) => errors.push(error.error().stack));
    context.on("dialog", (dialog) => errors.push(`a script has opened "${dialog.message()}"`));
    context.on("request", (request) => addresses.push(request.url()));
    await use({ addresses, mayFailWith: (pattern) => failures.push(pattern) });
    const isExpected = (text) =>
      text.startsWith("Failed to load resource") && failures.some((pattern) => pattern.test(text));
    expect(errors.filter((text) => !isExpected(text))).toEqual([]);
    expect(addresses.filter((address) => new URL(address).hostname !== "127.0.0.1")).toEqual([]);
  },

  /** Signs in with a new token, and opens a view. It depends on the site, so that the page closes first. */
  async open({ page, master, requests }, use) {
    await use(async (view = "", ...role) => {
      const token = master.token("tester", ...(role.length > 0 ? role : ["admin"]));
      await page.goto(`${master.url}#/${view}${view.includes("?") ? "&" : "?"}token=${token}`);
      await expect(page.getByRole("button", { name: "Account" })).toHaveText("tester");
      expect(requests.addresses.length).toBeGreaterThan(0);
      return token;
    });
    await page.close();
  },
});

export const panel = (page, name) => page.getByRole("region", { name, exact: true });
export const row = (within, text) => within.getByRole("row").filter({ hasText: text });

export async function goTo(page, view) {
  const link = page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view });
  await link.click();
  await expect(link).toHaveAttribute("aria-current", "page");
}

/** How many pixels of the map have this colour of the theme. */
export function pixelsOf(page, colour) {
  return page.locator(".picture canvas").evaluate((canvas, name) => {
    const hex = canvas.ownerDocument.defaultView
      .getComputedStyle(canvas)
      .getPropertyValue(`--${name}`)
      .trim();
    const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let found = 0;
    for (let at = 0; at < data.length; at += 4)
      found += wanted.every((value, part) => data[at + part] === value);
    return found;
  }, colour);
}
