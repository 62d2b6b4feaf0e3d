import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { acceptAction, canChangeFabric, linkAction } from "../model/actions";
import { conditionsOfSwitch, rankOf } from "../model/conditions";
import {
  farEnd,
  isSwitch,
  matcher,
  portId,
  useFabric,
  type End,
  type Fabric,
  type Node,
} from "../model/fabric";
import { UNKNOWN } from "../model/format";
import { tenantsOf } from "../model/tenants";
import { ActionButton } from "../parts/ActionDialog";
import { Choice, CountersOf, Heading, Meter, Panel, Pills, Search, searched } from "../parts/basics";
import { ScoreChart, TrafficChart } from "../parts/counterCharts";
import { EventsOf } from "../parts/Events";
import { Loaded, Refused } from "../parts/Loaded";
import { EndName, Keys, linkColumns, Named, NodeName } from "../parts/names";
import { PagedTable, Table } from "../parts/Table";
import { href } from "../state/address";
import { busiestOf, inChosenOrder, NODE_ORDERS } from "./Hosts";

function cablesUp(node: Node, toSwitches: boolean): string {
  const ends = node.ends.filter((end) => isSwitch(farEnd(end).node) === toSwitches);
  return ends.length > 0 ? `${ends.filter(({ link }) => !link.absent).length} of ${ends.length}` : UNKNOWN;
}

function SwitchTable({ fabric }: { fabric: Fabric }): JSX.Element {
  const matches = matcher(searched());
  const found = fabric.switches.filter(({ name, guid }) => matches(name, guid));
  return (
    <PagedTable
      keyOf={({ guid }) => guid}
      rows={inChosenOrder(found, (node) => rankOf(conditionsOfSwitch(fabric, node)))}
      empty={searched() ? "No switch fits the search." : "No switch is known."}
      columns={[
        { title: "Switch", kind: "name", cell: (node) => <NodeName node={node} /> },
        { title: "State", cell: (node) => <Pills conditions={conditionsOfSwitch(fabric, node)} /> },
        { title: "GUID", kind: "id", cell: ({ guid }) => guid },
        { title: "Level", kind: "number", cell: ({ level }) => level },
        { title: "Hosts up", kind: "number", cell: (node) => cablesUp(node, false) },
        { title: "Trunks up", kind: "number", cell: (node) => cablesUp(node, true) },
        { title: "Busiest link", kind: "number", cell: ({ ends }) => <Meter value={busiestOf(ends)} /> },
      ]}
    />
  );
}

export function Switches(): JSX.Element {
  const query = useFabric();
  return (
    <>
      <Heading title="Switches">
        <Search label="Find a switch" />
        <Choice label="Order" name="by" of={NODE_ORDERS} />
        {query.data && <CountersOf image={query.data} />}
      </Heading>
      <div class="panel">
        <Loaded query={query}>{(fabric) => <SwitchTable fabric={fabric} />}</Loaded>
      </div>
    </>
  );
}

function Actions({ node }: { node: Node }): JSX.Element | null {
  if (!canChangeFabric.value) return null;
  if (node.fault) return <ActionButton action={acceptAction([node.guid])}>Accept the change</ActionButton>;
  if (node.hold)
    return <ActionButton action={linkAction("enable", node.guid, node.name)}>Enable</ActionButton>;
  return <ActionButton action={linkAction("drain", node.guid, node.name)}>Drain</ActionButton>;
}

function Detail({ fabric, node }: { fabric: Fabric; node: Node }): JSX.Element {
  const tenants = useMemo(() => tenantsOf(fabric), [fabric]);
  const ports = { group: "all", hosts: node.guid } as const;
  return (
    <>
      <Heading kind="Switch" title={<bdi>{node.name}</bdi>}>
        <Pills conditions={conditionsOfSwitch(fabric, node)} />
        <span class="quiet">
          Level {node.level}, LID {node.lid ?? UNKNOWN}, <code>{node.guid}</code>
        </span>
        <span class="buttons">
          <a class="button" href={href("map", "", { node: node.guid })}>
            On the map
          </a>
          <Actions node={node} />
        </span>
      </Heading>
      <div class="columns">
        <Panel title="Traffic of all its ports">
          <TrafficChart of={ports} />
        </Panel>
        <Panel title="Worst scores of its links">
          <ScoreChart of={ports} />
        </Panel>
      </div>
      <Panel title="Ports" aside={<CountersOf image={fabric} />}>
        <Table
          rows={node.ends}
          empty="It has no cable."
          columns={[
            {
              title: "Port",
              kind: "number",
              cell: (end) => <Named name={`${end.number}`} to={href("link", portId(end))} />,
            },
            { title: "Far end", kind: "name", cell: (end) => <EndName end={farEnd(end)} /> },
            {
              title: "Tenants",
              kind: "prose",
              cell: (end) => <Keys ends={[farEnd(end)]} tenants={tenants} />,
            },
            ...linkColumns(fabric, (end: End) => end.link),
          ]}
        />
      </Panel>
      <EventsOf about={node} />
    </>
  );
}

export function SwitchView({ id }: { id: string }): JSX.Element {
  return (
    <Loaded query={useFabric()}>
      {(fabric) => {
        const node = fabric.nodes.get(id.toLowerCase());
        if (node && isSwitch(node)) return <Detail fabric={fabric} node={node} />;
        return <Refused title="Not found" why={`No switch has the GUID ${id}.`} />;
      }}
    </Loaded>
  );
}
