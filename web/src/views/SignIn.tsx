import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { capitalised } from "../model/format";
import { Refused } from "../parts/Loaded";
import { retryKeptToken, signIn, whySignedOut } from "../state/session";

const RETRY_PAUSE = 30_000;

export function SignIn(): JSX.Element {
  const secret = useRef<HTMLInputElement>(null);
  const stay = useRef<HTMLInputElement>(null);
  const submit = (event: Event): void => {
    event.preventDefault();
    signIn(secret.current?.value ?? "", stay.current?.checked ? localStorage : sessionStorage);
  };
  useEffect(() => {
    const timer = setInterval(() => secret.current?.value || retryKeptToken(), RETRY_PAUSE);
    return () => clearInterval(timer);
  }, []);
  // The fields have no names, so that the browser could never put the token into an address.
  return (
    <main class="sign-in">
      <form class="panel" onSubmit={submit}>
        <h1 class="brand">
          <img src="icon.svg" alt="" /> Weft
        </h1>
        {whySignedOut.value && <Refused title="Not signed in" why={capitalised(whySignedOut.value)} />}
        <label>
          Token
          <input ref={secret} type="password" autocomplete="off" autofocus required />
        </label>
        <label class="check">
          <input ref={stay} type="checkbox" /> Stay signed in on this browser
        </label>
        <button class="primary">Sign in</button>
        <p class="quiet">
          To make one, on the manager: <code>weftctl token create NAME --role read</code>
        </p>
      </form>
    </main>
  );
}
