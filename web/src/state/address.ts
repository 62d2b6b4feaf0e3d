// What is shown is all in the address, after the "#", which a browser never sends.
import { signal } from "@preact/signals";
import { signIn } from "./session";

interface Address {
  view: string;
  subject: string;
  params: URLSearchParams;
}
export type Params = Record<string, string | undefined>;

const TIME_PARAMS = ["at", "from", "to"];

function spell({ view, subject, params }: Address): string {
  const legible = (text: string): string => text.replaceAll("%3A", ":").replaceAll("%2C", ",");
  const query = legible(params.toString());
  return `#/${view}${subject && `/${legible(encodeURIComponent(subject))}`}${query && `?${query}`}`;
}

function read(): Address {
  const [, view = "", subject = "", query = ""] =
    /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  // This decodes as decodeURIComponent does, but never throws.
  const decoded = new URLSearchParams(`s=${subject.replace(/[+&]/g, encodeURIComponent)}`).get("s") ?? "";
  const found = { view, subject: decoded, params: new URLSearchParams(query) };
  const secret = found.params.get("token");
  if (secret !== null) {
    found.params.delete("token");
    history.replaceState(null, "", spell(found));
    signIn(secret);
  }
  return found;
}

export const address = signal(read());
addEventListener("hashchange", () => (address.value = read()));

export function param(name: string): string | undefined {
  return address.value.params.get(name) ?? undefined;
}

function withChanges(params: URLSearchParams, changes: Params): URLSearchParams {
  const changed = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    if (value) changed.set(name, value);
    else changed.delete(name);
  }
  return changed;
}

/** Another view, at the same time. */
export function href(view: string, subject = "", params: Params = {}): string {
  const time = new URLSearchParams([...address.value.params].filter(([name]) => TIME_PARAMS.includes(name)));
  return spell({ view, subject, params: withChanges(time, params) });
}

/** This view, with some parameters changed. */
export function hrefWith(changes: Params): string {
  return spell({ ...address.value, params: withChanges(address.value.params, changes) });
}

/** For typing and selecting, which should not fill the browser's history. */
export function replaceParams(changes: Params): void {
  history.replaceState(null, "", hrefWith(changes));
  address.value = read();
}
