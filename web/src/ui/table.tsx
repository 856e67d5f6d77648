import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Loaded } from './states.tsx';
import type { Loadable } from './states.tsx';

interface TableProps<Row> {
  label: string;
  /** Each heading with its cell. One named `Actions` is set to the right. */
  columns: Record<string, (row: Row) => ReactNode>;
  keyOf: (row: Row) => string | number;
}

export function Table<Row>({ label, columns, keyOf, rows }: TableProps<Row> & { rows: Row[] }) {
  return (
    <div className="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading}>{heading === 'Actions' ? <span className="unseen">{heading}</span> : heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading} data-label={heading}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface Pages {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export const More = ({ query }: { query: Pages }) =>
  query.hasNextPage && (
    <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      Show more
    </Button>
  );

/** A `useLiveList` as a table, with its loading, error and empty states. */
export function PagedTable<Row>({
  query,
  empty,
  ...table
}: TableProps<Row> & { query: Loadable<Row[]> & Pages; empty: ReactNode }) {
  return (
    <Loaded query={query}>
      {(rows) => (
        <>
          {rows.length > 0 ? <Table {...table} rows={rows} /> : empty}
          <More query={query} />
        </>
      )}
    </Loaded>
  );
}
