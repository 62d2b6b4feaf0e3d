// One tenant: its members, its load and its audit trail.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { api, reply, type Schema } from "../api/client";
import { canChangeTenants, moveAction, type Move } from "../model/actions";
import { conditionsOfEnds } from "../model/conditions";
import {
  baseOf,
  DEFAULT_KEY,
  isFull,
  matcher,
  useFabric,
  type End,
  type Fabric,
  type Host,
} from "../model/fabric";
import { count, counted, inWords } from "../model/format";
import { tenantsOf, type Tenant } from "../model/tenants";
import { ActionButton } from "../parts/ActionDialog";
import { CountersOf, Facts, Heading, Meter, Panel, Pills, Search, searched } from "../parts/basics";
import { TrafficChart } from "../parts/counterCharts";
import { Loaded, Refused } from "../parts/Loaded";
import { HostName } from "../parts/names";
import { PagedTable } from "../parts/Table";
import { href } from "../state/address";
import { isTenant, watchesFabric } from "../state/connection";
import { useApi } from "../state/queries";
import { isLive } from "../state/when";
import { busiestOf } from "./Hosts";
import { AuditTrail, Peak, Sent } from "./Tenants";

type Partition = Schema<"PartitionDetail">;

/** By the name that the policy has for a host. One that only its cards give could be another's, or a keyword. */
function spellingsOf(ends: End[], partition: Partition): string[] {
  const spell = (guid: string): string =>
    partition.members.find(({ guids }) => guids?.includes(guid))?.member ?? guid;
  return [...new Set(ends.flatMap(({ guid }) => (guid ? [spell(guid)] : [])))];
}

/** The policy also has rails that are down, and they would keep this key when they return. */
function isListed({ guid }: End, partition: Partition): boolean {
  return partition.members.some(({ member, guids }) => guid && (member === guid || guids?.includes(guid)));
}

interface Props {
  fabric: Fabric;
  tenant: Tenant;
  /** As the policy has it now. */
  partition: Partition | undefined;
  targets: Tenant[];
}

function Members({ fabric, tenant, partition, targets }: Props): JSX.Element {
  const [ticked, setTicked] = useState<string[]>([]);
  const [target, setTarget] = useState("");
  const [chosenMembership, setMembership] = useState<Move["membership"]>();
  const matches = matcher(searched());
  const members = [...tenant.members];
  const moving = members.filter(([host]) => ticked.includes(host.guid));
  const source =
    canChangeTenants.value && targets.length > 0 && baseOf(tenant.pkey) !== DEFAULT_KEY && partition;
  const holdsFully = (end: End): boolean =>
    end.pkeys?.some((key) => isFull(key) && baseOf(key) === baseOf(tenant.pkey)) ?? false;
  const movingEnds = moving.flatMap(([host, holders]) =>
    host.ends.filter((end) => holders.includes(end) || (source && isListed(end, source))),
  );
  const membership =
    chosenMembership ?? (moving.every(([, holders]) => holders.every(holdsFully)) ? "full" : "limited");
  const action =
    source && target && moving.length > 0
      ? moveAction({ members: spellingsOf(movingEnds, source), from: source.name, to: target, membership })
      : undefined;
  const noMembers =
    isLive.value && !watchesFabric.value
      ? "Only the master knows the ports' keys."
      : "No port holds its key.";
  const tick = ({ guid }: Host, isOn: boolean): void =>
    setTicked((all) => (isOn ? [...all, guid] : all.filter((other) => other !== guid)));
  return (
    <Panel
      title="Members"
      aside={
        <span class="buttons">
          <Search label="Find a member" />
          {source && (
            <>
              <select
                aria-label="Move to"
                value={target}
                onChange={(event) => setTarget(event.currentTarget.value)}
              >
                <option value="">Move to</option>
                {targets.map(({ name }) => (
                  <option>{name}</option>
                ))}
              </select>
              <select
                aria-label="Membership there"
                value={membership}
                onChange={(event) => setMembership(event.currentTarget.value as Move["membership"])}
              >
                <option value="full">as full members</option>
                <option value="limited">as limited members</option>
              </select>
              <ActionButton action={action}>Move {counted(moving.length, "host")}</ActionButton>
            </>
          )}
        </span>
      }
    >
      <PagedTable
        size={20}
        keyOf={([host]) => host.guid}
        rows={members.filter(([host]) => matches(host.name))}
        empty={searched() ? "No member fits the search." : noMembers}
        columns={[
          Boolean(source) && {
            title: "Move",
            cell: ([host]) => (
              <input
                type="checkbox"
                aria-label={`Move ${host.name}`}
                checked={ticked.includes(host.guid)}
                onChange={(event) => tick(host, event.currentTarget.checked)}
              />
            ),
          },
          { title: "Host", kind: "name", cell: ([host]) => <HostName host={host} /> },
          { title: "Membership", cell: ([, ends]) => (ends.some(holdsFully) ? "Full" : "Limited") },
          {
            title: "Rails with the key",
            kind: "number",
            cell: ([host, ends]) => `${ends.length} of ${host.ends.length}`,
          },
          { title: "State", cell: ([host]) => <Pills conditions={conditionsOfEnds(fabric, host.ends)} /> },
          {
            title: "Busiest rail, all traffic",
            kind: "number",
            cell: ([, ends]) => <Meter value={busiestOf(ends)} />,
          },
        ]}
      />
    </Panel>
  );
}

