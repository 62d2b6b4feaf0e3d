// Draws a scene on a canvas.
import type { ZoomTransform } from "d3-zoom";
import type { Link, Node } from "../model/fabric";
import { colour, rem } from "../state/theme";
import {
  GROUP_GAP,
  LETTER_WIDTH,
  middleOf,
  NAME_HEIGHT,
  TITLE_HEIGHT,
  type Box,
  type Group,
  type Tile,
} from "./layout";
import { markingOf, MARKINGS, type Marking, type Scene, type Trunk } from "./scene";

const FONT = "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace";
const FONT_SIZE = 11;
const FADED = 0.28;

function isDark(hex: string): boolean {
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue < 135;
}

class Painter {
  private readonly colours = new Map<string, string>();
  /** A pixel of the screen at the usual size of text, in the layout's units. */
  private readonly pixel: number;

  constructor(
    private readonly canvas: CanvasRenderingContext2D,
    private readonly scene: Scene,
    scale: number,
    private readonly window: Box,
  ) {
    this.pixel = rem() / 13 / scale;
  }

  paint(): void {
    const { groups, tiles, showsAllTrunks } = this.scene.layout;
    const isAbove = (trunk: Trunk): boolean => !showsAllTrunks || trunk.isLit || trunk.marking !== undefined;
    const visible = [...tiles.values()].filter((tile) => this.isVisible(tile));
    this.canvas.textBaseline = "middle";
    if (!showsAllTrunks) this.uplinks(groups);
    for (const group of groups) this.group(group);
    for (const trunk of this.scene.trunks) if (!isAbove(trunk)) this.trunk(trunk);
    for (const tile of visible) this.tile(tile);
    for (const trunk of this.scene.trunks) if (isAbove(trunk)) this.trunk(trunk);
    for (const tile of visible) this.label(tile);
    for (const tile of visible) this.halos(tile);
  }

  private colour(name: string): string {
    const value = this.colours.get(name) ?? colour(name);
    this.colours.set(name, value);
    return value;
  }

  private isVisible({ x, y, width, height }: Box): boolean {
    const { window } = this;
    return (
      x < window.x + window.width &&
      x + width > window.x &&
      y < window.y + window.height &&
      y + height > window.y
    );
  }

  private fade(thing: Node | Link): void {
    this.canvas.globalAlpha = this.scene.lit && !this.scene.lit.has(thing) ? FADED : 1;
  }

  private pen(name: string, pixels: number, dashes: number[] = []): void {
    this.canvas.strokeStyle = this.colour(name);
    this.canvas.lineWidth = pixels * this.pixel;
    this.canvas.setLineDash(dashes.map((length) => length * this.pixel));
  }

  private fill(name: string, { x, y, width, height }: Box): void {
    this.canvas.fillStyle = this.colour(name);
    this.canvas.fillRect(x, y, width, height);
  }

  private outline({ x, y, width, height }: Box, margin = 0): void {
    this.canvas.strokeRect(x - margin, y - margin, width + 2 * margin, height + 2 * margin);
  }

  /** One line stands for all the cables from a group to the core. It runs beside the groups above. */
  private uplinks(groups: Group[]): void {
    const core = groups.find(({ isCore }) => isCore);
    if (!core) return;
    this.pen("faint", 1.5);
    this.canvas.beginPath();
    for (const group of groups.filter(({ isCore }) => !isCore)) {
      const [gutter, above] = [group.x - GROUP_GAP / 2, group.y - GROUP_GAP / 2];
      const isInFirstRow = groups.every((other) => other.isCore || other.y >= group.y);
      this.canvas.moveTo(middleOf(group).x, group.y);
      if (isInFirstRow) {
        this.canvas.lineTo(middleOf(group).x, core.y + core.height);
      } else {
        const side = group.x === 0 ? gutter + group.width + GROUP_GAP : gutter;
        this.canvas.lineTo(middleOf(group).x, above);
        this.canvas.lineTo(side, above);
        this.canvas.lineTo(side, core.y + core.height);
      }
    }
    this.canvas.stroke();
  }

  private group(group: Group): void {
    this.fill("panel", group);
    this.pen("line", 1);
    this.outline(group);
    const size = Math.min(Math.max(FONT_SIZE, 10 * this.pixel), 0.8 * TITLE_HEIGHT);
    if (size < 7 * this.pixel) return;
    this.canvas.font = `${size}px system-ui, sans-serif`;
    if (this.canvas.measureText(group.title).width > 1.15 * (group.width - 20)) return;
    this.canvas.textAlign = "left";
    this.canvas.fillStyle = this.colour("quiet");
    this.canvas.fillText(group.title, group.x + 10, group.y + TITLE_HEIGHT / 2 + 1, group.width - 20);
  }

