// What is wrong with a link, a host or a switch, in a word or two each.
import { errorsOf, isTrunk, waitingOf, type End, type Fabric, type Link, type Node } from "./fabric";

/** From the worst. */
export const LEVELS = ["bad", "held", "warning", "off", "good"] as const;
export type Level = (typeof LEVELS)[number];

export interface Condition {
  word: string;
  level: Level;
}

const FAULTS: Partial<Record<string, string>> = {
  switch_missing: "missing",
  trunk_missing: "missing",
  rail_missing: "missing",
  cable_moved: "moved",
  rail_on_wrong_leaf: "wrong leaf",
  link_degraded: "degraded",
};

const reaches = (score: number, threshold: number | null): boolean =>
  threshold !== null && score >= threshold;

export function errorLevel(fabric: Fabric, score: number): Level {
  if (score === 0) return "good";
  return reaches(score, fabric.integrity_threshold) ? "bad" : "warning";
}

export const holdOf = (link: Link): string | undefined =>
  link.hold ?? link.from.node.hold ?? link.to.node.hold;

export function conditionsOfLink(fabric: Fabric, link: Link): Condition[] {
  const found: Condition[] = [];
  const hold = holdOf(link);
  if (link.fault) found.push({ word: FAULTS[link.fault] ?? link.fault, level: "bad" });
  else if (link.absent) found.push({ word: isTrunk(link) ? "down" : "off", level: "off" });
  else if (link.interrupted) found.push({ word: "interrupted", level: isTrunk(link) ? "bad" : "off" });
  if (errorsOf(link) > 0) found.push({ word: "errors", level: errorLevel(fabric, errorsOf(link)) });
  if (hold) found.push({ word: hold, level: hold === "flapping" ? "warning" : "held" });
  else if (link.unrouted) found.push({ word: "no routes", level: "held" });
  if (reaches(waitingOf(link), fabric.congestion_threshold))
    found.push({ word: "congested", level: "warning" });
  return found;
}

/** Those of several links, counted: "2 missing". */
export function conditionsOfEnds(fabric: Fabric, ends: End[]): Condition[] {
  const tally = new Map<string, Condition & { links: number }>();
  for (const { word, level } of ends.flatMap((end) => conditionsOfLink(fabric, end.link))) {
    const key = word + level;
    tally.set(key, { word, level, links: (tally.get(key)?.links ?? 0) + 1 });
  }
  return [...tally.values()]
    .map(({ word, level, links }) => ({
      word: ends.length > 1 ? `${links} ${word === "errors" ? "with errors" : word}` : word,
      level,
    }))
    .sort((one, other) => rankOf([one]) - rankOf([other]));
}

export function conditionsOfSwitch(fabric: Fabric, node: Node): Condition[] {
  if (node.fault) return [{ word: "missing", level: "bad" }];
  if (node.hold) return [{ word: node.hold, level: "held" }];
  return node.absent ? [{ word: "off", level: "off" }] : conditionsOfEnds(fabric, node.ends);
}

/** The lower, the worse. */
export function rankOf(conditions: Condition[]): number {
  return Math.min(LEVELS.length - 1, ...conditions.map(({ level }) => LEVELS.indexOf(level)));
}
