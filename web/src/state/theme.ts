// Light or dark: the system's choice, until the user makes one.
import { signal } from "@preact/signals";

const KEY = "weft.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const wanted = (): string => localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light");

export const theme = signal(wanted());
theme.subscribe((name) => (document.documentElement.dataset.theme = name));
system.addEventListener("change", () => (theme.value = wanted()));

export function switchTheme(): void {
  localStorage.setItem(KEY, theme.value === "dark" ? "light" : "dark");
  theme.value = wanted();
}

/** For what is drawn on a canvas: a colour of theme.css. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** In pixels. The text grows with the screen. */
export function rem(): number {
  return parseFloat(getComputedStyle(document.documentElement).fontSize);
}
