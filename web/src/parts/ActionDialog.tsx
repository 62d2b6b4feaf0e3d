// Shows an action's dry run, and asks before it is carried out.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Refusal } from "../api/client";
import type { Action, Outcome } from "../model/actions";
import { count } from "../model/format";
import { refreshAll } from "../state/queries";
import { token } from "../state/session";
import { Empty, Mark, type Parent } from "./basics";
import { Failure, Refused } from "./Loaded";

const asked = signal<Action>();
token.subscribe(() => (asked.value = undefined));

export function ActionButton({ action, children }: Parent & { action: Action | undefined }): JSX.Element {
  return (
    <button disabled={!action} onClick={() => (asked.value = action)}>
      {children}…
    </button>
  );
}

type Step =
  | { name: "trying" | "running" }
  | { name: "asking" | "asking again" | "done"; outcome: Outcome }
  | { name: "failed"; error: unknown; wasSent: boolean };

const INTRODUCTIONS = {
  asking: "This is a dry run. Nothing has changed yet.",
  "asking again": "The fabric has changed meanwhile, so nothing was done. This is a new dry run.",
  done: "Done.",
};

function Report({ step }: { step: Step }): JSX.Element {
  const MOST_LINES = 200;
  if (step.name === "failed") {
    if (step.error instanceof Refusal || !step.wasSent) return <Failure error={step.error} />;
    return <Refused title="No answer" why="The change may have been made. Check before you try again." />;
  }
  if (!("outcome" in step))
    return <Empty>{step.name === "trying" ? "Trying it…" : "Waiting for the fabric…"}</Empty>;
  const { changes, notes } = step.outcome;
  return (
    <>
      <p role="status">
        {step.name === "done" && <Mark level="good" />}{" "}
        {changes.length > 0 ? INTRODUCTIONS[step.name] : "There is nothing to change."}
      </p>
      <ul class="changes">
        {changes.slice(0, MOST_LINES).map((line) => (
          <li>{line}</li>
        ))}
        {changes.length > MOST_LINES && <li>and {count(changes.length - MOST_LINES)} more</li>}
      </ul>
      {notes.map((note) => (
        <p class="quiet">{note}</p>
      ))}
    </>
  );
}

function Dialog({ action }: { action: Action }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [step, setStep] = useState<Step>({ name: "trying" });

  useEffect(() => {
    dialog.current?.showModal();
    action.run(true).then(
      (outcome) => setStep({ name: "asking", outcome }),
      (error: unknown) => setStep({ name: "failed", error, wasSent: false }),
    );
  }, []);

  // What the user has agreed to may have stood on the screen for an hour, so it is tried once more.
  async function carryOut(agreed: Outcome): Promise<void> {
    let wasSent = false;
    setStep({ name: "trying" });
    try {
      const outcome = await action.run(true);
      if (!dialog.current?.open) return;
      if (outcome.changes.join("\n") !== agreed.changes.join("\n")) {
        setStep({ name: "asking again", outcome });
        return;
      }
      wasSent = true;
      setStep({ name: "running" });
      setStep({ name: "done", outcome: await action.run(false) });
    } catch (error) {
      setStep({ name: "failed", error, wasSent });
    }
    refreshAll();
  }

  const offer = "outcome" in step && step.name !== "done" && step.outcome.changes.length > 0 && step.outcome;
  return (
    <dialog
      ref={dialog}
      aria-labelledby="action-title"
      onCancel={(event) => step.name === "running" && event.preventDefault()}
      onClose={() => (asked.value = undefined)}
    >
      <h2 id="action-title">{action.title}</h2>
      <Report step={step} />
      <footer>
        <button disabled={step.name === "running"} onClick={() => dialog.current?.close()}>
          {offer || step.name === "trying" ? "Cancel" : "Close"}
        </button>
        {offer && (
          <button class="primary" onClick={() => void carryOut(offer)}>
            {action.verb}
          </button>
        )}
      </footer>
    </dialog>
  );
}

export function ActionDialog(): JSX.Element | null {
  return asked.value ? <Dialog action={asked.value} /> : null;
}
