// The token. It lasts as long as the tab, unless the user asks to stay signed in.
import { batch, signal } from "@preact/signals";

const KEY = "weft.token";

export const token = signal(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));
export const whySignedOut = signal<string>();

export function signIn(secret: string, storage: Storage = sessionStorage): void {
  const trimmed = secret.trim();
  if (!/^[\x21-\x7e]{1,512}$/.test(trimmed)) {
    whySignedOut.value = "that is not a token";
    return;
  }
  storage.setItem(KEY, trimmed);
  batch(() => {
    whySignedOut.value = undefined;
    token.value = trimmed;
  });
}

/** A wall's token outlasts a refusal, since its address may have led to a manager that is not enrolled. */
export function retryKeptToken(): void {
  token.value = localStorage.getItem(KEY);
}

/** With a reason, the daemon has refused the token. */
export function signOut(why?: string): void {
  for (const storage of why === undefined ? [sessionStorage, localStorage] : [sessionStorage]) {
    if (storage.getItem(KEY) === token.peek()) storage.removeItem(KEY);
  }
  batch(() => {
    whySignedOut.value = why;
    token.value = null;
  });
}

// A link from a ticket opens in a new tab, which asks the others for their token.
type TabMessage = { kind: "ask" } | { kind: "offer" | "signed-out"; secret: string };
const tabs = new BroadcastChannel(KEY);
const tell = (message: TabMessage): void => tabs.postMessage(message);
let isAsking = token.peek() === null;

tabs.onmessage = ({ data }: MessageEvent<TabMessage>) => {
  const secret = token.peek();
  if (data.kind === "ask" && secret !== null) tell({ kind: "offer", secret });
  if (data.kind === "offer" && secret === null && isAsking) signIn(data.secret);
  if (data.kind === "signed-out" && data.secret === secret) signOut();
  if (data.kind !== "ask") isAsking = false;
};
if (isAsking) tell({ kind: "ask" });

export function signOutEverywhere(): void {
  isAsking = false;
  tell({ kind: "signed-out", secret: token.peek() ?? "" });
  signOut();
}
