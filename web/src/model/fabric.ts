// The reply of /v1/map, with its indices turned into references and the cards gathered into hosts.
import { api, reply, type Schema } from "../api/client";
import { useApi, type Query } from "../state/queries";
import { imageQuery, isLive } from "../state/when";
import { byName } from "./format";

export interface Node extends Omit<Schema<"MapNode">, "host"> {
  /** Its own ends of its cables. */
  ends: End[];
  /** Of all but a switch. */
  host?: Host;
}

export interface End extends Omit<Schema<"MapEnd">, "node"> {
  node: Node;
  link: Link;
}

export interface Link extends Omit<Schema<"MapLink">, "from" | "to"> {
  from: End;
  to: End;
}

/** A machine with its rails, or a card that has no host's name. */
export interface Host {
  name: string;
  /** That of one of its cards. */
  guid: string;
  ends: End[];
}

export interface Fabric extends Omit<Schema<"FabricMap">, "nodes" | "links"> {
  nodes: Map<string, Node>;
  switches: Node[];
  hosts: Host[];
  links: Link[];
}

export const isSwitch = (node: Node): boolean => node.type === "switch";
export const farEnd = (end: End): End => (end === end.link.from ? end.link.to : end.link.from);
export const isTrunk = (link: Link): boolean => isSwitch(link.to.node);

/** As the API takes it. A name could be anyone's. */
export const portId = (end: End): string => `${end.node.guid}:${end.number}`;

export function portName(end: End): string {
  return isSwitch(end.node) || end.node.ends.length > 1 ? `${end.node.name}:${end.number}` : end.node.name;
}

export function findEnd(fabric: Fabric, id: string): End | undefined {
  const [guid = "", number] = id.toLowerCase().split(":");
  return fabric.nodes.get(guid)?.ends.find((end) => end.number === Number(number));
}

export function highest(values: (number | undefined)[]): number | undefined {
  return values.reduce((most, value) => (value === undefined ? most : Math.max(most ?? 0, value)), undefined);
}

export const loadOf = (link: Link): number | undefined =>
  highest([link.from.utilization_percent, link.to.utilization_percent]);
export const errorsOf = (link: Link): number =>
  Math.max(link.from.integrity_score ?? 0, link.to.integrity_score ?? 0);
export const waitingOf = (link: Link): number =>
  Math.max(link.from.congestion_score ?? 0, link.to.congestion_score ?? 0);

const MEMBERSHIP_BIT = 0x8000;
export const DEFAULT_KEY = 0x7fff;
export const baseOf = (pkey: string): number => Number(pkey) & ~MEMBERSHIP_BIT;
export const isFull = (pkey: string): boolean => (Number(pkey) & MEMBERSHIP_BIT) !== 0;

/** It has all the words, in any order and letter case. */
export function matcher(search: string): (...texts: (string | undefined)[]) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return (...texts) => {
    const all = texts.join(" ").toLowerCase();
    return words.every((word) => all.includes(word));
  };
}

function fabricFrom(map: Schema<"FabricMap">): Fabric {
  const hosts = new Map<string, Host>();
  const nodes = map.nodes.map((given): Node => {
    if (given.type === "switch") return { ...given, host: undefined, ends: [] };
    const key = given.host === undefined ? given.guid : ` ${given.host}`;
    const host = hosts.get(key) ?? { name: given.host ?? given.name, guid: given.guid, ends: [] };
    hosts.set(key, host);
    return { ...given, host, ends: [] };
  });
  const links = map.links.map((given): Link => {
    // The ends and their link refer to each other, so the reply's own objects are changed in place.
    const link = given as unknown as Link;
    for (const [end, node] of [
      [link.from, nodes[given.from.node]],
      [link.to, nodes[given.to.node]],
    ] as const) {
      if (!node) throw new Error("a link of the map has no node");
      end.node = node;
      end.link = link;
      node.ends.push(end);
      node.host?.ends.push(end);
    }
    return link;
  });
  for (const node of nodes) node.ends.sort((one, other) => one.number - other.number);
  for (const host of hosts.values()) host.ends.sort((one, other) => byName(portName(one), portName(other)));
  return {
    ...map,
    nodes: new Map(nodes.map((node) => [node.guid, node])),
    switches: nodes.filter(isSwitch).sort((one, other) => byName(one.name, other.name)),
    hosts: [...hosts.values()].sort((one, other) => byName(one.name, other.name)),
    links,
  };
}

/** With hosts or a job, the links of their routes are `chosen`. */
export function useFabric(routesOf: { hosts?: string; job?: string } = {}): Query<Fabric> {
  // A job would otherwise be shown over its own time.
  const when = isLive.value && routesOf.job !== undefined ? { image: "live" } : imageQuery.value;
  return useApi(["map", routesOf], async (signal) =>
    fabricFrom(await reply(api.GET("/v1/map", { signal, params: { query: { ...when, ...routesOf } } }))),
  );
}
