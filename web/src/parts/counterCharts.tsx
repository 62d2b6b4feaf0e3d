import type { JSX } from "preact";
import { portName, type End } from "../model/fabric";
import { dataRate, scaled } from "../model/format";
import { useGroupSamples, usePortSamples, type Group } from "../model/samples";
import { isTenant } from "../state/connection";
import { Panel } from "./basics";
import { Chart, type Line } from "./Chart";
import { Loaded } from "./Loaded";

export function TrafficChart({ of }: { of: Group }): JSX.Element {
  return (
    <Loaded query={useGroupSamples(of)}>
      {([samples = []]) => (
        <Chart
          format={dataRate}
          lines={[
            { label: "Sent", samples, measure: "sent" },
            { label: "Received", samples, measure: "received" },
          ]}
        />
      )}
    </Loaded>
  );
}

export function ScoreChart({ of }: { of: Group }): JSX.Element {
  return (
    <Loaded query={useGroupSamples(of)}>
      {([samples = []]) => (
        <Chart
          format={scaled}
          lines={[
            { label: "Errors", samples, measure: "errors" },
            { label: "Waiting", samples, measure: "waiting" },
          ]}
        />
      )}
    </Loaded>
  );
}

/** A chart for each measure, with a line for each port. */
export function PortCharts({ ends }: { ends: End[] }): JSX.Element {
  const query = usePortSamples(ends);
  const chart = (title: string, measure: Line["measure"], format: typeof dataRate): JSX.Element => (
    <Panel title={title}>
      <Loaded query={query}>
        {(all) => (
          <Chart
            format={format}
            lines={ends.map((end, at) => ({ label: portName(end), samples: all[at] ?? [], measure }))}
          />
        )}
      </Loaded>
    </Panel>
  );
  return (
    <div class="columns">
      {chart("Sent", "sent", dataRate)}
      {chart("Received", "received", dataRate)}
      {chart(isTenant.value ? "Error score" : "Errors and discards a second", "errors", scaled)}
      {chart(isTenant.value ? "Wait score" : "Ticks of waiting a second", "waiting", scaled)}
    </div>
  );
}
