// Activities that know nothing of Tollgate. They stand in for an accounts service.
import { ApplicationFailure } from '@temporalio/activity';

const INVOICES = new Map([['A-17', { supplier: 'Harbour Freight', amount: 1250 }]]);

export async function findInvoice(id) {
  if (!INVOICES.has(id)) throw ApplicationFailure.nonRetryable(`There is no invoice ${id}.`, 'UnknownInvoice');
  return INVOICES.get(id);
}

export async function payInvoice(id, amount) {
  console.log(`Paid ${amount} for ${id}.`);
  return { paid: amount };
}
