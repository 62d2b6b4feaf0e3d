// Numbers and times as people read them. What is not known is a dash, never a zero.
import { DAY, HOUR, MINUTE } from "../state/when";

type Known<Value> = Value | null | undefined;

export const UNKNOWN = "–";

const whole = new Intl.NumberFormat("en");
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (value: number): string => whole.format(value);

export function counted(value: number, one: string, several = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : several}`;
}

export function scaled(value: Known<number>, unit = ""): string {
  if (value == null) return UNKNOWN;
  const power = Math.min(Math.max(Math.floor(Math.log10(Math.abs(value) * 1.0005) / 3), 0), 6);
  const suffix = " kMGTPE".charAt(power).trim() + unit;
  return threeDigits.format(value / 1000 ** power) + (unit && " ") + suffix;
}

export function dataRate(bytesPerSecond: Known<number>): string {
  return scaled(bytesPerSecond && 8 * bytesPerSecond, "b/s");
}

export function percent(value: Known<number>): string {
  return value == null ? UNKNOWN : `${value.toFixed(value > 0 && value < 10 ? 1 : 0)}%`;
}

export function errorRate(value: Known<number>): string {
  if (value == null) return UNKNOWN;
  return value === 0 ? "0" : value.toExponential(0);
}

export function measured(value: Known<number>, unit: string): string {
  return value == null ? UNKNOWN : `${value.toFixed(1)} ${unit}`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 2 * MINUTE) return `${Math.round(milliseconds / 1000)} s`;
  if (milliseconds < 2 * HOUR) return `${Math.round(milliseconds / MINUTE)} min`;
  if (milliseconds < 2 * DAY) return `${threeDigits.format(milliseconds / HOUR)} h`;
  return `${Math.round(milliseconds / DAY)} days`;
}

/** Such as "2025-03-01 14:05:00", in the browser's zone. Sweden's is the locale that writes it so. */
export const dateAndTime = (time: number | string): string => new Date(time).toLocaleString("sv-SE");

export const zone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Without the date, if that is today's. */
export function clockTime(time: number | string): string {
  return dateAndTime(time).replace(dateAndTime(Date.now()).slice(0, 11), "");
}

/** "trunk_missing" becomes "Trunk missing". */
export const inWords = (code: string): string => capitalised(code.replaceAll("_", " "));

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const byName = new Intl.Collator("en", { numeric: true }).compare;
