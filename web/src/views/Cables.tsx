// The cables as Weft has judged them, with what their modules say.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { api, reply, type Schema } from "../api/client";
import type { Condition } from "../model/conditions";
import { highest } from "../model/fabric";
import { count, errorRate, inWords, measured, UNKNOWN } from "../model/format";
import { Empty, Heading, Pills, searched } from "../parts/basics";
import { Loaded } from "../parts/Loaded";
import { PortName } from "../parts/names";
import { PAGE_SIZE, pageOffset, Pager, Table } from "../parts/Table";
import { href, replaceParams } from "../state/address";
import { watchesFabric } from "../state/connection";
import { useApi, type Query } from "../state/queries";
import { isLive } from "../state/when";

type Cable = Schema<"Cable">;

/** They are known only as they are now, and only to a manager that watches them. */
export const knowsCables = (): boolean => isLive.value && watchesFabric.value;

export function useCables(
  query: { cable?: string; limit?: number; offset?: number },
  enabled: boolean,
): Query<Schema<"CableList">> {
  return useApi(["cables", query], (signal) => reply(api.GET("/v1/cables", { signal, params: { query } })), {
    enabled,
  });
}

export function conditionsOfCable({ health, state }: Cable): Condition[] {
  const found: Condition[] = [];
  if (health !== "good") found.push({ word: health, level: health === "bad" ? "bad" : "warning" });
  if (state !== "in_use")
    found.push({ word: inWords(state).toLowerCase(), level: state === "drained" ? "held" : "off" });
  return found;
}

const modulesOf = ({ from, to }: Cable): Schema<"Module">[] =>
  [from.module, to?.module].filter((each) => each != null);

function weakestLight(cable: Cable): number | undefined {
  const powers = modulesOf(cable).flatMap(({ received_dbm }) => received_dbm ?? []);
  return powers.length > 0 ? Math.min(...powers) : undefined;
}

function CableTable({ cables }: { cables: Cable[] }): JSX.Element {
  const hottest = (cable: Cable): number | undefined =>
    highest(modulesOf(cable).map(({ celsius }) => celsius ?? undefined));
  return (
    <Table
      rows={cables}
      keyOf={({ from, state }) => `${from.node_guid}:${from.number} ${state}`}
      empty="No cable is known."
      columns={[
        { title: "From", kind: "name", cell: ({ from }) => <PortName port={from} /> },
        { title: "To", kind: "name", cell: ({ to }) => <PortName port={to} /> },
        { title: "State", cell: (cable) => <Pills conditions={conditionsOfCable(cable)} /> },
        {
          title: "Errors a bit",
          kind: "number",
          cell: (cable) => errorRate(Math.max(cable.short_error_rate, cable.long_error_rate)),
        },
        { title: "Flaps", kind: "number", cell: ({ flaps }) => flaps },
        { title: "Hottest", kind: "number", cell: (cable) => measured(hottest(cable), "°C") },
        { title: "Least light", kind: "number", cell: (cable) => measured(weakestLight(cable), "dBm") },
        {
          title: "Serial",
          kind: "id",
          cell: (cable) => modulesOf(cable)[0]?.serial ?? cable.serials[0] ?? UNKNOWN,
        },
        { title: "Evidence", kind: "prose", cell: ({ reason }) => reason },
      ]}
    />
  );
}

export function Cables(): JSX.Element {
  const offset = pageOffset();
  const query = useCables({ cable: searched().trim() || undefined, limit: PAGE_SIZE, offset }, knowsCables());
  const [typed, setTyped] = useState("");
  useEffect(() => setTyped(searched()), [searched()]);
  return (
    <>
      <Heading title="Cables">
        <input
          type="search"
          aria-label="A port, node or serial number"
          placeholder="Port, node or serial, then Enter"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onChange={(event) => replaceParams({ q: event.currentTarget.value, page: undefined })}
        />
        {query.data && (
          <span class="quiet">
            {count(query.data.bad)} bad and {count(query.data.suspect)} suspect, of {count(query.data.total)}
          </span>
        )}
      </Heading>
      <div class="panel">
        {knowsCables() ? (
          <Loaded query={query}>
            {({ cables, total }) => (
              <>
                <CableTable cables={cables} />
                <Pager offset={offset} total={total} />
              </>
            )}
          </Loaded>
        ) : (
          <Empty>
            Modules and verdicts are known only as they are now, and only to the master.{" "}
            <a href={href("links", "", { by: "errors" })}>The links with the most errors</a> are known for any
            time.
          </Empty>
        )}
      </div>
    </>
  );
}
