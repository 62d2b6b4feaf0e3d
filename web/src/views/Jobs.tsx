import type { JSX } from "preact";
import { api, reply, type Schema } from "../api/client";
import type { Condition, Level } from "../model/conditions";
import { highest, matcher } from "../model/fabric";
import { count, counted, duration, percent, scaled } from "../model/format";
import {
  CountersOf,
  Facts,
  Heading,
  Mark,
  Meter,
  Panel,
  Pill,
  Pills,
  Search,
  searched,
  Time,
} from "../parts/basics";
import { Loaded } from "../parts/Loaded";
import { Named, PortName, Score } from "../parts/names";
import { PagedTable, Table } from "../parts/Table";
import { href, param } from "../state/address";
import { status } from "../state/connection";
import { useApi, type Query } from "../state/queries";
import { DAY, iso, paramsFor, rangeQuery, span } from "../state/when";

type Job = Schema<"Job">;
type JobLink = Schema<"JobLink">;

/** Those of the last day, or of the time that is shown. */
function useJobs(): Query<Job[]> {
  const chosen = span.value;
  const range = chosen ? { from: iso(chosen.from - 1), to: iso(chosen.to) } : rangeQuery(DAY);
  const query = { ...range, limit: 500 };
  return useApi(
    ["jobs"],
    async (signal) => (await reply(api.GET("/v1/jobs", { signal, params: { query } }))).jobs,
  );
}

function stateOf({ started, ended, standing }: Job): Condition {
  if (Date.parse(started) > (span.value?.to ?? Infinity)) return { word: "not started", level: "off" };
  if (ended && Date.parse(ended) <= (span.value?.to ?? Infinity)) return { word: "ended", level: "off" };
  return { word: standing ? "standing" : "running", level: "good" };
}

const lengthOf = (job: Job): string =>
  (job.may_have_ended_earlier ? "under " : "") +
  duration(Date.parse(job.ended ?? status.peek()?.now ?? "") - Date.parse(job.started));
const jobLink = (id: string, run?: string): JSX.Element => <Named name={id} to={href("job", id, { run })} />;

/** A time that tells this run from the others of a requeued job. Its start is rounded down. */
const timeIn = ({ started }: Job): string => iso(Date.parse(started) + 1);

export function Jobs(): JSX.Element {
  const matches = matcher(searched());
  return (
    <>
      <Heading title="Jobs">
        <Search label="Find a job" />
        {!span.value && <span class="quiet">Those that are running, and up to 500 of the last day</span>}
      </Heading>
      <div class="panel">
        <Loaded query={useJobs()}>
          {(jobs) => (
            <PagedTable
              keyOf={({ id, started }) => id + started}
              rows={jobs.filter(({ id, hosts }) => matches(id, hosts))}
              empty={
                searched()
                  ? "No job fits the search."
                  : "No job was announced. Slurm's prolog, or weftctl job start, does that."
              }
              columns={[
                { title: "Job", kind: "name", cell: (job) => jobLink(job.id, timeIn(job)) },
                { title: "State", cell: (job) => <Pill {...stateOf(job)} /> },
                { title: "Hosts", kind: "name", cell: ({ hosts }) => <span title={hosts}>{hosts}</span> },
                { title: "Ports", kind: "number", cell: ({ ports }) => count(ports) },
                { title: "Started", cell: ({ started }) => <Time at={started} /> },
                { title: "Length", kind: "number", cell: lengthOf },
                { title: "By", cell: ({ started_by }) => started_by },
              ]}
            />
          )}
        </Loaded>
      </div>
    </>
  );
}

function conditionsOf(link: JobLink): Condition[] {
  const found: Condition[] = [];
  if (link.outages > 0) found.push({ word: counted(link.outages, "outage"), level: "bad" });
  if (link.over_integrity_threshold) found.push({ word: "errors", level: "bad" });
  if (link.over_congestion_threshold) found.push({ word: "congested", level: "warning" });
  return found;
}

function worseEnd(
  { from, to }: JobLink,
  field: "utilization_percent" | "integrity_score" | "congestion_score",
): number | undefined {
  return highest([from[field] ?? undefined, to?.[field] ?? undefined]);
}

