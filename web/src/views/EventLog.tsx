import type { JSX } from "preact";
import { count } from "../model/format";
import { Heading, Search, searched } from "../parts/basics";
import { EventList, useEvents } from "../parts/Events";

const MOST = 1000;

export function EventLog(): JSX.Element {
  const events = useEvents(MOST);
  return (
    <>
      <Heading title="Events">
        <Search label="Find an event" />
        {events.data?.events.length === MOST && (
          <span class="quiet">These are the latest {count(MOST)}. Choose a time to see earlier ones.</span>
        )}
      </Heading>
      <div class="panel">
        <EventList query={events} search={searched()} />
      </div>
    </>
  );
}
