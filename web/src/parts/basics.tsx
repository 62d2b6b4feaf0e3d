// The small pieces that all views are made of.
import type { ComponentChildren, JSX } from "preact";
import { LEVELS, type Condition, type Level } from "../model/conditions";
import { clockTime, dateAndTime, percent, UNKNOWN } from "../model/format";
import { hrefWith, param, replaceParams } from "../state/address";
import { isLive } from "../state/when";

export interface Parent {
  children?: ComponentChildren;
}

export function Heading(props: Parent & { kind?: string; title: ComponentChildren }): JSX.Element {
  return (
    <div class="heading">
      <h1>
        {props.kind && <span class="kind">{props.kind} </span>}
        {props.title}
      </h1>
      {props.children}
    </div>
  );
}

export function Panel(
  props: Parent & { title: string; aside?: ComponentChildren; class?: string },
): JSX.Element {
  return (
    <section class={`panel ${props.class ?? ""}`} aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.aside}
      </header>
      <div class="content">{props.children}</div>
    </section>
  );
}

export function Empty({ children }: Parent): JSX.Element {
  return <p class="state">{children}</p>;
}

/** Each level has a shape as well as a colour. */
export function Mark({ level }: { level: Level }): JSX.Element {
  const shapes = ["M2 2l8 8M10 2l-8 8", "M4 2v8M8 2v8", "M6 2l4 8H2z", "M2 6h8", "M2 6.5l3 3 5-7"];
  return (
    <svg class={`mark ${level}`} viewBox="0 0 12 12" aria-hidden="true">
      <path d={shapes[LEVELS.indexOf(level)]} />
    </svg>
  );
}

export function Pill({ word, level }: Condition): JSX.Element {
  return (
    <span class={`pill ${level}`}>
      <Mark level={level} />
      {word}
    </span>
  );
}

export function Pills({ conditions }: { conditions: Condition[] }): JSX.Element {
  if (conditions.length === 0) return <span class="quiet">ok</span>;
  return (
    <span class="pills">
      {conditions.map((condition) => (
        <Pill {...condition} />
      ))}
    </span>
  );
}

export function Meter({ value }: { value: number | null | undefined }): JSX.Element {
  if (value == null) return <span class="quiet">{UNKNOWN}</span>;
  return (
    <span class="meter">
      {percent(value)}
      <span class="track">
        <span class={value >= 90 ? "full" : ""} style={{ width: `${Math.min(value, 100)}%` }} />
      </span>
    </span>
  );
}

export function Time({ at }: { at: string | number }): JSX.Element {
  return <time title={dateAndTime(at)}>{clockTime(at)}</time>;
}

export function CountersOf({ image }: { image: { image_start?: string; image_end?: string } }): JSX.Element {
  if (!image.image_start || !image.image_end) return <span class="quiet">No counters</span>;
  return (
    <span class="quiet">
      Counters of <Time at={image.image_start} /> to <Time at={image.image_end} />
    </span>
  );
}

/** Says what the faults go by, unless that is the usual check of the present. */
export function Comparison({ of }: { of: { compared: boolean } }): JSX.Element | null {
  if (!of.compared) return <span class="quiet">Missing and slow links are not known here</span>;
  return isLive.value ? null : <span class="quiet">Compared with the fabric that is expected now</span>;
}

export function Facts({ of }: { of: [string, ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {of.map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value ?? UNKNOWN}</dd>
        </div>
      ))}
    </dl>
  );
}

export const searched = (): string => param("q") ?? "";

export function Search({ label }: { label: string }): JSX.Element {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={`${label}  ( / )`}
      value={searched()}
      onInput={(event) => replaceParams({ q: event.currentTarget.value, page: undefined })}
    />
  );
}

/** The value of a parameter that is one of some words. The first is the default. */
export function chosen<Word extends string>(name: string, choices: Record<Word, unknown>): Word {
  const words = Object.keys(choices) as [Word, ...Word[]];
  return words.find((word) => word === param(name)) ?? words[0];
}

export function Choice(props: {
  label: string;
  name: string;
  of: Record<string, { label: string }>;
}): JSX.Element {
  return (
    <nav class="choice" aria-label={props.label}>
      {Object.entries(props.of).map(([word, { label }]) => (
        <a
          href={hrefWith({ [props.name]: word, page: undefined })}
          aria-current={word === chosen(props.name, props.of)}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}
