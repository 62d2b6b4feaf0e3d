// Chooses the routes that the map lights: those between two hosts, or those of a job.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { api, reply } from "../api/client";
import { isTrunk, matcher, type Fabric, type Host } from "../model/fabric";
import { capitalised, counted } from "../model/format";
import { Mark, Panel } from "../parts/basics";
import { Loaded } from "../parts/Loaded";
import { Named, PortName } from "../parts/names";
import { href, hrefWith, param } from "../state/address";
import { useApi, type Query } from "../state/queries";
import { iso, span } from "../state/when";

/** The two hosts of the address. Each is given by the GUID of one of its cards. */
export function routeEnds(fabric: Fabric): Host[] {
  return (param("route") ?? "").split(",").flatMap((guid) => fabric.nodes.get(guid)?.host ?? []);
}

function HostField(props: {
  label: string;
  fabric: Fabric;
  name: string;
  onInput: (name: string) => void;
}): JSX.Element {
  const matches = matcher(props.name);
  const id = `hosts-${props.label}`;
  return (
    <>
      <input
        aria-label={props.label}
        placeholder={props.label}
        list={id}
        value={props.name}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
      <datalist id={id}>
        {props.fabric.hosts
          .filter(({ name }) => matches(name))
          .slice(0, 12)
          .map(({ name }) => (
            <option value={name} />
          ))}
      </datalist>
    </>
  );
}

/** Of the first cards of the two. */
function Explanation({ hosts }: { hosts: Host[] }): JSX.Element {
  const [from = "", to = ""] = hosts.map(
    ({ ends, guid }) => ends.find(({ link }) => !link.absent)?.guid ?? guid,
  );
  const query = { from, to, image: span.value && iso(span.value.to) };
  const found = useApi(["explain", from, to], (signal) =>
    reply(api.GET("/v1/explain", { signal, params: { query } })),
  );
  return (
    <Loaded query={found}>
      {({ can_talk, reasons, route }) => (
        <>
          <p class="sentence">
            <Mark level={can_talk ? "good" : "warning"} />{" "}
            {can_talk ? "They can talk" : capitalised(reasons.map(({ message }) => message).join("; "))}.
          </p>
          <ol class="rows" aria-label="Hops">
            {route.map((link) => (
              <li>
                <span>
                  <PortName port={link.from} /> → <PortName port={link.to} />
                </span>
              </li>
            ))}
          </ol>
        </>
      )}
    </Loaded>
  );
}

function Trunks({ routed }: { routed: Fabric }): JSX.Element {
  if (!routed.routes_known) return <p class="sentence">The routes of that time are not all known.</p>;
  const trunks = routed.links.filter((link) => link.chosen && isTrunk(link)).length;
  return <p class="sentence">The routes cross {counted(trunks, "cable")} between switches.</p>;
}

export function RoutePanel({
  fabric,
  routed,
}: {
  fabric: Fabric;
  routed: Query<Fabric> | undefined;
}): JSX.Element {
  const hosts = routeEnds(fabric);
  const job = param("job");
  const [from, setFrom] = useState("");
  const [to, setTo] = useState("");
  const [complaint, setComplaint] = useState("");
  useEffect(() => {
    setFrom(hosts[0]?.name ?? "");
    setTo(hosts[1]?.name ?? "");
  }, [param("route")]);

  function light(event: Event): void {
    event.preventDefault();
    const guids = [from, to].flatMap((text) => {
      const wanted = text.trim().toLowerCase();
      const found = fabric.hosts.filter(
        ({ name, ends }) =>
          name.toLowerCase() === wanted || ends.some((end) => [end.guid, end.node.guid].includes(wanted)),
      );
      if (found.length === 1) return found.map(({ guid }) => guid);
      setComplaint(
        found.length === 0
          ? `No host is called “${text}”.`
          : `Several hosts are called “${text}”. Give a GUID.`,
      );
      return [];
    });
    if (guids.length < 2) return;
    setComplaint("");
    location.hash = hrefWith({ route: guids.join(), job: undefined });
  }

  return (
    <Panel
      title="Routes"
      aside={routed && <a href={hrefWith({ route: undefined, job: undefined })}>Clear</a>}
    >
      {job === undefined ? (
        <form class="route" onSubmit={light}>
          <HostField label="From" fabric={fabric} name={from} onInput={setFrom} />
          <HostField label="To" fabric={fabric} name={to} onInput={setTo} />
          <button>Light</button>
        </form>
      ) : (
        <p class="sentence">
          Those of job <Named name={job} to={href("job", job)} />.
        </p>
      )}
      {complaint && (
        <p class="sentence" role="alert">
          {complaint}
        </p>
      )}
      {routed && <Loaded query={routed}>{(found) => <Trunks routed={found} />}</Loaded>}
      {hosts.length === 2 && <Explanation hosts={hosts} />}
    </Panel>
  );
}
