import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Empty, Input } from "../design/controls";
import { counted, formatNumber } from "../design/format";
import type { IconName } from "../design/Icon";

const MOST_ROWS = 200;
const alphabet = new Intl.Collator("en", { numeric: true });

export interface Column<T> {
  label: string;
  /** What it is sorted and filtered by. A number is set to the right. */
  value: (row: T) => string | number;
  show?: (row: T) => ComponentChildren;
}

interface TableProps<T> {
  noun: string;
  icon: IconName;
  rows: readonly T[];
  columns: Column<T>[];
  /** What to do about having no rows. */
  advice: ComponentChildren;
  tools?: ComponentChildren;
  isCurrent?: (row: T) => boolean;
}

/** Rows that can be filtered, and sorted by any column. */
export function Table<T>({ noun, icon, rows, columns, advice, tools, isCurrent }: TableProps<T>) {
  const [filter, setFilter] = useState("");
  const [order, setOrder] = useState({ column: 0, sign: 1 });
  const isFigure = ({ value }: Column<T>) =>
    rows[0] !== undefined && typeof value(rows[0]) === "number";
  const sortValue = (row: T) => columns[order.column]?.value(row) ?? "";
  const compare = (one: T, other: T) => {
    const [a, b] = [sortValue(one), sortValue(other)];
    return order.sign * (typeof a === "number" ? a - Number(b) : alphabet.compare(a, String(b)));
  };
  const wanted = filter.trim().toLowerCase();
  const matches = (value: string | number) =>
    typeof value === "string" && value.toLowerCase().includes(wanted);
  const found = rows
    .filter((row) => columns.some(({ value }) => matches(value(row))))
    .sort(compare);
  const cellOf = (row: T, { value, show }: Column<T>) => {
    const plain = value(row);
    return show ? show(row) : typeof plain === "number" ? formatNumber(plain) : plain;
  };
  const sortBy = (column: Column<T>, i: number) =>
    setOrder({ column: i, sign: i === order.column ? -order.sign : isFigure(column) ? -1 : 1 });

  return (
    <section class="live-list">
      <header class="row">
        <h2 class="grow">{counted(rows.length, noun)}</h2>
        <Input
          type="search"
          aria-label="Filter"
          placeholder="Filter"
          value={filter}
          onValue={setFilter}
        />
        {tools}
      </header>
      {found.length === 0 ? (
        <Empty icon={icon} title={rows.length === 0 ? `No ${noun}s yet` : `No ${noun} matches`}>
          <p>{rows.length === 0 ? advice : "Shorten the filter."}</p>
        </Empty>
      ) : (
        <div class="live-rows">
          <table class="table">
            <thead>
              <tr>
                {columns.map((column, i) => (
                  <th
                    class={isFigure(column) ? "figure" : ""}
                    aria-sort={
                      i === order.column ? (order.sign > 0 ? "ascending" : "descending") : undefined
                    }
                  >
                    <button type="button" onClick={() => sortBy(column, i)}>
                      {column.label}
                    </button>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {found.slice(0, MOST_ROWS).map((row) => (
                <tr aria-current={isCurrent?.(row)}>
                  {columns.map((column) => (
                    <td class={isFigure(column) ? "figure" : ""}>{cellOf(row, column)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
          {found.length > MOST_ROWS && (
            <p class="muted small padded">
              These are the first {MOST_ROWS} of {formatNumber(found.length)}. Filter or sort to see
              others.
            </p>
          )}
        </div>
      )}
    </section>
  );
}
