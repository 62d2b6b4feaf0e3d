// The one control that moves every view into the past.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { api, reply } from "../api/client";
import { dateAndTime, duration, zone } from "../model/format";
import { hrefWith } from "../state/address";
import { caller, isLost, isTenant, status } from "../state/connection";
import { useApi } from "../state/queries";
import { DAY, HOUR, MINUTE, paramsFor, past, span, type Span } from "../state/when";

const LENGTHS = { "15 min": 15 * MINUTE, "1 h": HOUR, "6 h": 6 * HOUR, "1 day": DAY, "7 days": 7 * DAY };

/** The last time that an image covers, by the daemon's clock. */
function latest(): number {
  const now = status.peek();
  return Date.parse(now?.history.live?.image_end ?? now?.now ?? "") - 1;
}

function goTo(chosen: Span | undefined): void {
  location.hash = hrefWith(paramsFor(chosen));
}

const forInput = (time: number): string => dateAndTime(time).replace(" ", "T");

function TimeForm({ close }: { close: () => void }): JSX.Element {
  const shown = span.value;
  const [from, setFrom] = useState(shown && shown.from < shown.to ? forInput(shown.from) : "");
  const [to, setTo] = useState(forInput(shown?.to ?? latest()));
  const choose = (chosen: Span | undefined): void => {
    close();
    goTo(chosen);
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    choose({ from: Date.parse(from || to), to: Date.parse(to) });
  };
  return (
    <form onSubmit={submit}>
      <div class="buttons">
        <button type="button" onClick={() => choose(undefined)}>
          Live
        </button>
        <button type="button" onClick={() => choose({ from: latest(), to: latest() })}>
          Stop at this moment
        </button>
      </div>
      <div class="buttons">
        <span class="quiet">The last</span>
        {Object.entries(LENGTHS).map(([label, length]) => (
          <button type="button" onClick={() => choose({ from: latest() - length, to: latest() })}>
            {label}
          </button>
        ))}
      </div>
      <label>
        From <span class="quiet">(empty for a moment)</span>
        <input
          type="datetime-local"
          step="1"
          max={to}
          value={from}
          onInput={(event) => setFrom(event.currentTarget.value)}
        />
      </label>
      <label>
        {from ? "To" : "At"}
        <input
          type="datetime-local"
          step="1"
          required
          value={to}
          onInput={(event) => setTo(event.currentTarget.value)}
        />
      </label>
      <div class="buttons">
        <button class="primary">Show</button>
        <span class="quiet">Times are in {zone()}</span>
      </div>
    </form>
  );
}

export function TimeButton(): JSX.Element {
  const menu = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  const present = isLost.value ? "Not live" : "Live";
  const label = past.value ? "Past" : present;
  return (
    <>
      <button class="time" data-state={label} popovertarget="time-menu" aria-label={`Time: ${label}`}>
        {label}
      </button>
      <div
        id="time-menu"
        class="menu"
        popover="auto"
        ref={menu}
        onToggle={(event) => setOpen(event.newState === "open")}
      >
        {isOpen && <TimeForm close={() => menu.current?.hidePopover()} />}
      </div>
    </>
  );
}

function useEarliest(): number | undefined {
  const history = useApi(["history"], (signal) => reply(api.GET("/v1/history", { signal })), {
    enabled: !isTenant.value,
    isTimeless: true,
  });
  const starts = isTenant.value
    ? [caller.value?.token?.created]
    : history.data?.tiers.map(({ start }) => start);
  const times = starts?.flatMap((start) => (start ? [Date.parse(start)] : [])) ?? [];
  return times.length > 0 ? Math.min(...times) : undefined;
}

export function PastBar({ shown }: { shown: Span }): JSX.Element {
  const length = shown.to - shown.from;
  const first = (useEarliest() ?? shown.from) + (length || 1);
  const last = latest();
  const [dragged, setDragged] = useState<number>();
  const to = dragged ?? shown.to;
  const step = length || 30_000;
  const moveTo = (time: number): void => {
    const end = Math.min(Math.max(time, first), last);
    setDragged(undefined);
    goTo({ from: end - length, to: end });
  };
  return (
    <div class="banner past" role="region" aria-label="The past">
      <strong>
        {length > 0 && `${dateAndTime(to - length)} to `}
        {dateAndTime(to)}
      </strong>
      <button disabled={shown.to <= first} onClick={() => moveTo(shown.to - step)}>
        {duration(step)} earlier
      </button>
      <input
        type="range"
        aria-label="Move through the history"
        aria-valuetext={dateAndTime(to)}
        min={Math.min(first, last)}
        max={last}
        step="any"
        value={to}
        onInput={(event) => setDragged(event.currentTarget.valueAsNumber)}
        onChange={(event) => moveTo(Math.round(event.currentTarget.valueAsNumber))}
      />
      <button onClick={() => moveTo(shown.to + step)}>{duration(step)} later</button>
      <a class="button primary" href={hrefWith(paramsFor(undefined))}>
        Back to live
      </a>
    </div>
  );
}
