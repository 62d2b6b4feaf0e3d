import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { clockTime, dateAndTime } from "../model/format";
import type { Sample } from "../model/samples";
import { colour, rem, theme } from "../state/theme";
import { DAY, MINUTE } from "../state/when";
import { Empty } from "./basics";
import { useSize } from "./useSize";

export interface Line {
  label: string;
  samples: Sample[];
  measure: "sent" | "received" | "errors" | "waiting";
}

interface Props {
  lines: Line[];
  format: (value: number | null | undefined) => string;
}

export const SERIES_COLOURS = 8;
const seriesColour = (at: number): string => `series-${at % SERIES_COLOURS}`;

// A mean holds over its whole image. A line must not bridge a time that has no image.
function stepsOf({ samples, measure }: Line): uPlot.AlignedData {
  const times: number[] = [];
  const values: (number | null)[] = [];
  for (const sample of samples) {
    if (sample.start - 1 > (times.at(-1) ?? -Infinity)) {
      times.push(sample.start - 1, sample.start);
      values.push(null, sample[measure]);
    }
    times.push(sample.end);
    values.push(sample[measure]);
  }
  return [times, values];
}

const isSampled = ({ samples }: Line): boolean => samples.some(({ isOneOfSeveral }) => isOneOfSeveral);

function timeLabel(time: number, step: number): string {
  const text = dateAndTime(time);
  if (step >= DAY) return text.slice(5, 10);
  return text.slice(11, step >= MINUTE ? 16 : 19);
}

function optionsFor(
  { lines, format }: Props,
  onCursor: (index: number | null) => void,
): Omit<uPlot.Options, "width" | "height"> {
  const axis = {
    stroke: colour("quiet"),
    font: `${0.85 * rem()}px system-ui, sans-serif`,
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
  };
  return {
    ms: 1,
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (_plot, _least, most) => [0, (most || 1) * 1.1] } },
    axes: [
      {
        ...axis,
        size: 2 * rem(),
        space: 6.5 * rem(),
        values: (_plot, times, _axis, _space, step) => times.map((time) => timeLabel(time, step)),
      },
      {
        ...axis,
        size: 5.5 * rem(),
        space: 2.2 * rem(),
        values: (_plot, values) => values.map((value) => format(value)),
      },
    ],
    series: [
      {},
      ...lines.map((line, at) => ({
        stroke: colour(seriesColour(at)),
        fill: at === 0 && lines.length <= 2 ? `${colour(seriesColour(at))}14` : undefined,
        dash: at % 2 === 1 && lines.length === 2 ? [6, 3] : undefined,
        width: rem() / 9,
        paths: uPlot.paths.stepped?.({ align: -1 }),
        points: { show: () => isSampled(line), size: rem() / 2 },
      })),
    ],
    hooks: { setCursor: [(plot) => onCursor(plot.cursor.idx ?? null)] },
  };
}

function Plot(props: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  const plot = useRef<uPlot>();
  const [cursor, setCursor] = useState<number | null>(null);
  const data = uPlot.join(props.lines.map(stepsOf));

  useEffect(() => {
    if (!box.current || size.width === 0) return;
    const made = (plot.current = new uPlot({ ...optionsFor(props, setCursor), ...size }, data, box.current));
    return () => made.destroy();
  }, [size, theme.value, props.lines.length, props.lines.some(isSampled)]);
  useEffect(() => plot.current?.setData(data), [props.lines]);

  const at = cursor ?? data[0].length - 1;
  return (
    <>
      <div class="plot" ref={box} />
      <ul class="legend">
        {props.lines.map(({ label }, line) => (
          <li>
            <span class="swatch" style={{ background: `var(--${seriesColour(line)})` }} />
            <bdi>{label}</bdi> <b>{props.format(data[line + 1]?.[at])}</b>
          </li>
        ))}
        <li class="quiet">at {clockTime(data[0][at] ?? 0)}</li>
        {props.lines.some(isSampled) && <li class="quiet">These are samples. A shorter time shows all.</li>}
      </ul>
    </>
  );
}

export function Chart(props: Props): JSX.Element {
  const hasValues = props.lines.some(({ samples, measure }) =>
    samples.some((sample) => sample[measure] !== null),
  );
  return (
    <div class="chart">{hasValues ? <Plot {...props} /> : <Empty>No counters cover this time.</Empty>}</div>
  );
}
