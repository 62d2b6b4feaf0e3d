import type { JSX } from "preact";
import { api, reply, type Schema } from "../api/client";
import type { Level } from "../model/conditions";
import { isSwitch, matcher, type End, type Node } from "../model/fabric";
import { isTenant } from "../state/connection";
import { useApi, type Query } from "../state/queries";
import { iso, span } from "../state/when";
import { Empty, Mark, Panel, Time } from "./basics";
import { Loaded } from "./Loaded";

type EventPage = Schema<"EventPage">;

const LEVEL_OF: Partial<Record<string, Level>> = { error: "bad", warning: "warning" };
// The daemon looks for each among all the stored events.
const MOST_PORTS = 16;

/** The latest events up to the time that is shown, oldest first. */
export function useEvents(limit: number, ports?: string): Query<EventPage> {
  const chosen = span.value;
  const range = chosen && {
    from: chosen.from < chosen.to ? iso(chosen.from) : undefined,
    to: iso(chosen.to),
  };
  return useApi<EventPage>(
    ["events", limit, ports],
    async (signal, known) => {
      const ask = (after?: number): Promise<EventPage> =>
        reply(api.GET("/v1/events", { signal, params: { query: { limit, ports, after, ...range } } }));
      if (!known) return ask();
      const fresh = await ask(known.next);
      return fresh.more ? ask() : { ...fresh, events: [...known.events, ...fresh.events].slice(-limit) };
    },
    { cost: 0 },
  );
}

export function EventList({ query, search = "" }: { query: Query<EventPage>; search?: string }): JSX.Element {
  const matches = matcher(search);
  return (
    <Loaded query={query}>
      {({ events }) => {
        const shown = events
          .filter(({ severity, kind, message }) => matches(severity, kind, message))
          .reverse();
        if (shown.length === 0) return <Empty>No events.</Empty>;
        return (
          <ol class="events">
            {shown.map(({ sequence, time, severity, kind, message }) => {
              const level = LEVEL_OF[severity];
              return (
                <li key={sequence} title={`${severity}: ${kind}`}>
                  <Time at={time} />
                  <span>{level && <Mark level={level} />}</span>
                  <bdi>{message}</bdi>
                </li>
              );
            })}
          </ol>
        );
      }}
    </Loaded>
  );
}

function EventsOfPorts({ ports }: { ports: string }): JSX.Element {
  return (
    <Panel title="Events">
      <EventList query={useEvents(30, ports)} />
    </Panel>
  );
}

export function EventsOf({ about }: { about: Node | End[] }): JSX.Element | null {
  if (isTenant.value) return null;
  const idOf = (end: End): string =>
    `${(isSwitch(end.node) ? end.node.port_guid : end.guid) ?? end.node.guid}:${end.number}`;
  const ports = Array.isArray(about)
    ? about.slice(0, MOST_PORTS).map(idOf).join()
    : (about.port_guid ?? about.guid);
  return <EventsOfPorts ports={ports} />;
}
