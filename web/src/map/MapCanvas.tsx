// The picture, with its zoom and its selection, by pointer and by keyboard.
import { signal } from "@preact/signals";
import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform, type ZoomTransform } from "d3-zoom";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Fabric, Link, Node } from "../model/fabric";
import { useSize, type Size } from "../parts/useSize";
import { rem, theme } from "../state/theme";
import type { Colouring } from "./colourings";
import { layOut, middleOf, nodeAt, tileBeside, tileOf, type Layout } from "./layout";
import { paint } from "./paint";
import { coloursOf, trunksOf } from "./scene";

interface Props {
  fabric: Fabric;
  colouring: Colouring;
  lit: Set<Node | Link> | undefined;
  selected: Node | undefined;
  onSelect: (node: Node | undefined) => void;
  onOpen: (node: Node) => void;
}

const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ZOOM_STEP = 1.6;

// It outlasts the picture, which is made anew for each step through the past.
const usersZoom = signal(zoomIdentity);

/** The view that shows all of it. The user's zoom comes on top. */
function fit(layout: Layout, { width, height }: Size): ZoomTransform {
  const margin = 1.5 * rem();
  const scale = Math.min((width - margin) / layout.width, (height - margin) / layout.height, rem() / 9);
  return zoomIdentity
    .translate((width - scale * layout.width) / 2, (height - scale * layout.height) / 2)
    .scale(scale);
}

export function MapCanvas({ fabric, colouring, lit, selected, onSelect, onOpen }: Props): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const zoomed = usersZoom.value;
  const [pointed, setPointed] = useState<Node>();
  const zooming = useMemo(() => zoom<HTMLCanvasElement, unknown>().scaleExtent([1, 40]), []);

  const layout = useMemo(() => layOut(fabric, size.width / size.height || 1), [fabric, size]);
  const colours = useMemo(() => coloursOf(fabric, colouring), [fabric, colouring]);
  const trunks = useMemo(
    () => trunksOf(fabric, colouring, { layout, lit, selected }),
    [layout, colouring, lit, selected],
  );
  const whole = fit(layout, size);
  const view = zoomed.translate(whole.x, whole.y).scale(whole.k);

  useLayoutEffect(() => {
    if (!canvas.current) return;
    const element = canvas.current;
    zooming
      .translateExtent([
        [0, 0],
        [size.width, size.height],
      ])
      .on("zoom", () => (usersZoom.value = zoomTransform(element)));
    select(element).call(zooming).on("dblclick.zoom", null);
    zooming.transform(select(element), usersZoom.peek());
  }, [size]);

  useEffect(() => {
    if (canvas.current && size.width > 0)
      paint(canvas.current, { layout, colours, trunks, lit, selected }, view);
  }, [layout, colours, trunks, zoomed, theme.value]);

  useEffect(() => {
    const tile = selected && tileOf(layout, selected);
    if (!tile || !canvas.current || size.width === 0) return;
    const { x, y } = middleOf(tile);
    const isInView =
      view.applyX(x) > 0 && view.applyX(x) < size.width && view.applyY(y) > 0 && view.applyY(y) < size.height;
    if (!isInView) zooming.translateTo(select(canvas.current), whole.applyX(x), whole.applyY(y));
  }, [selected?.guid, size]);

  function zoomBy(factor: number): void {
    const tile = selected && tileOf(layout, selected);
    const around = tile && view.apply([middleOf(tile).x, middleOf(tile).y]);
    if (canvas.current) zooming.scaleBy(select(canvas.current), factor, around);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    const tile = selected && tileOf(layout, selected);
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, "0": 0 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) onSelect(tile ? tileBeside(layout, tile, ...arrow).node : fabric.switches[0]);
    else if (factor !== undefined) zoomBy(factor);
    else if (event.key === "Enter" && selected) onOpen(selected);
    else if (event.key === "Escape") onSelect(undefined);
    else return;
    event.preventDefault();
  }

  const under = (event: MouseEvent): Node | undefined =>
    nodeAt(layout, view.invertX(event.offsetX), view.invertY(event.offsetY));
  return (
    <div class="picture">
      <canvas
        ref={canvas}
        tabIndex={0}
        role="application"
        aria-label="Map of the fabric. Arrow keys select a switch, Enter opens it, and plus and minus zoom."
        title={pointed?.name}
        class={pointed ? "pointing" : ""}
        onKeyDown={onKeyDown}
        onMouseMove={(event) => setPointed(under(event))}
        onClick={(event) => onSelect(under(event))}
        onDblClick={() => (pointed ? onOpen(pointed) : zoomBy(2))}
      />
      <div class="buttons">
        <button aria-label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)}>
          +
        </button>
        <button aria-label="Zoom out" disabled={zoomed.k === 1} onClick={() => zoomBy(1 / ZOOM_STEP)}>
          −
        </button>
        <button disabled={zoomed.k === 1} onClick={() => zoomBy(0)}>
          All
        </button>
      </div>
    </div>
  );
}
