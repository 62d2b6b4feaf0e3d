// The changes that the page can make. Each can be tried first, and says what it would do.
import { computed } from "@preact/signals";
import { api, reply, type Schema } from "../api/client";
import { caller, isLost, status } from "../state/connection";
import { isLive } from "../state/when";
import { capitalised, counted, inWords } from "./format";

export interface Outcome {
  /** Empty if nothing changes. */
  changes: string[];
  notes: string[];
}

export interface Action {
  title: string;
  verb: string;
  run: (dryRun: boolean) => Promise<Outcome>;
}

const canChange = computed(() => isLive.value && !isLost.value && status.value?.state === "master");
export const canChangeFabric = computed(() => canChange.value && caller.value?.role === "admin");
export const canChangeTenants = computed(
  () => canChange.value && ["admin", "confined_admin"].includes(caller.value?.role ?? ""),
);

function notesOf(report: { notes: string[]; unreplicated: string[] }): string[] {
  return [
    ...report.notes,
    ...report.unreplicated.map((manager) => `${manager} does not have the change yet.`),
  ];
}

export function linkAction(order: "drain" | "enable", port: string, name: string): Action {
  const verb = capitalised(order);
  return {
    title: `${verb} ${name}`,
    verb,
    async run(dry_run) {
      const report = await reply(api.POST(`/v1/links/${order}`, { body: { port, dry_run } }));
      const changes = report.changed ? [capitalised(report.summary)] : [];
      const routes = report.routes_changed;
      if (report.changed && routes) {
        changes.push(
          `Changed routes: ${counted(routes.host_routes, "route")} to hosts, on ${counted(routes.switches, "switch", "switches")}`,
        );
      }
      return { changes, notes: notesOf(report) };
    },
  };
}

/** Without names, every change of the fabric. */
export function acceptAction(names: string[] = []): Action {
  return {
    title: "Accept the fabric as it is now",
    verb: "Accept",
    async run(dry_run) {
      const { faults } = await reply(api.POST("/v1/topology/accept", { body: { names, dry_run } }));
      const changes = faults.map(
        ({ code, name, peer, detail }) =>
          `${inWords(code)}: ${name}${peer ? ` – ${peer}` : ""}${detail ? ` (${detail})` : ""}`,
      );
      return { changes, notes: changes.length > 0 ? ["What is accepted is no longer reported."] : [] };
    },
  };
}

function outcomeOf(report: Schema<"ChangeReport">): Outcome {
  const ports = report.groups.map((group) => {
    const names = [...group.hosts, ...group.nameless].join(", ");
    return `${capitalised(group.change)} ${group.partition} (${group.membership}): ${counted(group.port_count, "port")} of ${names}`;
  });
  return {
    changes: [...report.changes.map(capitalised), ...ports],
    notes: [
      ...report.left_out.map(({ name, reason, remedy }) => `${name} is left out: ${reason}. ${remedy}`),
      ...report.pending.map((member) => `${member} is down, and gets the change when it appears.`),
      ...notesOf(report),
    ],
  };
}

export interface Move {
  members: string[];
  from: string;
  to: string;
  membership: "full" | "limited";
}

export function moveAction({ to: name, ...move }: Move): Action {
  return {
    title: `Move from ${move.from} to ${name}`,
    verb: "Move",
    async run(dry_run) {
      const request = { params: { path: { name } }, body: { ...move, dry_run } };
      return outcomeOf(await reply(api.POST("/v1/partitions/{name}/move", request)));
    },
  };
}
