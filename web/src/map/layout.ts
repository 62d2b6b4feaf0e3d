// Where everything goes on the map, in units that are pixels at the usual size of text.
//
// Leaves and the spines that they share are a group, with a block for each level. The levels above are the core.
import { farEnd, isSwitch, isTrunk, type End, type Fabric, type Node } from "../model/fabric";
import { counted } from "../model/format";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A host's link, inside its switch's tile. */
interface Cell extends Box {
  end: End;
}

export interface Tile extends Box {
  node: Node;
  cells: Cell[];
}

export interface Group extends Box {
  title: string;
  isCore: boolean;
  blocks: Box[];
}

export interface Layout {
  width: number;
  height: number;
  groups: Group[];
  tiles: Map<Node, Tile>;
  /** More would hide one another. */
  showsAllTrunks: boolean;
}

export const NAME_HEIGHT = 18;
export const LETTER_WIDTH = 6.7;
export const TITLE_HEIGHT = 24;
export const GROUP_GAP = 20;
const CELL = 8;
const GAP = 4;
const PADDING = 10;
const MOST_TRUNKS_SHOWN = 400;

/** The switches of one group, from its highest level down. */
type Levels = Node[][];

function byLevel(switches: Node[]): Levels {
  const levels = [...new Set(switches.map(({ level }) => level))].sort((one, other) => other - one);
  return levels.map((level) => switches.filter((node) => node.level === level));
}

function groupsBelowCore(switches: Node[]): Node[][] {
  const groupOf = new Map<Node, Node>();
  const below = switches.filter(({ level }) => level <= 2);
  for (const first of below) {
    const reached = groupOf.has(first) ? [] : [first];
    for (const node of reached) {
      groupOf.set(node, first);
      for (const end of node.ends) {
        const other = farEnd(end).node;
        if (other.level + node.level !== 3 || groupOf.has(other)) continue;
        groupOf.set(other, first);
        reached.push(other);
      }
    }
  }
  const groups = new Map<Node | undefined, Node[]>();
  for (const node of below) groups.set(groupOf.get(node), [...(groups.get(groupOf.get(node)) ?? []), node]);
  // Switches with no other level, as in a torus, stand together.
  const all = [...groups.values()];
  return [...all.filter(({ length }) => length > 1), all.filter(({ length }) => length === 1).flat()].filter(
    ({ length }) => length > 0,
  );
}

const hostEndsOf = (node: Node): End[] => node.ends.filter((end) => !isSwitch(farEnd(end).node));

function titleOf(levels: Levels): string {
  const names = [
    ["leaf", "leaves"],
    ["spine", "spines"],
    ["core switch", "core switches"],
  ] as const;
  return levels
    .map((nodes) => {
      const level = nodes[0]?.level ?? 1;
      const [one, several] = names[level - 1] ?? [`switch of level ${level}`, `switches of level ${level}`];
      return counted(nodes.length, one, several);
    })
    .join(", ");
}

class Arranger {
  private readonly tileWidth: number;
  private readonly cellsInRow: number;
  private readonly tileHeights = new Map<Node[], number>();

  constructor(
    switches: Node[],
    private readonly levelGap: number,
  ) {
    const lengths = switches.map(({ name }) => name.length).sort((one, other) => one - other);
    const letters = lengths[Math.floor(0.9 * lengths.length)] ?? 0;
    this.tileWidth = Math.min(Math.max(letters * LETTER_WIDTH + 12, 10 * CELL + 6), 160);
    this.cellsInRow = Math.floor((this.tileWidth - 5) / CELL);
  }

  private tileHeight(nodes: Node[]): number {
    let height = this.tileHeights.get(nodes);
    if (height === undefined) {
      const rows = Math.ceil(Math.max(...nodes.map((node) => hostEndsOf(node).length)) / this.cellsInRow);
      height = NAME_HEIGHT + (rows > 0 ? rows * CELL + 3 : 0);
      this.tileHeights.set(nodes, height);
    }
    return height;
  }

  widthFor(inRow: number): number {
    return inRow * (this.tileWidth + GAP) - GAP + 2 * PADDING;
  }

  inRowFor(width: number): number {
    return Math.max(Math.floor((width - 2 * PADDING + GAP + 0.5) / (this.tileWidth + GAP)), 1);
  }

  private blockHeight(nodes: Node[], inRow: number): number {
    return Math.ceil(nodes.length / inRow) * (this.tileHeight(nodes) + GAP) - GAP;
  }

  heightOf(levels: Levels, inRow: number): number {
    const blocks = levels.reduce(
      (sum, nodes) => sum + this.blockHeight(nodes, inRow) + this.levelGap,
      -this.levelGap,
    );
    return TITLE_HEIGHT + blocks + PADDING;
  }

  private tileAt(node: Node, box: Box): Tile {
    const cells = hostEndsOf(node).map((end, at) => ({
      end: farEnd(end),
      x: box.x + 3.5 + (at % this.cellsInRow) * CELL,
      y: box.y + NAME_HEIGHT + 1 + Math.floor(at / this.cellsInRow) * CELL,
      width: CELL - 1,
      height: CELL - 1,
    }));
    return { ...box, node, cells };
  }

