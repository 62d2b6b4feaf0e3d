import type { ComponentChildren, JSX } from "preact";
import { Refusal } from "../api/client";
import { capitalised } from "../model/format";
import { isLost } from "../state/connection";
import type { Query } from "../state/queries";
import { Mark } from "./basics";

const TITLES: Partial<Record<string, string>> = {
  permission_denied: "Not allowed",
  not_found: "Not found",
  expired: "No longer kept",
  timeout: "Not confirmed yet",
  unavailable: "Not available",
};

export function Refused({ title, why }: { title: string; why: string }): JSX.Element {
  return (
    <div class="state refused" role="alert">
      <strong>
        <Mark level="warning" /> {title}
      </strong>
      <p>{why}</p>
    </div>
  );
}

export function Failure({ error }: { error: unknown }): JSX.Element {
  if (!(error instanceof Refusal)) return <Refused title="No answer" why="The manager did not answer." />;
  return <Refused title={TITLES[error.code] ?? "Refused"} why={capitalised(error.message)} />;
}

/** What a query has fetched, or why there is nothing. Old data stays only under the banner that says so. */
export function Loaded<Data>(props: {
  query: Query<Data>;
  children: (data: Data) => ComponentChildren;
}): JSX.Element {
  const { data, error } = props.query;
  if (data !== undefined && (!error || isLost.value)) return <>{props.children(data)}</>;
  if (error) return <Failure error={error} />;
  return (
    <p class="state loading" role="status">
      Loading…
    </p>
  );
}
