import type { ComponentChildren, JSX } from "preact";
import { count } from "../model/format";
import { hrefWith, param } from "../state/address";
import { Empty } from "./basics";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Names are cut short, prose wraps, and numbers stand at the right. */
  kind?: "name" | "prose" | "number" | "id";
}

interface Props<Row> {
  columns: (Column<Row> | false)[];
  rows: Row[];
  empty: string;
  /** For rows that change places, so that the focus stays with its row. */
  keyOf?: (row: Row) => string;
}

export function Table<Row>({ columns, rows, empty, keyOf }: Props<Row>): JSX.Element {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  const shown = columns.filter((column) => column !== false);
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {shown.map(({ title, kind }) => (
              <th scope="col" class={kind === "number" ? kind : ""}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf?.(row)}>
              {shown.map(({ cell, kind }) => (
                <td class={kind}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const PAGE_SIZE = 50;

/** The number of rows before the page of the address. */
export function pageOffset(size = PAGE_SIZE): number {
  return size * Math.max((parseInt(param("page") ?? "") || 1) - 1, 0);
}

export function Pager(props: { offset: number; total: number; size?: number }): JSX.Element | null {
  const { offset, total, size = PAGE_SIZE } = props;
  if (offset === 0 && total <= size) return null;
  const page = offset / size + 1;
  return (
    <nav class="pager" aria-label="Pages">
      {count(Math.min(offset + 1, total))} to {count(Math.min(offset + size, total))} of {count(total)}
      {offset > 0 && <a href={hrefWith({ page: `${page - 1}` })}>Previous</a>}
      {offset + size < total && <a href={hrefWith({ page: `${page + 1}` })}>Next</a>}
    </nav>
  );
}

export function PagedTable<Row>({ size = PAGE_SIZE, ...props }: Props<Row> & { size?: number }): JSX.Element {
  const total = props.rows.length;
  const offset = Math.min(pageOffset(size), size * Math.max(Math.ceil(total / size) - 1, 0));
  return (
    <>
      <Table {...props} rows={props.rows.slice(offset, offset + size)} />
      <Pager offset={offset} total={total} size={size} />
    </>
  );
}
