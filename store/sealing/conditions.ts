import {
  AndNode,
  BinaryOperationNode,
  ColumnNode,
  OperatorNode,
  OrNode,
  ParensNode,
  PrimitiveValueListNode,
  ReferenceNode,
  ValueNode,
  WhereNode,
} from 'kysely';
import type { OperationNode } from 'kysely';
import type { SealedTable } from './columns.ts';
import type { Keyring, Values } from './keyring.ts';

export function columnOf(node: OperationNode): string | undefined {
  const column = ReferenceNode.is(node) ? node.column : node;
  return ColumnNode.is(column) ? column.column.name : undefined;
}

const operatorOf = ({ operator }: BinaryOperationNode): string => (OperatorNode.is(operator) ? operator.operator : '');

/** The columns that a condition fixes, each to one value. */
export function fixedBy(node: OperationNode | undefined): Values {
  if (!node) return {};
  if (ParensNode.is(node)) return fixedBy(node.node);
  if (AndNode.is(node)) return { ...fixedBy(node.left), ...fixedBy(node.right) };
  if (!BinaryOperationNode.is(node) || operatorOf(node) !== '=' || !ValueNode.is(node.rightOperand)) return {};
  return { [columnOf(node.leftOperand) ?? '']: node.rightOperand.value };
}

/** Makes a condition on a lookup column compare sealed forms. One that would quietly match nothing is refused. */
export function sealedWhere(ring: Keyring, table: SealedTable, where: WhereNode | undefined): WhereNode | undefined {
  function sealed(node: OperationNode): OperationNode {
    if (ParensNode.is(node)) return ParensNode.create(sealed(node.node));
    if (AndNode.is(node)) return AndNode.create(sealed(node.left), sealed(node.right));
    if (OrNode.is(node)) return OrNode.create(sealed(node.left), sealed(node.right));
    if (!BinaryOperationNode.is(node)) return node;
    const [column = '', operator, right] = [columnOf(node.leftOperand), operatorOf(node), node.rightOperand];
    if (!table.hidden.includes(column) || operator === 'is' || operator === 'is not') return node;
    const texts = ValueNode.is(right) ? [right.value] : PrimitiveValueListNode.is(right) ? right.values : undefined;
    if (!texts || !table.lookup.includes(column) || !['=', 'in'].includes(operator))
      throw new Error(`${table.name}.${column} is sealed, so SQL cannot compare it with "${operator}".`);
    const forms = texts.flatMap((text) => (typeof text === 'string' ? ring.forms(table, column, text) : [text]));
    return BinaryOperationNode.create(
      node.leftOperand,
      OperatorNode.create('in'),
      PrimitiveValueListNode.create(forms),
    );
  }
  return where && WhereNode.create(sealed(where.where));
}
