import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { COLOURINGS } from "../map/colourings";
import { Legend } from "../map/Legend";
import { MapCanvas } from "../map/MapCanvas";
import { routeEnds, RoutePanel } from "../map/RoutePanel";
import { conditionsOfEnds, conditionsOfLink, conditionsOfSwitch, type Condition } from "../model/conditions";
import {
  errorsOf,
  farEnd,
  matcher,
  portName,
  useFabric,
  type Fabric,
  type Link,
  type Node,
} from "../model/fabric";
import { count } from "../model/format";
import {
  Choice,
  chosen,
  Comparison,
  CountersOf,
  Empty,
  Facts,
  Heading,
  Meter,
  Panel,
  Pills,
  Search,
  searched,
} from "../parts/basics";
import { Loaded } from "../parts/Loaded";
import { Named } from "../parts/names";
import { href, hrefWith, param, replaceParams } from "../state/address";
import { isTenant } from "../state/connection";
import { busiestOf } from "./Hosts";
import { worstFirst } from "./Links";

const MOST_LISTED = 30;

const viewOf = (node: Node): string => href(node.host ? "host" : "switch", node.guid);

interface Entry {
  name: string;
  node: Node;
  conditions?: Condition[];
}

/** Each entry selects its node on the map. */
function Entries({ title, entries, empty }: { title: string; entries: Entry[]; empty: string }): JSX.Element {
  return (
    <Panel
      title={title}
      class="entries"
      aside={entries.length > 0 && <span class="quiet">{count(entries.length)}</span>}
    >
      {entries.length === 0 && <Empty>{empty}</Empty>}
      <ul class="rows">
        {entries.slice(0, MOST_LISTED).map(({ name, node, conditions }) => (
          <li>
            <Named name={name} to={hrefWith({ node: node.guid })} />
            {conditions && <Pills conditions={conditions} />}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function amissIn(fabric: Fabric): Entry[] {
  const switches = fabric.switches.filter((node) => node.fault ?? node.hold);
  const links = fabric.links.filter(
    (link) => link.fault ?? link.hold ?? link.interrupted ?? errorsOf(link) > 0,
  );
  return [
    ...switches.map((node) => ({ name: node.name, node, conditions: conditionsOfSwitch(fabric, node) })),
    ...worstFirst(fabric, links).map((link) => ({
      name: `${portName(link.from)} – ${portName(link.to)}`,
      node: link.to.node.host ? link.to.node : link.from.node,
      conditions: conditionsOfLink(fabric, link),
    })),
  ];
}

function found(fabric: Fabric, search: string): Entry[] {
  const matches = matcher(search);
  return [
    ...fabric.switches
      .filter(({ name, guid }) => matches(name, guid))
      .map((node) => ({ name: node.name, node })),
    ...fabric.hosts
      .filter(({ name, ends }) => matches(name, ...ends.flatMap((end) => [end.guid, end.node.guid])))
      .flatMap(({ name, ends: [end] }) => (end ? [{ name, node: end.node }] : [])),
  ];
}

function Selection({ fabric, node }: { fabric: Fabric; node: Node }): JSX.Element {
  const { ends } = node.host ?? node;
  const conditions = node.host ? conditionsOfEnds(fabric, ends) : conditionsOfSwitch(fabric, node);
  return (
    <Panel title="Selected" aside={<a href={hrefWith({ node: undefined })}>Clear</a>}>
      <h3 class="sentence" aria-live="polite">
        <Named name={node.host?.name ?? node.name} to={viewOf(node)} />
      </h3>
      <Facts
        of={[
          ["State", <Pills conditions={conditions} />],
          [node.host ? "Rails" : "Cables", ends.length],
          ["Busiest link", <Meter value={busiestOf(ends)} />],
        ]}
      />
    </Panel>
  );
}

const withEnds = (links: Link[]): (Node | Link)[] =>
  links.flatMap((link) => [link, link.from.node, link.to.node]);

function Picture({ whole }: { whole: Fabric }): JSX.Element {
  const job = param("job");
  const cards = routeEnds(whole).flatMap(({ ends }) => ends.map(({ node }) => node.guid));
  const hasRoutes = !isTenant.value && (job !== undefined || cards.length > 0);
  const asked = job === undefined ? { hosts: cards.join() } : { job };
  const routed = useFabric(hasRoutes ? asked : {});
  const withRoutes = hasRoutes && !routed.error ? routed.data : undefined;
  const fabric = withRoutes ?? whole;

  const search = searched().trim();
  const hits = useMemo(() => (search ? found(fabric, search) : undefined), [fabric, search]);
  const amiss = useMemo(() => amissIn(fabric), [fabric]);
  const lit = useMemo(() => {
    if (!hits) return withRoutes && new Set(withEnds(fabric.links.filter((link) => link.chosen)));
    return new Set(
      hits.flatMap(({ node }) => node.host?.ends.flatMap((end) => [end.link, farEnd(end).node]) ?? [node]),
    );
  }, [fabric, hits]);
  const [kind, tenant] = [chosen("colour", COLOURINGS), param("tenant")];
  const colouring = useMemo(() => COLOURINGS[kind].make(fabric, tenant), [fabric, kind, tenant]);
  const selected = fabric.nodes.get(param("node") ?? "");

  if (fabric.switches.length === 0) return <Empty>No switch is known.</Empty>;
  return (
    <div class="map">
      <div class="stack">
        <MapCanvas
          {...{ fabric, colouring, lit, selected }}
          onSelect={(node) => replaceParams({ node: node?.guid })}
          onOpen={(node) => (location.hash = viewOf(node))}
        />
        <Legend colouring={colouring} />
      </div>
      <div class="stack">
        {selected && <Selection fabric={fabric} node={selected} />}
        {!isTenant.value && <RoutePanel fabric={whole} routed={hasRoutes ? routed : undefined} />}
        {hits ? (
          <Entries title="Found" entries={hits} empty="No switch or host fits the search." />
        ) : (
          <Entries title="Needs attention" entries={amiss} empty="Nothing." />
        )}
      </div>
    </div>
  );
}

export function MapView(): JSX.Element {
  const query = useFabric();
  return (
    <>
      <Heading title="Map">
        <Search label="Find a switch or host" />
        <Choice label="Colours" name="colour" of={COLOURINGS} />
        {query.data && <CountersOf image={query.data} />}
        {query.data && <Comparison of={query.data} />}
      </Heading>
      <Loaded query={query}>{(fabric) => <Picture whole={fabric} />}</Loaded>
    </>
  );
}
