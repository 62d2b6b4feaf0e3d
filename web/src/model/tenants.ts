// The partitions at the time that is shown, and the hosts that hold their keys.
import { computed } from "@preact/signals";
import { status } from "../state/connection";
import { isLive } from "../state/when";
import { baseOf, type End, type Fabric, type Host } from "./fabric";

export interface Tenant {
  name: string;
  pkey: string;
  /** It is in the image, so it has counters. */
  isCounted: boolean;
  members: Map<Host, End[]>;
}

// As text, so that it changes only when they do.
const partitionsInForce = computed(() =>
  JSON.stringify(status.value?.partitions.map(({ name, pkey }) => ({ name, pkey })) ?? []),
);

/** By the base of their keys. */
export function tenantsOf(fabric: Fabric): Map<number, Tenant> {
  const counted = new Set(fabric.virtual_fabrics.map(({ name }) => name));
  const named = isLive.value
    ? (JSON.parse(partitionsInForce.value) as Fabric["virtual_fabrics"])
    : fabric.virtual_fabrics;
  const tenants = new Map<number, Tenant>(
    named.map(({ name, pkey }) => [
      baseOf(pkey),
      { name, pkey, isCounted: counted.has(name), members: new Map() },
    ]),
  );
  for (const host of fabric.hosts) {
    for (const end of host.ends) {
      for (const key of new Set(end.pkeys?.map(baseOf))) {
        const members = tenants.get(key)?.members;
        members?.set(host, [...(members.get(host) ?? []), end]);
      }
    }
  }
  return tenants;
}