  place(levels: Levels, frame: Omit<Box, "height">, tiles: Map<Node, Tile>): Omit<Group, "isCore"> {
    const most = this.inRowFor(frame.width);
    const inner = { x: frame.x + PADDING, width: frame.width - 2 * PADDING };
    let y = frame.y + TITLE_HEIGHT;
    const blocks = levels.map((nodes): Box => {
      const inRow = Math.ceil(nodes.length / Math.ceil(nodes.length / most));
      const pitch = (inner.width + GAP) / inRow;
      const size = { width: this.tileWidth, height: this.tileHeight(nodes) };
      nodes.forEach((node, at) => {
        const x = inner.x + (at % inRow) * pitch + (pitch - GAP - size.width) / 2;
        tiles.set(
          node,
          this.tileAt(node, { ...size, x, y: y + Math.floor(at / inRow) * (size.height + GAP) }),
        );
      });
      const block = { ...inner, y, height: this.blockHeight(nodes, most) };
      y += block.height + this.levelGap;
      return block;
    });
    return { ...frame, height: this.heightOf(levels, most), title: titleOf(levels), blocks };
  }
}

/** It takes the arrangement that comes out largest in a window of this shape. */
export function layOut(fabric: Fabric, aspect: number): Layout {
  const showsAllTrunks = fabric.links.filter(isTrunk).length <= MOST_TRUNKS_SHOWN;
  const groups = groupsBelowCore(fabric.switches).map(byLevel);
  const narrowGap = groups.length === 1 ? 60 : 14;
  const arranger = new Arranger(fabric.switches, showsAllTrunks ? 120 : narrowGap);
  const core = byLevel(fabric.switches.filter(({ level }) => level > 2));
  const coreGap = showsAllTrunks ? 80 : 2 * GROUP_GAP;
  const longest = Math.max(1, ...groups.flat().map(({ length }) => length));

  const measure = (columns: number, inRow: number) => {
    const width = columns * (arranger.widthFor(inRow) + GROUP_GAP) - GROUP_GAP;
    const top = core.length > 0 ? arranger.heightOf(core, arranger.inRowFor(width)) + coreGap : 0;
    const rowHeight = Math.max(0, ...groups.map((levels) => arranger.heightOf(levels, inRow))) + GROUP_GAP;
    const height = top + Math.ceil(groups.length / columns) * rowHeight - GROUP_GAP;
    // Cables are easiest to follow where each level is one row.
    const bonus = showsAllTrunks && inRow === longest && columns === groups.length ? 2 : 1;
    return {
      columns,
      inRow,
      width,
      height,
      top,
      rowHeight,
      scale: bonus * Math.min(aspect / width, 1 / height),
    };
  };
  let best = measure(1, longest);
  for (let columns = 1; columns <= groups.length; ++columns) {
    for (let inRow = 1; inRow <= longest; ++inRow) {
      const next = measure(columns, inRow);
      if (next.scale > best.scale) best = next;
    }
  }

  const tiles = new Map<Node, Tile>();
  const width = arranger.widthFor(best.inRow);
  const placed = groups.map((levels, at): Group => {
    const corner = {
      x: (at % best.columns) * (width + GROUP_GAP),
      y: best.top + Math.floor(at / best.columns) * best.rowHeight,
    };
    return { ...arranger.place(levels, { ...corner, width }, tiles), isCore: false };
  });
  if (core.length > 0)
    placed.push({ ...arranger.place(core, { x: 0, y: 0, width: best.width }, tiles), isCore: true });
  return { width: best.width, height: Math.max(best.height, 1), groups: placed, tiles, showsAllTrunks };
}

export const middleOf = (box: Box): { x: number; y: number } => ({
  x: box.x + box.width / 2,
  y: box.y + box.height / 2,
});

const contains = (box: Box, x: number, y: number): boolean =>
  x >= box.x && x <= box.x + box.width + 1 && y >= box.y && y <= box.y + box.height + 1;

export function nodeAt(layout: Layout, x: number, y: number): Node | undefined {
  const tile = [...layout.tiles.values()].find((each) => contains(each, x, y));
  return tile?.cells.find((cell) => contains(cell, x, y))?.end.node ?? tile?.node;
}

/** A host is in the tile of its first leaf. */
export function tileOf(layout: Layout, node: Node): Tile | undefined {
  const [end] = node.ends;
  return layout.tiles.get(node.host && end ? farEnd(end).node : node);
}

/** For the arrow keys: the nearest tile that lies that way. */
export function tileBeside(layout: Layout, from: Tile, dx: number, dy: number): Tile {
  const start = middleOf(from);
  let [nearest, least] = [from, Infinity];
  for (const tile of layout.tiles.values()) {
    const [x, y] = [middleOf(tile).x - start.x, middleOf(tile).y - start.y];
    const [along, across] = [x * dx + y * dy, Math.abs(x * dy + y * dx)];
    const distance = along + across * (dx === 0 ? 1 : 8);
    if (along > 1 && distance < least) [nearest, least] = [tile, distance];
  }
  return nearest;
}