function Report({ report }: { report: Schema<"JobReport"> }): JSX.Element {
  const { traffic, links = [], total = 0, shared_with: others = [] } = report;
  const known: Level = report.slowed ? "bad" : "good";
  const level = report.slowed === null ? "off" : known;
  return (
    <>
      <p class={`panel verdict ${level}`}>
        <Mark level={level} /> {report.verdict}
      </p>
      {traffic && (
        <Panel title="Traffic" aside={<CountersOf image={report} />}>
          <Facts
            of={[
              ["Sent", scaled(traffic.xmit_bytes, "B")],
              ["Received", scaled(traffic.rcv_bytes, "B")],
              ["Mean load of its ports", percent(traffic.utilization_percent.mean)],
              ["Busiest port", percent(traffic.utilization_percent.max)],
              ["Links crossed", count(total)],
              [
                "Shared with",
                others.length > 0 ? (
                  <span class="list">{others.slice(0, 12).map(({ id }) => jobLink(id))}</span>
                ) : (
                  "No job"
                ),
              ],
            ]}
          />
        </Panel>
      )}
      {traffic && (
        <Panel
          title="Its worst links"
          aside={
            !report.routes_known && (
              <span class="quiet">Its routes are not all known, so links between switches are missing</span>
            )
          }
        >
          <Table
            rows={links}
            empty="Its routes crossed no link."
            columns={[
              { title: "From", kind: "name", cell: ({ from }) => <PortName port={from} /> },
              { title: "To", kind: "name", cell: ({ to }) => <PortName port={to} /> },
              { title: "State", cell: (link) => <Pills conditions={conditionsOf(link)} /> },
              {
                title: "Shared with",
                kind: "prose",
                cell: ({ shared_with }) => <span class="list">{shared_with.map((id) => jobLink(id))}</span>,
              },
              {
                title: "Load",
                kind: "number",
                cell: (link) => <Meter value={worseEnd(link, "utilization_percent")} />,
              },
              {
                title: "Error score",
                kind: "number",
                cell: (link) => <Score value={worseEnd(link, "integrity_score")} />,
              },
              {
                title: "Wait score",
                kind: "number",
                cell: (link) => <Score value={worseEnd(link, "congestion_score")} />,
              },
            ]}
          />
        </Panel>
      )}
    </>
  );
}

function Detail({ job }: { job: Job }): JSX.Element {
  const params = { path: { id: job.id }, query: { at: timeIn(job), limit: 20 } };
  // It merges all the images of the job's time.
  const report = useApi(
    ["report", job.id, job.started, job.ended],
    (signal) => reply(api.GET("/v1/jobs/{id}/report", { signal, params })),
    {
      cost: job.ended ? Infinity : 20,
    },
  );
  const itsTime = job.ended ? paramsFor({ from: Date.parse(job.started), to: Date.parse(job.ended) }) : {};
  return (
    <>
      <Heading kind="Job" title={job.id}>
        <Pill {...stateOf(job)} />
        <span class="quiet">
          From <Time at={job.started} />, for {lengthOf(job)}, on {counted(job.ports, "port")}. The report
          covers all that time.
        </span>
        <span class="buttons">
          <a class="button" href={href("map", "", { job: job.id, ...itsTime })}>
            Its routes on the map
          </a>
        </span>
      </Heading>
      <Loaded query={report}>{(found) => <Report report={found} />}</Loaded>
      <Panel title="Hosts">
        <p class="sentence">
          <code>{job.hosts.replaceAll(",", ", ")}</code>
        </p>
      </Panel>
    </>
  );
}

export function JobView({ id }: { id: string }): JSX.Element {
  const at = param("run") ?? (span.value && iso(span.value.to));
  const job = useApi(["job", id, at], (signal) =>
    reply(api.GET("/v1/jobs/{id}", { signal, params: { path: { id }, query: { at } } })),
  );
  return <Loaded query={job}>{(found) => <Detail job={found} />}</Loaded>;
}