  private trunk({ link, colour, marking, place, isLit }: Trunk): void {
    const [upper, lower] = [link.from, link.to]
      .map(({ node }) => this.scene.layout.tiles.get(node))
      .sort((one, other) => (one?.y ?? 0) - (other?.y ?? 0));
    if (!upper || !lower) return;
    const isOnRoute = this.scene.lit?.has(link) ?? false;
    const shift = place * 0.3 * upper.width;
    const from = { x: middleOf(upper).x + shift, y: upper.y + (upper.y === lower.y ? 0 : upper.height) };
    const to = { x: middleOf(lower).x + shift, y: lower.y };
    const isCrowded = this.scene.trunks.length > 500 && !marking;
    this.fade(link);
    if (isCrowded) this.canvas.globalAlpha *= 0.35;
    else if (!marking && !isLit) this.canvas.globalAlpha *= 0.55;
    this.pen(
      marking?.colour ?? (isOnRoute ? "text" : colour),
      (marking ?? isLit) && !isCrowded ? 2 : 1,
      marking?.dashes,
    );
    this.canvas.beginPath();
    this.canvas.moveTo(from.x, from.y);
    // Between two switches of one row, it goes over those between.
    const rise = from.y === to.y ? Math.min(Math.abs(to.x - from.x) / 6, 40) : 0;
    this.canvas.quadraticCurveTo((from.x + to.x) / 2, (from.y + to.y) / 2 - rise, to.x, to.y);
    this.canvas.stroke();
  }

  private mark(box: Box, marking: Marking, dashes: number[]): void {
    this.pen(marking.colour, marking === MARKINGS.off ? 1 : 2, dashes);
    this.outline(box);
  }

  private tile(tile: Tile): void {
    const { node, cells } = tile;
    const { colours, selected } = this.scene;
    this.canvas.globalAlpha = 1;
    this.fill("panel", tile);
    this.fade(node);
    if (!node.absent) {
      this.fill("page", tile);
      this.fill(colours.get(node) ?? "unread", { ...tile, height: NAME_HEIGHT });
    }
    for (const cell of cells) {
      const { link } = cell.end;
      const marking = markingOf(link);
      this.fade(link);
      if (!link.absent) this.fill(colours.get(link) ?? "unread", cell);
      if (marking && !node.absent) this.mark(cell, marking, []);
      if (selected?.host && selected.host === cell.end.node.host) this.ring(cell);
    }
    this.fade(node);
    const marking = markingOf(node);
    if (marking) this.mark(tile, marking, marking.dashes);
    if (node === selected) this.ring(tile);
  }

  /** From afar, a fault is only a few pixels. */
  private halos(tile: Tile): void {
    const faulty = tile.node.fault ? [tile] : tile.cells.filter(({ end }) => end.link.fault);
    this.fade(tile.node);
    this.canvas.globalAlpha *= 0.3;
    this.pen("bad", 6);
    for (const box of faulty) this.outline(box, 4 * this.pixel);
  }

  private ring(box: Box): void {
    this.canvas.globalAlpha = 1;
    this.pen("text", 2);
    this.outline(box, 1.5 * this.pixel);
  }

  /** From afar, the letters stay legible and the name loses its start, in which switches differ least. */
  private label(tile: Tile): void {
    const size = Math.max(FONT_SIZE, 8.5 * this.pixel);
    const room = Math.floor((tile.width - 3) / ((LETTER_WIDTH * size) / FONT_SIZE));
    if (size > NAME_HEIGHT + 1) return;
    const { name, absent, fault } = tile.node;
    const background = this.colour(this.scene.colours.get(tile.node) ?? "unread");
    this.fade(tile.node);
    this.canvas.font = `${size}px ${FONT}`;
    this.canvas.textAlign = "center";
    this.canvas.fillStyle = isDark(background) ? "#ffffff" : "#10151c";
    if (this.canvas.globalAlpha < 1) this.canvas.fillStyle = this.colour("text");
    if (absent) this.canvas.fillStyle = this.colour(fault ? "bad" : "quiet");
    const text = name.length > room ? `…${name.slice(1 - room)}` : name;
    this.canvas.fillText(text, middleOf(tile).x, tile.y + NAME_HEIGHT / 2 + 1, tile.width - 2);
  }
}

export function paint(element: HTMLCanvasElement, scene: Scene, view: ZoomTransform): void {
  const { clientWidth: width, clientHeight: height } = element;
  element.width = width * devicePixelRatio;
  element.height = height * devicePixelRatio;
  const canvas = element.getContext("2d");
  if (!canvas) return;
  canvas.scale(devicePixelRatio, devicePixelRatio);
  canvas.transform(view.k, 0, 0, view.k, view.x, view.y);
  const window = { x: view.invertX(0), y: view.invertY(0), width: width / view.k, height: height / view.k };
  new Painter(canvas, scene, view.k, window).paint();
}
