// What is to be drawn, worked out once for all the frames of a zoom.
import { holdOf } from "../model/conditions";
import { farEnd, isTrunk, type Fabric, type Link, type Node } from "../model/fabric";
import { PLAIN, type Colouring } from "./colourings";
import type { Layout } from "./layout";

/** Each has a pattern as well as a colour. */
export const MARKINGS = {
  missing: { label: "Missing", colour: "bad", dashes: [6, 4] },
  degraded: { label: "Degraded or moved", colour: "bad", dashes: [9, 3, 2, 3] },
  drained: { label: "Drained", colour: "held", dashes: [2, 3] },
  off: { label: "Off", colour: "faint", dashes: [3, 3] },
};
export type Marking = (typeof MARKINGS)[keyof typeof MARKINGS];

export function markingOf(thing: Link | Node): Marking | undefined {
  if (thing.fault) return thing.absent ? MARKINGS.missing : MARKINGS.degraded;
  if (!("ends" in thing) && thing.interrupted) return isTrunk(thing) ? MARKINGS.missing : MARKINGS.off;
  const isHeld = "ends" in thing ? thing.hold : (holdOf(thing) ?? thing.unrouted);
  if (isHeld && isHeld !== "flapping") return MARKINGS.drained;
  return thing.absent ? MARKINGS.off : undefined;
}

export interface Trunk {
  link: Link;
  colour: string;
  marking: Marking | undefined;
  /** Among the cables between the same two switches, from -0.5 to 0.5. */
  place: number;
  isLit: boolean;
}

export interface Scene {
  layout: Layout;
  colours: Map<Node | Link, string>;
  trunks: Trunk[];
  /** If there is one, all else is faded. */
  lit: Set<Node | Link> | undefined;
  selected: Node | undefined;
}

const MOST_NOTABLE = 300;
const MOST_LIT = 4000;

function placeOf(link: Link): number {
  const parallel = link.from.node.ends.filter((end) => farEnd(end).node === link.to.node);
  return (parallel.indexOf(link.from) + 0.5) / parallel.length - 0.5;
}

export function coloursOf(fabric: Fabric, { colourOf }: Colouring): Scene["colours"] {
  const colours = new Map<Node | Link, string>();
  for (const node of fabric.switches) colours.set(node, colourOf(node.ends.map(({ link }) => link)));
  for (const link of fabric.links) if (!isTrunk(link)) colours.set(link, colourOf([link]));
  return colours;
}

export function trunksOf(
  fabric: Fabric,
  colouring: Colouring,
  { layout, lit, selected }: Omit<Scene, "trunks" | "colours">,
): Trunk[] {
  const all = fabric.links.filter(isTrunk);
  const ofSelected = all.filter(({ from, to }) => from.node === selected || to.node === selected);
  const litOnes = lit ? all.filter((link) => lit.has(link)).slice(0, MOST_LIT) : [];
  // A missing or drained switch is marked itself, and its cables would only hide the rest.
  const isMarkedItself = (link: Link): boolean =>
    Boolean(link.fault ?? link.hold ?? link.unrouted ?? link.interrupted) &&
    !markingOf(link.from.node) &&
    !markingOf(link.to.node);
  const usual = layout.showsAllTrunks
    ? all
    : [isMarkedItself, colouring.isNotable].flatMap((test) => all.filter(test).slice(0, MOST_NOTABLE));
  const stressed = new Set([...ofSelected, ...litOnes]);
  return [...new Set([...usual, ...stressed])].map((link) => {
    const colour = colouring.colourOf([link]);
    return {
      link,
      colour: [PLAIN, "unread", "load-0"].includes(colour) ? "faint" : colour,
      marking: markingOf(link),
      place: placeOf(link),
      isLit: stressed.has(link),
    };
  });
}