function settingsOf(partition: Partition): [string, string | number][] {
  return [
    ["Exclusive", partition.exclusive ? "Yes" : "No"],
    ["IPoIB", partition.ipoib ? `MTU ${partition.ipoib.mtu_bytes}` : "No"],
    ["Service level", partition.service_level],
    ["Bandwidth", partition.bandwidth_percent === null ? "Shared" : `${partition.bandwidth_percent}%`],
    ["From", partition.source === "api" ? "The API" : inWords(partition.source)],
  ];
}

function Detail({ fabric, tenant, targets }: Omit<Props, "partition">): JSX.Element {
  const params = { path: { name: tenant.name } };
  const { data: partition } = useApi(
    ["partition", tenant.name],
    (signal) => reply(api.GET("/v1/partitions/{name}", { signal, params })),
    { enabled: isLive.value, cost: 3 },
  );
  return (
    <>
      <Heading kind="Tenant" title={tenant.name}>
        <span class="buttons">
          <a class="button" href={href("map", "", { colour: "tenant", tenant: tenant.name })}>
            On the map
          </a>
        </span>
      </Heading>
      <div class="columns">
        <Panel title="Partition" aside={<CountersOf image={fabric} />}>
          <Facts
            of={[
              ["P_Key", <code>{tenant.pkey}</code>],
              ["Hosts", isLive.value && !watchesFabric.value ? undefined : count(tenant.members.size)],
              ["Sends", <Sent tenant={tenant} />],
              ["Busiest link", <Peak tenant={tenant} />],
              ...(partition ? settingsOf(partition) : []),
            ]}
          />
        </Panel>
        <Panel title="Traffic of its hosts">
          <TrafficChart of={{ group: "hosts", virtual_fabric: tenant.name }} />
        </Panel>
      </div>
      <Members fabric={fabric} tenant={tenant} partition={partition} targets={targets} />
      {!isTenant.value && <AuditTrail pkey={tenant.pkey} />}
    </>
  );
}

function Found({ fabric, name }: { fabric: Fabric; name: string }): JSX.Element {
  const tenants = useMemo(() => [...tenantsOf(fabric).values()], [fabric]);
  const tenant = tenants.find((each) => each.name === name);
  if (!tenant) return <Refused title="Not found" why={`There is no partition ${name}.`} />;
  const targets = tenants.filter((other) => other !== tenant && baseOf(other.pkey) !== DEFAULT_KEY);
  return <Detail fabric={fabric} tenant={tenant} targets={targets} />;
}

export function TenantView({ id }: { id: string }): JSX.Element {
  return <Loaded query={useFabric()}>{(fabric) => <Found fabric={fabric} name={id} />}</Loaded>;
}
