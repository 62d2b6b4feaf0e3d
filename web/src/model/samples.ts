// Counters over time, for charts. While it is live, only what is new is fetched.
import { api, Refusal, reply } from "../api/client";
import { hasCounters, isTenant, linkCount, status } from "../state/connection";
import { useApi, type Query } from "../state/queries";
import { DAY, HOUR, iso, isLive, rangeQuery, span } from "../state/when";
import { portId, type End } from "./fabric";

export interface Sample {
  start: number;
  end: number;
  sent: number | null;
  received: number | null;
  /** These are counts a second of one port, but scores of a group. */
  errors: number | null;
  waiting: number | null;
  /** The images beside it were left out, since there are too many. */
  isOneOfSeveral?: boolean;
}

type Range = ReturnType<typeof rangeQuery>;
type Source = (range: Range, signal: AbortSignal) => Promise<Sample[]>;

export interface Group {
  group: "all" | "hosts";
  hosts?: string;
  virtual_fabric?: string;
}

function groupSource({ group, ...within }: Group): Source {
  // Each point is a whole image to read.
  const limit = linkCount.peek() > 5000 ? 30 : 150;
  return async (range, signal) => {
    const params = { path: { group }, query: { ...range, ...within, limit } };
    const { points, skipped_images } = await reply(api.GET("/v1/groups/{group}/series", { signal, params }));
    return points.map((point) => ({
      start: Date.parse(point.start),
      end: Date.parse(point.end),
      sent: point.xmit_bytes_per_second,
      received: point.rcv_bytes_per_second,
      errors: point.integrity_score,
      waiting: point.congestion_score,
      isOneOfSeveral: skipped_images > 0,
    }));
  };
}

function tierForSpan(): "sweep" | "coarse" | "summary" {
  const { from, to } = span.peek() ?? { from: 0, to: 0 };
  if (to - from > 3 * DAY) return "summary";
  return to - from > 4 * HOUR ? "coarse" : "sweep";
}

function portSource(end: End): Source {
  return async (range, signal) => {
    const query = { ...range, port: portId(end), tier: tierForSpan() };
    const { points } = await reply(api.GET("/v1/history/series", { signal, params: { query } })).catch(
      (error: unknown) => {
        if (error instanceof Refusal && error.code === "not_found") return { points: [] };
        throw error;
      },
    );
    return points.map((point) => {
      const {
        xmit_bytes: sent = null,
        rcv_bytes: received = null,
        xmit_wait_ticks,
        ...errors
      } = point.per_second;
      return {
        start: Date.parse(point.start),
        end: Date.parse(point.end),
        sent,
        received,
        errors:
          sent === null ? null : Object.values(errors).reduce<number>((sum, each) => sum + (each ?? 0), 0),
        waiting: xmit_wait_ticks ?? null,
      };
    });
  };
}

async function extended(source: Source, signal: AbortSignal, known: Sample[] = []): Promise<Sample[]> {
  const last = known.at(-1);
  if (!last || !isLive.peek()) return source(rangeQuery(HOUR), signal);
  // The daemon's clock has been set back.
  if (last.start > Date.parse(status.peek()?.now ?? "")) return source(rangeQuery(HOUR), signal);
  const fresh = (await source({ from: iso(last.start) }, signal)).filter(({ start }) => start >= last.end);
  const newest = (fresh.at(-1) ?? last).end;
  return [...known, ...fresh].filter(({ end }) => end > newest - HOUR);
}

function useSamples(key: unknown[], sources: Source[]): Query<Sample[][]> {
  const canAsk = hasCounters.value;
  return useApi<Sample[][]>(["samples", canAsk, ...key], (signal, known) =>
    Promise.all(sources.map(async (source, at) => (canAsk ? extended(source, signal, known?.[at]) : []))),
  );
}

export function useGroupSamples(group: Group): Query<Sample[][]> {
  return useSamples([group], [groupSource(group)]);
}

/** A tenant may not read a port's series, but may that of a group of one port. */
export function usePortSamples(ends: End[]): Query<Sample[][]> {
  const sourceOf = (end: End): Source =>
    isTenant.value ? groupSource({ group: "hosts", hosts: end.guid }) : portSource(end);
  return useSamples(ends.map(portId), ends.map(sourceOf));
}
