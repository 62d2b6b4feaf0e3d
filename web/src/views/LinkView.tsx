// One link: both ends, the cable, its counters and its events.
import type { ComponentChildren, JSX } from "preact";
import type { Schema } from "../api/client";
import { acceptAction, canChangeFabric, linkAction } from "../model/actions";
import { conditionsOfLink } from "../model/conditions";
import {
  findEnd,
  isSwitch,
  isTrunk,
  portId,
  portName,
  useFabric,
  type End,
  type Fabric,
  type Link,
} from "../model/fabric";
import { capitalised, count, duration, errorRate, measured, UNKNOWN } from "../model/format";
import { ActionButton } from "../parts/ActionDialog";
import { CountersOf, Facts, Heading, Meter, Panel, Pills, Time } from "../parts/basics";
import { PortCharts } from "../parts/counterCharts";
import { EventsOf } from "../parts/Events";
import { Loaded, Refused } from "../parts/Loaded";
import { NodeName, Score } from "../parts/names";
import { Table } from "../parts/Table";
import { href } from "../state/address";
import { isTenant } from "../state/connection";
import { conditionsOfCable, knowsCables, useCables } from "./Cables";

type Cable = Schema<"Cable">;
type Row<Of> = [string, (end: Of) => ComponentChildren];

const scoreAt = (end: End, score: number | undefined): JSX.Element => (
  <Score value={end.utilization_percent === undefined ? null : (score ?? 0)} />
);

const PORT_ROWS: Row<End>[] = [
  ["Node", (end) => <NodeName node={end.node} />],
  ["GUID", (end) => <code>{end.guid ?? end.node.guid}</code>],
  ["LID", (end) => end.lid ?? end.node.lid],
  ["Sends", (end) => <Meter value={end.utilization_percent} />],
  ["Error score", (end) => scoreAt(end, end.integrity_score)],
  ["Wait score", (end) => scoreAt(end, end.congestion_score)],
];

const MODULE_ROWS: Row<Schema<"CableEnd">>[] = [
  ["Module", ({ module }) => module && `${module.vendor} ${module.part}`],
  ["Serial", ({ module }) => module && <code>{module.serial}</code>],
  ["Temperature", ({ module }) => module?.celsius != null && measured(module.celsius, "°C")],
  [
    "Light in, out",
    ({ module }) =>
      module?.received_dbm != null &&
      `${measured(module.received_dbm, "dBm")}, ${measured(module.sent_dbm, "dBm")}`,
  ],
  ["Alarm", ({ module }) => module?.alarm],
  [
    "BER: raw, effective, symbol",
    ({ phy }) => phy && [phy.raw_ber, phy.effective_ber, phy.symbol_ber].map(errorRate).join(", "),
  ],
  ["FEC: corrected, failed", ({ fec }) => fec && `${count(fec.corrected)}, ${count(fec.uncorrectable)}`],
  ["Firmware", ({ firmware }) => firmware],
  ["Last went down", ({ last_down_reason }) => last_down_reason],
];

function Ends({ link, cable }: { link: Link; cable: Cable | undefined }): JSX.Element {
  const ends = [link.from, link.to];
  const read = ends.map((end) =>
    [cable?.from, cable?.to].find((each) => each?.node_guid === end.node.guid && each.number === end.number),
  );
  const rows = [
    ...PORT_ROWS.map(([name, cell]) => ({ name, cells: ends.map(cell) })),
    ...MODULE_ROWS.map(([name, cell]) => ({ name, cells: read.map((end) => end && cell(end)) })),
  ].filter(({ cells }) => cells.some(Boolean));
  return (
    <Table
      rows={rows}
      empty=""
      columns={[
        { title: "", cell: ({ name }) => <span class="quiet">{name}</span> },
        ...ends.map((end, at) => ({
          title: portName(end),
          kind: "name" as const,
          cell: ({ cells }: (typeof rows)[number]) => cells[at] || UNKNOWN,
        })),
      ]}
    />
  );
}

function Verdict({ cable }: { cable: Cable }): JSX.Element {
  const { clean_seconds: clean, clean_period_seconds: period } = cable;
  return (
    <>
      {cable.reason && <p class="sentence">{capitalised(cable.reason)}.</p>}
      {cable.drain_prevented_by && <p class="sentence">It stays in use: {cable.drain_prevented_by}.</p>}
      <Facts
        of={[
          ["Verdict", <Pills conditions={conditionsOfCable(cable)} />],
          ["Errors a bit, lately", errorRate(cable.short_error_rate)],
          ["In two hours", errorRate(cable.long_error_rate)],
          ["Recoveries", cable.recoveries],
          ["Flaps in a day", cable.flaps],
          ["Times bad", cable.times_bad],
          [
            "Clean for",
            clean !== null && period !== null
              ? `${duration(1000 * clean)} of ${duration(1000 * period)}`
              : undefined,
          ],
        ]}
      />
      <ol class="events">
        {cable.history.toReversed().map(({ time, message }) => (
          <li>
            <Time at={time} />
            <span />
            <bdi>{message}</bdi>
          </li>
        ))}
      </ol>
    </>
  );
}

function Actions({ link }: { link: Link }): JSX.Element | null {
  if (!canChangeFabric.value) return null;
  const [port, name] = [portId(link.from), `${portName(link.from)} – ${portName(link.to)}`];
  return (
    <>
      {isTrunk(link) && !link.absent && !link.hold && (
        <ActionButton action={linkAction("drain", port, name)}>Drain</ActionButton>
      )}
      {link.hold && <ActionButton action={linkAction("enable", port, name)}>Enable</ActionButton>}
      {link.fault && <ActionButton action={acceptAction([port])}>Accept the change</ActionButton>}
    </>
  );
}

function Detail({ fabric, link }: { fabric: Fabric; link: Link }): JSX.Element {
  const hasCable = knowsCables() && !isTenant.value && !link.absent;
  const cables = useCables({ cable: portId(link.from) }, hasCable);
  const cable = hasCable ? cables.data?.cables.find(({ state }) => state !== "removed") : undefined;
  const ends = [link.from, link.to];
  return (
    <>
      <Heading
        kind="Link"
        title={
          <>
            <bdi>{portName(link.from)}</bdi> – <bdi>{portName(link.to)}</bdi>
          </>
        }
      >
        <Pills conditions={conditionsOfLink(fabric, link)} />
        <span class="quiet">{link.detail ?? link.rate}</span>
        <span class="buttons">
          <a class="button" href={href("map", "", { node: link.from.node.guid })}>
            On the map
          </a>
          <Actions link={link} />
        </span>
      </Heading>
      <div class="columns">
        <Panel title="Ends" aside={<CountersOf image={fabric} />}>
          <Ends link={link} cable={cable} />
        </Panel>
        <div class="stack">
          {hasCable && (
            <Panel title="Cable">
              <Loaded query={cables}>{() => cable && <Verdict cable={cable} />}</Loaded>
            </Panel>
          )}
          <EventsOf about={ends} />
        </div>
      </div>
      <PortCharts ends={isTenant.value ? ends.filter((end) => !isSwitch(end.node)) : ends} />
    </>
  );
}

export function LinkView({ id }: { id: string }): JSX.Element {
  return (
    <Loaded query={useFabric()}>
      {(fabric) => {
        const end = findEnd(fabric, id);
        return end ? (
          <Detail fabric={fabric} link={end.link} />
        ) : (
          <Refused title="Not found" why={`No cable is known at ${id}.`} />
        );
      }}
    </Loaded>
  );
}
