import { QueryClientProvider } from "@tanstack/preact-query";
import { render } from "preact";
import "uplot/dist/uPlot.min.css";
import { App } from "./App";
import { queries } from "./state/queries";
import "./style/theme.css";
import "./style/frame.css";
import "./style/parts.css";
import "./style/views.css";

render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
  document.body,
);
