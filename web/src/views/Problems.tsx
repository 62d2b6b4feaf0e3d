// The problems by cause, with what to do.
import type { JSX } from "preact";
import type { Schema } from "../api/client";
import { acceptAction, canChangeFabric } from "../model/actions";
import { ADVICE, CABLING_FAULTS } from "../model/advice";
import { errorLevel, type Level } from "../model/conditions";
import { errorsOf, isTrunk, portId, portName, useFabric, type Fabric } from "../model/fabric";
import { capitalised, count, inWords } from "../model/format";
import { ActionButton } from "../parts/ActionDialog";
import { Comparison, Empty, Mark, Panel } from "../parts/basics";
import { Loaded } from "../parts/Loaded";
import { Named } from "../parts/names";
import { href } from "../state/address";
import { isTenant, status, watchesFabric } from "../state/connection";

interface Cause {
  code: string;
  level: Level;
  message?: string;
  advice?: string;
  devices: { name: string; to: string }[];
}

const MOST_DEVICES = 8;

function CauseList({ causes }: { causes: Cause[] }): JSX.Element {
  return (
    <ul class="causes">
      {causes.map(({ code, level, message, advice, devices }) => (
        <li class={level}>
          <h3>
            <Mark level={level} /> {inWords(code)}
          </h3>
          {message && <p>{capitalised(message)}</p>}
          {advice && <p class="advice">{advice}</p>}
          <p class="list">
            {devices.slice(0, MOST_DEVICES).map((device) => (
              <Named {...device} />
            ))}
            {devices.length > MOST_DEVICES && (
              <span class="quiet">and {count(devices.length - MOST_DEVICES)} more</span>
            )}
          </p>
        </li>
      ))}
    </ul>
  );
}

/** Its message may end in a list of them, and they are shown as links. */
function withoutDevices({ message, devices }: Schema<"Problem">): string {
  const list = devices?.[0] ? message.indexOf(`: ${devices[0].name}`) : -1;
  return list > 0 ? `${message.slice(0, list)}.` : message;
}

export function Problems(): JSX.Element {
  const { problems = [], warnings = [] } = status.value ?? {};
  const causes = [...problems, ...warnings].map((problem): Cause => ({
    code: problem.code,
    level: problems.includes(problem) ? "bad" : "warning",
    message: isTenant.value && problem.devices ? undefined : withoutDevices(problem),
    advice: isTenant.value ? "Tell the fabric's administrators." : ADVICE[problem.code],
    devices: (problem.devices ?? []).map(({ name, peer }) => ({
      name: peer ? `${name} – ${peer}` : name,
      to: href(problem.code === "switch_missing" ? "switches" : "links", "", {
        q: `${name} ${peer ?? ""}`.trim(),
      }),
    })),
  }));
  const canAccept = canChangeFabric.value && causes.some(({ code }) => CABLING_FAULTS.includes(code));
  return (
    <Panel
      title="Problems"
      class="problems"
      aside={canAccept && <ActionButton action={acceptAction()}>Accept the changes</ActionButton>}
    >
      {causes.length > 0 ? (
        <CauseList causes={causes} />
      ) : (
        <Empty>
          {watchesFabric.value ? "Nothing needs attention." : "This manager does not watch the fabric now."}
        </Empty>
      )}
    </Panel>
  );
}

function causesIn(fabric: Fabric): Cause[] {
  const causes = new Map<string, Cause>();
  const add = (code: string, name: string, to: string): void => {
    const cause = causes.get(code) ?? { code, level: "bad", devices: [] };
    causes.set(code, cause);
    cause.devices.push({ name, to });
  };
  for (const node of fabric.switches) if (node.fault) add(node.fault, node.name, href("switch", node.guid));
  for (const link of fabric.links) {
    const hasErrors = errorLevel(fabric, errorsOf(link)) === "bad";
    const code =
      link.fault ??
      (link.interrupted && isTrunk(link) ? "trunk_interrupted" : hasErrors && "too_many_errors");
    if (code) add(code, `${portName(link.from)} – ${portName(link.to)}`, href("link", portId(link.from)));
  }
  return [...causes.values()];
}

/** Problems are not recorded, so these are worked out from the image. */
export function PastProblems(): JSX.Element {
  const query = useFabric();
  return (
    <Panel title="Problems" class="problems" aside={query.data && <Comparison of={query.data} />}>
      <Loaded query={query}>
        {(fabric) => {
          const causes = causesIn(fabric);
          if (causes.length > 0) return <CauseList causes={causes} />;
          return <Empty>The counters {fabric.compared && "and the cabling "}of that time show none.</Empty>;
        }}
      </Loaded>
    </Panel>
  );
}
