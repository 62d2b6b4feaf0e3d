// Says so whenever what is below is not the fabric as it is now.
import type { JSX } from "preact";
import type { Schema } from "../api/client";
import { duration } from "../model/format";
import { heardAt, isLost, status } from "../state/connection";
import { isLive } from "../state/when";
import { Mark, Time, type Parent } from "./basics";

function Banner({ level, children }: Parent & { level: "bad" | "warning" }): JSX.Element {
  return (
    <div class={`banner ${level}`} role="alert">
      <Mark level={level} />
      <span>{children}</span>
    </div>
  );
}

export const managerName = (manager: Pick<Schema<"Manager">, "guid" | "port">): string =>
  manager.port?.name ?? manager.guid;

function managersThatAre(last: Schema<"Status">, state: string): string {
  return last.other_managers
    .filter((other) => other.state === state)
    .map(managerName)
    .join(", ");
}

function Lost({ last }: { last: Schema<"Status"> | undefined }): JSX.Element {
  const master = last && managersThatAre(last, "master");
  const standby = last && managersThatAre(last, "standby");
  return (
    <Banner level="bad">
      <strong>Disconnected.</strong> {location.host} does not answer, and is being tried again.{" "}
      {last && (
        <>
          What you see is from <Time at={heardAt.value} />.{" "}
        </>
      )}
      {master && `The master was on ${master}.`}
      {!master && standby && `The standby on ${standby} may have taken over.`}
    </Banner>
  );
}

export function Banners(): JSX.Element | null {
  const now = status.value;
  if (isLost.value) return <Lost last={now} />;
  if (!now) return null;
  if (now.state === "standby") {
    const master = managersThatAre(now, "master");
    return (
      <Banner level="warning">
        <strong>This manager is a standby.</strong> The master is {master ? `on ${master}` : "another"}. Open
        its page for the counters, the cables and changes.
      </Banner>
    );
  }
  if (now.state === "discovering") {
    return (
      <Banner level="warning">
        <strong>Discovering the fabric.</strong> What you see is not complete.
      </Banner>
    );
  }
  const image = now.history.live;
  const age = image ? Date.parse(now.now) - Date.parse(image.image_end) : 0;
  if (!image || !isLive.value || age < Math.max(3000 * image.image_seconds, 30_000)) return null;
  return (
    <Banner level="warning">
      <strong>The counters are {duration(age)} old.</strong> Loads and errors are those of{" "}
      <Time at={image.image_end} />.
    </Banner>
  );
}
