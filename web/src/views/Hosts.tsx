import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { conditionsOfEnds, rankOf } from "../model/conditions";
import {
  farEnd,
  highest,
  loadOf,
  matcher,
  useFabric,
  type End,
  type Fabric,
  type Host,
} from "../model/fabric";
import { UNKNOWN } from "../model/format";
import { tenantsOf } from "../model/tenants";
import { Choice, chosen, CountersOf, Heading, Meter, Panel, Pills, Search, searched } from "../parts/basics";
import { PortCharts } from "../parts/counterCharts";
import { EventsOf } from "../parts/Events";
import { Loaded, Refused } from "../parts/Loaded";
import { EndName, HostName, Keys, linkColumns, NodeName } from "../parts/names";
import { PagedTable, Table } from "../parts/Table";
import { href } from "../state/address";

export const busiestOf = (ends: End[]): number | undefined => highest(ends.map(({ link }) => loadOf(link)));

/** For hosts and switches, which are in the order of their names to begin with. */
export const NODE_ORDERS = { worst: { label: "Worst" }, name: { label: "Name" }, load: { label: "Busiest" } };

export function inChosenOrder<Row extends { ends: End[] }>(rows: Row[], rank: (row: Row) => number): Row[] {
  const order = chosen("by", NODE_ORDERS);
  if (order === "name") return rows;
  return rows
    .map((row) => ({ row, place: order === "worst" ? rank(row) : -(busiestOf(row.ends) ?? -1) }))
    .sort((one, other) => one.place - other.place)
    .map(({ row }) => row);
}

function Leaves({ host }: { host: Host }): JSX.Element {
  const [first, ...others] = new Set(host.ends.map((end) => farEnd(end).node));
  return (
    <>
      {first && <NodeName node={first} />}
      {others.length > 0 && <span class="quiet"> and {others.length} more</span>}
    </>
  );
}

function HostTable({ fabric }: { fabric: Fabric }): JSX.Element {
  const tenants = useMemo(() => tenantsOf(fabric), [fabric]);
  const matches = matcher(searched());
  const found = fabric.hosts.filter((host) =>
    matches(host.name, ...host.ends.flatMap((end) => [end.node.guid, end.guid])),
  );
  return (
    <PagedTable
      keyOf={({ guid }) => guid}
      rows={inChosenOrder(found, (host) => rankOf(conditionsOfEnds(fabric, host.ends)))}
      empty={searched() ? "No host fits the search." : "No host is known."}
      columns={[
        { title: "Host", kind: "name", cell: (host) => <HostName host={host} /> },
        { title: "State", cell: (host) => <Pills conditions={conditionsOfEnds(fabric, host.ends)} /> },
        {
          title: "Rails up",
          kind: "number",
          cell: ({ ends }) => `${ends.filter(({ link }) => !link.absent).length} of ${ends.length}`,
        },
        { title: "Leaf", kind: "name", cell: (host) => <Leaves host={host} /> },
        { title: "Tenants", kind: "prose", cell: ({ ends }) => <Keys ends={ends} tenants={tenants} /> },
        { title: "Busiest rail", kind: "number", cell: ({ ends }) => <Meter value={busiestOf(ends)} /> },
      ]}
    />
  );
}

export function Hosts(): JSX.Element {
  const query = useFabric();
  return (
    <>
      <Heading title="Hosts">
        <Search label="Find a host" />
        <Choice label="Order" name="by" of={NODE_ORDERS} />
        {query.data && <CountersOf image={query.data} />}
      </Heading>
      <div class="panel">
        <Loaded query={query}>{(fabric) => <HostTable fabric={fabric} />}</Loaded>
      </div>
    </>
  );
}

function Detail({ fabric, host }: { fabric: Fabric; host: Host }): JSX.Element {
  const MOST_LINES = 16;
  const tenants = useMemo(() => tenantsOf(fabric), [fabric]);
  return (
    <>
      <Heading kind="Host" title={<bdi>{host.name}</bdi>}>
        <Pills conditions={conditionsOfEnds(fabric, host.ends)} />
        <span class="buttons">
          <a class="button" href={href("map", "", { node: host.guid })}>
            On the map
          </a>
        </span>
      </Heading>
      <Panel title="Rails" aside={<CountersOf image={fabric} />}>
        <Table
          rows={host.ends}
          empty="It has no cable."
          columns={[
            { title: "Card", kind: "name", cell: (end) => <EndName end={end} /> },
            { title: "Port GUID", kind: "id", cell: ({ guid }) => guid },
            { title: "LID", kind: "number", cell: ({ lid }) => lid ?? UNKNOWN },
            {
              title: "Leaf",
              kind: "name",
              cell: (end) => (
                <>
                  <NodeName node={farEnd(end).node} />:{farEnd(end).number}
                </>
              ),
            },
            { title: "Keys", kind: "id", cell: ({ pkeys }) => pkeys?.join(" ") ?? UNKNOWN },
            { title: "Tenants", kind: "prose", cell: (end) => <Keys ends={[end]} tenants={tenants} /> },
            ...linkColumns(fabric, (end: End) => end.link),
          ]}
        />
      </Panel>
      <PortCharts ends={host.ends.slice(0, MOST_LINES)} />
      <EventsOf about={host.ends} />
    </>
  );
}

export function HostView({ id }: { id: string }): JSX.Element {
  return (
    <Loaded query={useFabric()}>
      {(fabric) => {
        const host = fabric.nodes.get(id.toLowerCase())?.host;
        return host ? (
          <Detail fabric={fabric} host={host} />
        ) : (
          <Refused title="Not found" why={`No host has the GUID ${id}.`} />
        );
      }}
    </Loaded>
  );
}
