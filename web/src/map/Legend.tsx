import type { JSX } from "preact";
import type { Colouring } from "./colourings";
import { MARKINGS } from "./scene";

export function Legend({ colouring }: { colouring: Colouring }): JSX.Element {
  return (
    <ul class="legend" aria-label="Legend">
      {colouring.legend.map(({ label, colour }) => (
        <li>
          <span class="swatch" style={{ background: `var(--${colour})` }} />
          {label}
        </li>
      ))}
      {Object.values(MARKINGS).map(({ label, colour, dashes }) => (
        <li>
          <svg class="dashes" viewBox="0 0 26 4" aria-hidden="true">
            <path
              d="M0 2h26"
              stroke={`var(--${colour})`}
              stroke-width="2"
              stroke-dasharray={dashes.join(" ")}
            />
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}
