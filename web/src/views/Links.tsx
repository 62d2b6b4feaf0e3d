import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { conditionsOfLink, rankOf } from "../model/conditions";
import {
  errorsOf,
  loadOf,
  matcher,
  portId,
  portName,
  useFabric,
  waitingOf,
  type Fabric,
  type Link,
} from "../model/fabric";
import { Choice, chosen, CountersOf, Heading, Search, searched } from "../parts/basics";
import { Loaded } from "../parts/Loaded";
import { EndName, linkColumns } from "../parts/names";
import { PagedTable } from "../parts/Table";

const ORDERS = {
  worst: { label: "Worst", weigh: (link: Link, fabric: Fabric) => -rankOf(conditionsOfLink(fabric, link)) },
  load: { label: "Busiest", weigh: (link: Link) => loadOf(link) ?? -1 },
  errors: { label: "Most errors", weigh: errorsOf },
  waiting: { label: "Most waiting", weigh: waitingOf },
};

export function worstFirst(fabric: Fabric, links: Link[], order: keyof typeof ORDERS = "worst"): Link[] {
  return links
    .map((link) => ({
      link,
      weight: ORDERS[order].weigh(link, fabric),
      errors: errorsOf(link),
      load: loadOf(link) ?? 0,
    }))
    .sort((one, other) => other.weight - one.weight || other.errors - one.errors || other.load - one.load)
    .map(({ link }) => link);
}

function LinkTable({ fabric }: { fabric: Fabric }): JSX.Element {
  const order = chosen("by", ORDERS);
  const all = useMemo(() => worstFirst(fabric, fabric.links, order), [fabric, order]);
  const matches = matcher(searched());
  const isWanted = (link: Link): boolean =>
    matches(
      ...[link.from, link.to].flatMap((end) => [portName(end), end.node.guid, end.guid]),
      ...conditionsOfLink(fabric, link).map(({ word }) => word),
      link.rate,
    );
  return (
    <PagedTable
      keyOf={(link) => portId(link.from)}
      rows={searched() ? all.filter(isWanted) : all}
      empty={searched() ? "No link fits the search." : "No link is known."}
      columns={[
        { title: "From", kind: "name", cell: (link) => <EndName end={link.from} /> },
        { title: "To", kind: "name", cell: (link) => <EndName end={link.to} /> },
        ...linkColumns(fabric, (link: Link) => link),
      ]}
    />
  );
}

export function Links(): JSX.Element {
  const query = useFabric();
  return (
    <>
      <Heading title="Links">
        <Search label="Find a link" />
        <Choice label="Order" name="by" of={ORDERS} />
        {query.data && <CountersOf image={query.data} />}
      </Heading>
      <div class="panel">
        <Loaded query={query}>{(fabric) => <LinkTable fabric={fabric} />}</Loaded>
      </div>
    </>
  );
}
