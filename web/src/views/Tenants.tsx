import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { api, reply, type Schema } from "../api/client";
import { conditionsOfEnds } from "../model/conditions";
import { highest, matcher, useFabric, type Fabric } from "../model/fabric";
import { count, dataRate } from "../model/format";
import { tenantsOf, type Tenant } from "../model/tenants";
import { CountersOf, Heading, Meter, Panel, Pills, Search, searched, Time } from "../parts/basics";
import { Loaded } from "../parts/Loaded";
import { Named } from "../parts/names";
import { PagedTable, Table } from "../parts/Table";
import { href } from "../state/address";
import { isTenant } from "../state/connection";
import { useApi } from "../state/queries";
import { imageQuery, span } from "../state/when";

/** Only what can be attributed to it. */
function useLoad({ name, isCounted }: Tenant): Schema<"Statistics"> | undefined {
  const params = { path: { virtual_fabric: name }, query: imageQuery.value };
  const { data, error } = useApi(
    ["load", name],
    (signal) => reply(api.GET("/v1/virtual-fabrics/{virtual_fabric}", { signal, params })),
    { enabled: isCounted, cost: 3 },
  );
  return error ? undefined : data?.statistics;
}

export function Sent({ tenant }: { tenant: Tenant }): JSX.Element {
  const load = useLoad(tenant);
  return <>{dataRate(load?.internal.send.samples ? load.injected_bytes_per_second : null)}</>;
}

export function Peak({ tenant }: { tenant: Tenant }): JSX.Element {
  const load = useLoad(tenant);
  return (
    <Meter
      value={highest(
        [load?.internal, load?.external].map((side) => side?.send.utilization_percent.max ?? undefined),
      )}
    />
  );
}

export function AuditTrail({ pkey }: { pkey?: string }): JSX.Element {
  const chosen = span.value;
  // It takes no times, so the past is picked from all that it gives.
  const query = { pkey, limit: chosen ? 10_000 : 30 };
  const trail = useApi(
    ["audit", pkey],
    (signal) => reply(api.GET("/v1/policy/audit", { signal, params: { query } })),
    {
      cost: 3,
    },
  );
  const isInTime = ({ time }: Schema<"AuditEntry">): boolean =>
    !chosen ||
    (Date.parse(time) <= chosen.to && (chosen.from === chosen.to || Date.parse(time) >= chosen.from));
  return (
    <Panel title="Audit trail" aside={pkey && <a href={href("tenants")}>All, with refused requests</a>}>
      <Loaded query={trail}>
        {({ entries }) => (
          <Table
            rows={entries.filter(isInTime).slice(0, 30)}
            empty="No change is recorded."
            columns={[
              { title: "Time", cell: ({ time }) => <Time at={time} /> },
              { title: "Who", cell: ({ who }) => who },
              { title: "Request", kind: "prose", cell: ({ what }) => what },
              {
                title: "Result",
                kind: "prose",
                cell: ({ refusal, changes }) => (refusal ? `Refused: ${refusal}` : changes.join("; ")),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function TenantTable({ fabric }: { fabric: Fabric }): JSX.Element {
  const tenants = useMemo(() => [...tenantsOf(fabric).values()], [fabric]);
  const matches = matcher(searched());
  const knowsKeys = fabric.links.some(({ to }) => to.pkeys);
  const portsOf = ({ members }: Tenant) => [...members.values()].flat();
  return (
    <PagedTable
      size={15}
      keyOf={({ pkey }) => pkey}
      rows={tenants.filter(({ name, pkey }) => matches(name, pkey))}
      empty={searched() ? "No tenant fits the search." : "No partition is known."}
      columns={[
        {
          title: "Tenant",
          kind: "name",
          cell: ({ name }) => <Named name={name} to={href("tenant", name)} />,
        },
        { title: "P_Key", kind: "id", cell: ({ pkey }) => pkey },
        knowsKeys && { title: "Hosts", kind: "number", cell: ({ members }) => count(members.size) },
        knowsKeys && { title: "Ports", kind: "number", cell: (tenant) => count(portsOf(tenant).length) },
        knowsKeys && {
          title: "Their links",
          cell: (tenant) => <Pills conditions={conditionsOfEnds(fabric, portsOf(tenant))} />,
        },
        { title: "Sends", kind: "number", cell: (tenant) => <Sent tenant={tenant} /> },
        { title: "Busiest link", kind: "number", cell: (tenant) => <Peak tenant={tenant} /> },
      ]}
    />
  );
}

export function Tenants(): JSX.Element {
  const query = useFabric();
  return (
    <>
      <Heading title="Tenants">
        <Search label="Find a tenant" />
        {query.data && <CountersOf image={query.data} />}
      </Heading>
      <div class="panel">
        <Loaded query={query}>{(fabric) => <TenantTable fabric={fabric} />}</Loaded>
      </div>
      {!isTenant.value && <AuditTrail />}
    </>
  );
}
