// Lets a scrape count the open questions about writes without reading every pending approval.
export default `
CREATE INDEX approvals_pending_uncertain ON approvals (tenant_id, position) WHERE status = 'pending' AND source = 'uncertain_write';
`;
