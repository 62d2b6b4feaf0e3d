// The time that all views show.
import { computed } from "@preact/signals";
import { param, type Params } from "./address";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** In milliseconds since 1970. A moment starts where it ends. */
export interface Span {
  from: number;
  to: number;
}

export const iso = (time: number): string => new Date(time).toISOString();

// As text, so that nothing that depends on it runs again when another parameter changes.
const spelt = computed(() => [param("at") ?? param("from"), param("at") ?? param("to")].join("|"));

/** Nothing for the present. */
export const past = computed((): Span | "garbled" | undefined => {
  if (spelt.value === "|") return undefined;
  const [from = NaN, to = NaN] = spelt.value.split("|").map(Date.parse);
  return from <= to ? { from, to } : "garbled";
});

export const span = computed(() => (past.value === "garbled" ? undefined : past.value));
export const isLive = computed(() => past.value === undefined);

export function paramsFor(chosen: Span | undefined): Params {
  const none = { at: undefined, from: undefined, to: undefined, page: undefined };
  if (!chosen) return none;
  if (chosen.from === chosen.to) return { ...none, at: iso(chosen.to) };
  return { ...none, from: iso(chosen.from), to: iso(chosen.to) };
}

/** As the API takes it. */
export const imageQuery = computed((): { image?: string; from?: string; to?: string } => {
  const { at, from, to } = paramsFor(span.value);
  return { image: at, from, to };
});

/** Charts and lists need a range, so a moment stands for the time that led up to it. */
export function rangeQuery(lead: number): { from: string; to?: string } {
  const chosen = span.value;
  if (!chosen) return { from: `${lead / MINUTE}m ago` };
  return { from: iso(chosen.from === chosen.to ? chosen.to - lead : chosen.from), to: iso(chosen.to) };
}
