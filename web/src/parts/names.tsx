// Names that lead to their views. Tenants choose them, so each is isolated from the text around it.
import type { JSX } from "preact";
import { conditionsOfLink } from "../model/conditions";
import {
  baseOf,
  DEFAULT_KEY,
  errorsOf,
  isFull,
  loadOf,
  portId,
  portName,
  waitingOf,
  type End,
  type Fabric,
  type Host,
  type Link,
  type Node,
} from "../model/fabric";
import { scaled, UNKNOWN } from "../model/format";
import type { Tenant } from "../model/tenants";
import { href } from "../state/address";
import { Meter, Pills } from "./basics";
import type { Column } from "./Table";

export function Named({ name, to }: { name: string; to: string }): JSX.Element {
  return (
    <a href={to} title={name}>
      <bdi>{name}</bdi>
    </a>
  );
}

export function NodeName({ node }: { node: Node }): JSX.Element {
  return <Named name={node.name} to={href(node.host ? "host" : "switch", node.guid)} />;
}

export function HostName({ host }: { host: Host }): JSX.Element {
  return <Named name={host.name} to={href("host", host.guid)} />;
}

export function EndName({ end }: { end: End }): JSX.Element {
  return <Named name={portName(end)} to={href("link", portId(end))} />;
}

/** A port as most replies have it. */
export function PortName({
  port,
}: {
  port: { name: string; node_guid: string; number: number } | null;
}): JSX.Element {
  if (!port) return <span class="quiet">unknown</span>;
  return <Named name={port.name} to={href("link", `${port.node_guid}:${port.number}`)} />;
}

export function Score({ value }: { value: number | null | undefined }): JSX.Element {
  return <span class={value ? "" : "quiet"}>{value && value < 0.1 ? "< 0.1" : scaled(value)}</span>;
}

/** The partitions that these ports are in, with the default one only if there is no other. */
export function Keys({ ends, tenants }: { ends: End[]; tenants: Map<number, Tenant> }): JSX.Element {
  const all = [...new Set(ends.flatMap((end) => end.pkeys ?? []))];
  const own = all.filter((key) => baseOf(key) !== DEFAULT_KEY);
  if (all.length === 0) return <span class="quiet">{UNKNOWN}</span>;
  return (
    <span class="list">
      {(own.length > 0 ? own : all).map((key) => {
        const tenant = tenants.get(baseOf(key));
        return (
          <span title={key}>
            {tenant ? <Named name={tenant.name} to={href("tenant", tenant.name)} /> : key}
            {!isFull(key) && <span class="quiet"> (limited)</span>}
          </span>
        );
      })}
    </span>
  );
}

/** The columns that every table of links ends in. */
export function linkColumns<Row>(fabric: Fabric, linkOf: (row: Row) => Link): Column<Row>[] {
  const score = (of: (link: Link) => number) => (row: Row) => (
    <Score value={loadOf(linkOf(row)) === undefined ? null : of(linkOf(row))} />
  );
  return [
    { title: "State", cell: (row) => <Pills conditions={conditionsOfLink(fabric, linkOf(row))} /> },
    { title: "Rate", cell: (row) => linkOf(row).rate },
    { title: "Load", kind: "number", cell: (row) => <Meter value={loadOf(linkOf(row))} /> },
    { title: "Error score", kind: "number", cell: score(errorsOf) },
    { title: "Wait score", kind: "number", cell: score(waitingOf) },
  ];
}
