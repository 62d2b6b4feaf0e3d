// What the map's colours mean. Each is the name of a colour in theme.css.
import { errorLevel } from "../model/conditions";
import {
  baseOf,
  DEFAULT_KEY,
  errorsOf,
  highest,
  isFull,
  isTrunk,
  loadOf,
  type Fabric,
  type Link,
} from "../model/fabric";
import { tenantsOf } from "../model/tenants";
import { SERIES_COLOURS } from "../parts/Chart";

export interface Colouring {
  legend: { label: string; colour: string }[];
  /** Of a cable, or of all those of a switch. */
  colourOf: (links: Link[]) => string;
  /** Such a cable is drawn even on a map that leaves most out. */
  isNotable: (link: Link) => boolean;
}

export const PLAIN = "plain";
const UNREAD = { label: "No counters", colour: "unread" };
const FULL = 90;

function byLoad(): Colouring {
  const bands = [
    { label: "Under 10%", from: 0 },
    { label: "10 to 30%", from: 10 },
    { label: "30 to 60%", from: 30 },
    { label: "60 to 90%", from: 60 },
    { label: "Over 90%", from: FULL },
  ].map((band, at) => ({ ...band, colour: `load-${at}` }));
  return {
    legend: [...bands, UNREAD],
    colourOf(links) {
      const load = highest(links.map(loadOf)) ?? -1;
      return (bands.findLast(({ from }) => load >= from) ?? UNREAD).colour;
    },
    isNotable: (link) => (loadOf(link) ?? 0) >= FULL,
  };
}

function byErrors(fabric: Fabric): Colouring {
  return {
    legend: [
      { label: "No errors", colour: PLAIN },
      { label: "Some", colour: "some-errors" },
      { label: "Over the threshold", colour: "bad" },
      UNREAD,
    ],
    colourOf(links) {
      if (links.every((link) => loadOf(link) === undefined)) return UNREAD.colour;
      const level = errorLevel(fabric, Math.max(...links.map(errorsOf)));
      if (level === "good") return PLAIN;
      return level === "bad" ? "bad" : "some-errors";
    },
    isNotable: (link) => errorsOf(link) > 0,
  };
}

/** There are few colours, so the largest tenants get them, or else the one that was asked for. */
function byTenant(fabric: Fabric, only?: string): Colouring {
  const all = [...tenantsOf(fabric)].filter(([key, { members }]) => key !== DEFAULT_KEY && members.size > 0);
  const largest = all
    .toSorted(([, one], [, other]) => other.members.size - one.members.size)
    .slice(0, SERIES_COLOURS);
  const shown = all.filter((entry) =>
    only === undefined ? largest.includes(entry) : entry[1].name === only,
  );
  const legend = shown.map(([key, { name }], at) => ({ key, label: name, colour: `series-${at}` }));
  const others = { label: "Several or others", colour: "several" };

  // A host is the tenant's in which it is a full member, if there is one.
  function colourOfHost({ to }: Link): string {
    const own = to.pkeys?.filter((key) => baseOf(key) !== DEFAULT_KEY) ?? [];
    const keys = new Set((only === undefined && own.some(isFull) ? own.filter(isFull) : own).map(baseOf));
    const known = legend.find(({ key }) => keys.has(key));
    if (only !== undefined) return known?.colour ?? PLAIN;
    if (keys.size === 0) return PLAIN;
    return (keys.size === 1 && known ? known : others).colour;
  }

  return {
    legend: [
      ...legend,
      ...(only === undefined ? [others] : []),
      { label: only ? "Others" : "No tenant", colour: PLAIN },
    ],
    colourOf(links) {
      const [first = PLAIN, ...rest] = new Set(
        links.filter((link) => !isTrunk(link) && !link.absent).map(colourOfHost),
      );
      return rest.length === 0 ? first : PLAIN;
    },
    isNotable: () => false,
  };
}

export const COLOURINGS = {
  load: { label: "Load", make: byLoad },
  errors: { label: "Errors", make: byErrors },
  tenant: { label: "Tenant", make: byTenant },
};
