import {
  AliasNode,
  ColumnNode,
  ColumnUpdateNode,
  IdentifierNode,
  PrimitiveValueListNode,
  ReferenceNode,
  SelectAllNode,
  SelectionNode,
  TableNode,
  ValueListNode,
  ValueNode,
  ValuesNode,
} from 'kysely';
import type {
  InsertQueryNode,
  KyselyPlugin,
  OperationNode,
  PluginTransformQueryArgs,
  PluginTransformResultArgs,
  QueryId,
  QueryResult,
  RootOperationNode,
  UnknownRow,
  UpdateQueryNode,
} from 'kysely';
import { COLUMNS, SEALED_TABLES } from './columns.ts';
import type { SealedTable } from './columns.ts';
import { columnOf, fixedBy, sealedWhere } from './conditions.ts';
import type { Keyring, Values } from './keyring.ts';

/** Leads the name of a column that is fetched only to open the others. */
const BOUND = 'bound to ';

function tableOf(node: RootOperationNode): string | undefined {
  let from: OperationNode | undefined;
  if (node.kind === 'InsertQueryNode') from = node.into;
  if (node.kind === 'UpdateQueryNode') from = node.table;
  if (node.kind === 'SelectQueryNode' || node.kind === 'DeleteQueryNode') from = node.from?.froms[0];
  if (from && AliasNode.is(from)) from = from.node;
  return from && TableNode.is(from) ? from.table.identifier.name : undefined;
}

/** Seals what the query builder writes and opens what it reads, as columns.ts declares. Raw SQL sees rows as stored. */
export class SealingPlugin implements KyselyPlugin {
  readonly #reading = new WeakMap<QueryId, SealedTable>();

  constructor(private readonly ring: Keyring) {}

  transformQuery({ node, queryId }: PluginTransformQueryArgs): RootOperationNode {
    const name = tableOf(node);
    if (name === undefined) return node;
    if (node.kind === 'InsertQueryNode' && !COLUMNS[name])
      throw new Error(`Sealing does not know the table ${name}. Declare its columns.`);
    const table = SEALED_TABLES.get(name);
    if (!table) return node;
    this.#reading.set(queryId, table);

    if (node.kind === 'SelectQueryNode')
      return { ...node, where: sealedWhere(this.ring, table, node.where), selections: toOpen(table, node.selections) };
    if (node.kind !== 'InsertQueryNode' && node.kind !== 'UpdateQueryNode' && node.kind !== 'DeleteQueryNode')
      return node;
    const returning = node.returning && { ...node.returning, selections: toOpen(table, node.returning.selections) };
    if (node.kind === 'InsertQueryNode') return { ...node, returning, values: this.#inserted(table, node) };
    const where = sealedWhere(this.ring, table, node.where);
    if (node.kind === 'DeleteQueryNode') return { ...node, returning, where };
    return { ...node, returning, where, updates: this.#updated(table, node) };
  }

  transformResult({ result, queryId }: PluginTransformResultArgs): Promise<QueryResult<UnknownRow>> {
    const table = this.#reading.get(queryId);
    return Promise.resolve(table ? { ...result, rows: result.rows.map((row) => this.#opened(table, row)) } : result);
  }

  #opened(table: SealedTable, stored: UnknownRow): UnknownRow {
    const key: Values = {};
    for (const column of table.bound) key[column] = stored[BOUND + column];
    const row: UnknownRow = {};
    for (const [column, value] of Object.entries(stored)) {
      if (column.startsWith(BOUND)) continue;
      // SQLite lets a text column hold a blob, which must not pass either.
      const isHidden = value !== null && table.hidden.includes(column);
      row[column] = isHidden ? this.ring.open(table, column, key, typeof value === 'string' ? value : '') : value;
    }
    return row;
  }

  #sealed(table: SealedTable, column: string, row: Values, node: OperationNode): OperationNode {
    if (!table.hidden.includes(column) || node.kind === 'DefaultInsertValueNode') return node;
    const value = ValueNode.is(node) ? node.value : undefined;
    if (value === null) return node;
    if (typeof value !== 'string') throw new Error(`${table.name}.${column} is sealed, so SQL cannot compute it.`);
    return ValueNode.create(this.ring.seal(table, column, row, value));
  }

  #inserted(table: SealedTable, { columns = [], values, onConflict }: InsertQueryNode): ValuesNode {
    const isCopied = ({ column, value }: ColumnUpdateNode): boolean =>
      ReferenceNode.is(value) && columnOf(value) === columnOf(column);
    const computed = onConflict?.updates?.some(
      (update) => table.hidden.includes(columnOf(update.column) ?? '') && !isCopied(update),
    );
    if (!values || !ValuesNode.is(values) || computed)
      throw new Error(`${table.name} is sealed, so it takes only rows of values.`);
    const names = columns.map(({ column }) => column.name);
    return ValuesNode.create(
      values.values.map((list) => {
        const nodes = PrimitiveValueListNode.is(list) ? list.values.map((one) => ValueNode.create(one)) : list.values;
        const row: Values = {};
        for (const [i, node] of nodes.entries()) if (ValueNode.is(node)) row[names[i] ?? ''] = node.value;
        return ValueListNode.create(nodes.map((node, i) => this.#sealed(table, names[i] ?? '', row, node)));
      }),
    );
  }

  #updated(table: SealedTable, { updates = [], where }: UpdateQueryNode): ColumnUpdateNode[] {
    const row = fixedBy(where?.where);
    return updates.map(({ column, value }) => {
      const name = columnOf(column) ?? '';
      if (table.bound.includes(name)) throw new Error(`Sealed values are bound to ${table.name}.${name}.`);
      return ColumnUpdateNode.create(column, this.#sealed(table, name, row, value));
    });
  }
}

/** Adds the columns that the sealed ones among these are bound to. */
function toOpen(table: SealedTable, selections: readonly SelectionNode[] = []): readonly SelectionNode[] {
  const isSealed = ({ selection }: SelectionNode): boolean => {
    if (AliasNode.is(selection) && table.hidden.includes(columnOf(selection.node) ?? ''))
      throw new Error(`A sealed column of ${table.name} is opened only under its own name.`);
    return SelectAllNode.is(selection) || table.sealed.includes(columnOf(selection) ?? '');
  };
  if (selections.filter(isSealed).length === 0) return selections;
  const alias = (column: string) => AliasNode.create(ColumnNode.create(column), IdentifierNode.create(BOUND + column));
  return [...selections, ...table.bound.map((column) => SelectionNode.create(alias(column)))];
}
