import { proxyActivities } from '@temporalio/workflow';
import { NotApproved, requestApproval } from 'tollgate/temporal';

const { findInvoice, payInvoice } = proxyActivities({ startToCloseTimeout: '1m' });

/** A workflow of your own, with one approval added. */
export async function settleInvoice(id) {
  const { supplier, amount } = await findInvoice(id);
  try {
    await requestApproval({
      title: `Pay ${supplier}`,
      args: { id, amount },
      approval: { expires_after: '2 days' },
    });
  } catch (error) {
    if (error instanceof NotApproved) return { paid: 0, why: error.outcome.status };
    throw error;
  }
  return payInvoice(id, amount);
}
