// The documented API. schema.d.ts is generated from the OpenAPI file.
import createClient from "openapi-fetch";
import { signOut, token } from "../state/session";
import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

/** The daemon has answered, with an error. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const api = createClient<paths>({ cache: "no-store", credentials: "omit" });

const authorization = (): string => `Bearer ${token.peek() ?? ""}`;

api.use({
  onRequest({ request }) {
    request.headers.set("Authorization", authorization());
  },
  async onResponse({ request, response }) {
    if (response.ok) return;
    const { error } = (await response.json()) as Schema<"ErrorReply">;
    if (response.status === 401 && request.headers.get("Authorization") === authorization())
      signOut(error.message);
    throw new Refusal(error.code, error.message);
  },
});

export async function reply<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  const { data } = await call;
  if (data === undefined) throw new Error("the reply is empty");
  return data;
}
