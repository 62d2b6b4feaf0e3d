// How the fabric is doing, on one screen.
import type { ComponentChildren, JSX } from "preact";
import { api, reply, type Schema } from "../api/client";
import type { Condition } from "../model/conditions";
import { count, counted, dataRate, inWords, percent, UNKNOWN } from "../model/format";
import { managerName } from "../parts/Banners";
import { CountersOf, Empty, Mark, Meter, Panel, Pills } from "../parts/basics";
import { TrafficChart } from "../parts/counterCharts";
import { EventList, useEvents } from "../parts/Events";
import { Loaded } from "../parts/Loaded";
import { PortName } from "../parts/names";
import { Table } from "../parts/Table";
import { href } from "../state/address";
import { hasCounters, isLost, isTenant, status } from "../state/connection";
import { useApi, type Query } from "../state/queries";
import { imageQuery, isLive } from "../state/when";
import { PastProblems, Problems } from "./Problems";

export function healthOf({ state, healthy, problems, warnings }: Schema<"Status">): Condition {
  if (problems.length > 0) return { word: counted(problems.length, "problem"), level: "bad" };
  // A standby does not watch the fabric, so it cannot vouch for it.
  if (!healthy || state === "standby") return { word: inWords(state), level: "warning" };
  if (warnings.length > 0)
    return { word: `Healthy, ${counted(warnings.length, "warning")}`, level: "warning" };
  return { word: "Healthy", level: "good" };
}

function Figure({
  label,
  to,
  children,
}: {
  label: string;
  to: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <a class="figure" href={href(to)}>
      <b>{children}</b>
      {label}
    </a>
  );
}

function Summary({ image }: { image: Query<Schema<"ImageInfo">> }): JSX.Element {
  const params = { path: { group: "hosts" }, query: imageQuery.value };
  const hosts = useApi(["hosts"], (signal) => reply(api.GET("/v1/groups/{group}", { signal, params })), {
    enabled: hasCounters.value,
  });
  const load = hosts.error || !hasCounters.value ? undefined : hosts.data?.statistics;
  const now = isLive.value ? status.value : undefined;
  const sizes = now ?? image.data;
  const size = (name: "switches" | "hosts" | "links"): string => (sizes ? count(sizes[name]) : UNKNOWN);
  const past: Condition = { word: isLive.value ? "Not known" : "The past", level: "off" };
  const health = now && !isLost.value ? healthOf(now) : past;
  return (
    <section class={`summary panel ${health.level}`} aria-label="Summary">
      <h1>
        <Mark level={health.level} /> {health.word}
      </h1>
      <Figure label="switches" to="switches">
        {size("switches")}
      </Figure>
      <Figure label="host ports" to="hosts">
        {size("hosts")}
      </Figure>
      <Figure label="links" to="links">
        {size("links")}
      </Figure>
      <Figure label="sent by hosts" to="map">
        {dataRate(load?.external.send.bytes_per_second.total)}
      </Figure>
      <Figure label="of their links' rate" to="map">
        {percent(load?.external.send.utilization_percent.mean)}
      </Figure>
    </section>
  );
}

interface ManagerRow extends Pick<Schema<"Manager">, "guid" | "port" | "priority"> {
  state: string | null;
  conditions: Condition[];
}

function conditionsOf(manager: Schema<"Manager">): Condition[] {
  const doubts = [
    manager.state === "silent" && "silent",
    !manager.enrolled && "not enrolled",
    manager.same_policy === false && "another policy",
  ];
  return doubts.flatMap((word) => (word ? [{ word, level: "warning" }] : []));
}

function ManagerTable({ rows }: { rows: ManagerRow[] }): JSX.Element {
  return (
    <Table
      rows={rows}
      empty="No manager is known."
      columns={[
        {
          title: "Port",
          kind: "name",
          cell: (row) => (row.port ? <PortName port={row.port} /> : managerName(row)),
        },
        {
          title: "Role",
          cell: (row) => `${inWords(row.state ?? "unknown")}${row === rows[0] ? " (this one)" : ""}`,
        },
        { title: "Priority", kind: "number", cell: (row) => row.priority },
        isLive.value && { title: "State", cell: (row) => <Pills conditions={row.conditions} /> },
      ]}
    />
  );
}

function Managers({ image }: { image: Query<Schema<"ImageInfo">> }): JSX.Element {
  const now = status.value;
  if (!isLive.value || !now) {
    return (
      <Panel title="Managers" class="managers">
        <Loaded query={image}>
          {({ manager, other_managers }) => (
            <ManagerTable rows={[manager, ...other_managers].map((each) => ({ ...each, conditions: [] }))} />
          )}
        </Loaded>
      </Panel>
    );
  }
  const self = { ...now, guid: now.port?.guid ?? UNKNOWN, conditions: [] };
  return (
    <Panel title="Managers" class="managers" aside={<span class="quiet">Weft {now.version}</span>}>
      <ManagerTable
        rows={[self, ...now.other_managers.map((other) => ({ ...other, conditions: conditionsOf(other) }))]}
      />
    </Panel>
  );
}

function Busiest(): JSX.Element {
  const query = { ...imageQuery.value, by: "utilization", limit: 6 } as const;
  const focus = useApi(["busiest"], (signal) => reply(api.GET("/v1/focus", { signal, params: { query } })), {
    enabled: hasCounters.value,
  });
  const empty = "No counters have been read.";
  return (
    <Panel title="Busiest links" class="busiest" aside={focus.data && <CountersOf image={focus.data} />}>
      {hasCounters.value ? (
        <Loaded query={focus}>
          {({ rankings }) => (
            <Table
              rows={rankings[0]?.links ?? []}
              empty={empty}
              columns={[
                { title: "From", kind: "name", cell: ({ from }) => <PortName port={from} /> },
                { title: "To", kind: "name", cell: ({ to }) => <PortName port={to} /> },
                {
                  title: "Load",
                  kind: "number",
                  cell: ({ from }) => <Meter value={from.utilization_percent} />,
                },
              ]}
            />
          )}
        </Loaded>
      ) : (
        <Empty>{empty}</Empty>
      )}
    </Panel>
  );
}

function LatestEvents(): JSX.Element {
  return (
    <Panel title="Events" class="latest" aside={<a href={href("events")}>All</a>}>
      <EventList query={useEvents(40)} />
    </Panel>
  );
}

export function Overview(): JSX.Element {
  const params = { query: imageQuery.value };
  const image = useApi(["image"], (signal) => reply(api.GET("/v1/image", { signal, params })), {
    enabled: !isLive.value,
  });
  return (
    <div class="overview">
      <Summary image={image} />
      <div class="stack">
        {isLive.value ? <Problems /> : <PastProblems />}
        <Panel title="Traffic of all hosts" class="traffic">
          <TrafficChart of={{ group: "hosts" }} />
        </Panel>
      </div>
      <div class="stack">
        {!isTenant.value && <LatestEvents />}
        <Busiest />
        {!isTenant.value && <Managers image={image} />}
      </div>
    </div>
  );
}
