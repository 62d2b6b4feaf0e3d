// Asks for the status every few seconds. That shows whether the daemon is there, and when to ask for more.
import { batch, computed, effect, signal } from "@preact/signals";
import { api, Refusal, reply, type Schema } from "../api/client";
import { signOut, token } from "./session";
import { isLive } from "./when";

const LONGEST_WAIT = 6000;
const HIDDEN_PAUSE = 30_000;

export const status = signal<Schema<"Status">>();
export const caller = signal<Schema<"CallerInfo">>();
/** By the browser's clock. */
export const heardAt = signal(0);
/** It counts up when all that was fetched may be another manager's. */
export const epoch = signal(0);

const hasFailed = signal(false);
const clock = signal(Date.now());

export const isTenant = computed(() => caller.value?.role === "tenant");
export const watchesFabric = computed(() => ["master", "observing"].includes(status.value?.state ?? ""));
/** A standby's last image is from when it was the master. */
export const hasCounters = computed(
  () => !isLive.value || (watchesFabric.value && Boolean(status.value?.history.live)),
);
export const linkCount = computed(() => status.value?.links ?? 0);

// A tenant's status is worked out from its own links, so it costs the daemon more.
const pause = computed(() => Math.max(2000, isTenant.value ? 2 * linkCount.value : 0));

/** No request fails while a laptop sleeps. */
const isOverdue = computed(
  () => heardAt.value > 0 && clock.value - heardAt.value > pause.value + LONGEST_WAIT,
);
export const isLost = computed(() => hasFailed.value || isOverdue.value);

// A browser slows the timers of a hidden tab, whose title must not then say that the daemon is gone.
setInterval(() => {
  if (!document.hidden) clock.value = Date.now();
}, 1000);

async function ask(ended: AbortSignal): Promise<void> {
  const signal = AbortSignal.timeout(LONGEST_WAIT);
  const latest = await reply(api.GET("/v1/status", { signal }));
  const before = status.peek();
  const isFresh = before?.started !== latest.started || before.state !== latest.state;
  const who = isFresh ? await reply(api.GET("/v1/caller", { signal })) : caller.peek();
  if (ended.aborted) return;
  // Each version of the daemon has its own page.
  if (before && before.version !== latest.version) location.reload();
  batch(() => {
    caller.value = who;
    status.value = latest;
    heardAt.value = clock.value = Date.now();
    hasFailed.value = false;
    if (isFresh) epoch.value++;
  });
}

let askAtOnce = (): void => undefined;
export const askForStatus = (): void => askAtOnce();
document.addEventListener("visibilitychange", askForStatus);

async function keepAsking(ended: AbortSignal): Promise<void> {
  while (!ended.aborted) {
    try {
      await ask(ended);
    } catch (error) {
      if (error instanceof Refusal && error.code === "permission_denied") signOut(error.message);
      else hasFailed.value = true;
    }
    await new Promise<void>((resolve) => {
      askAtOnce = resolve;
      setTimeout(resolve, document.hidden ? Math.max(pause.peek(), HIDDEN_PAUSE) : pause.peek());
    });
  }
}

effect(() => {
  batch(() => {
    status.value = caller.value = undefined;
    heardAt.value = 0;
    hasFailed.value = false;
  });
  const session = new AbortController();
  if (token.value !== null) queueMicrotask(() => void keepAsking(session.signal));
  return () => session.abort();
});
