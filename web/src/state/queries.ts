// Fetches what the views show, and decides when to fetch it again.
import { computed } from "@preact/signals";
import { QueryClient, useQuery, type UseQueryResult } from "@tanstack/preact-query";
import { Refusal } from "../api/client";
import { askForStatus, epoch, heardAt, linkCount, status } from "./connection";
import { token } from "./session";
import { span } from "./when";

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Infinity,
      gcTime: 15_000,
      retry: false,
      networkMode: "always",
      refetchOnWindowFocus: false,
      structuralSharing: false,
    },
  },
});

export type Query<Data> = UseQueryResult<Data>;

interface Options {
  enabled?: boolean;
  /** How many of the usual pauses lie between two requests. With 0 it is asked with every status. */
  cost?: number;
  /** It is the same whatever time is shown. */
  isTimeless?: boolean;
}

const LONGEST_REQUEST = 60_000;

/** The key need not have the time. `load` is given what it returned last, so that it can add to that. */
export function useApi<Data>(
  key: unknown[],
  load: (signal: AbortSignal, last: Data | undefined) => Promise<Data>,
  { enabled = true, cost = 1, isTimeless = false }: Options = {},
): Query<Data> {
  const queryKey = [(isTimeless ? undefined : span.value) ?? "live", ...key];
  return useQuery({
    queryKey,
    queryFn: ({ signal }) =>
      load(AbortSignal.any([signal, AbortSignal.timeout(LONGEST_REQUEST)]), queries.getQueryData(queryKey)),
    enabled,
    meta: { cost },
  });
}

/** After a change that this page has made. */
export function refreshAll(): void {
  askForStatus();
  void queries.invalidateQueries();
}

// Replies grow with the fabric, and so does this: it is 14 s at 35,000 links.
const usualPause = (): number => Math.max(1500, linkCount.peek() / 2.5);
// Not every change shows in the status.
const LONGEST_PAUSE = 15_000;

const summary = computed(() => {
  const now = status.value;
  return JSON.stringify(
    now && [now.history.live?.image, now.links, now.problems, now.warnings, now.partitions],
  );
});
let changedAt = 0;
summary.subscribe(() => (changedAt = Date.now()));

heardAt.subscribe((now) => {
  if (document.hidden) return;
  void queries.invalidateQueries(
    {
      predicate: ({ queryKey, state, meta }) => {
        const cost = Number(meta?.cost);
        const askedAt = Math.max(state.dataUpdatedAt, state.errorUpdatedAt);
        // The clock may have been set back.
        const age = askedAt > now ? Infinity : now - askedAt;
        if (state.error && !(state.error instanceof Refusal)) return age >= usualPause();
        if (queryKey[0] !== "live" || cost === Infinity || age < cost * usualPause()) return false;
        return cost === 0 || state.error !== null || askedAt < changedAt || age > LONGEST_PAUSE;
      },
    },
    { cancelRefetch: false },
  );
});

epoch.subscribe(() => void queries.resetQueries());
token.subscribe(() => queries.clear());
