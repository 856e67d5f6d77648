// What the company knows. Every note matches the question, so only its scope can keep it from anyone.

export const QUESTION = 'What is new on the ACME account this week?';

/** By the member who writes them, each in their own department. */
export const NOTES: Record<string, { department: string; texts: string[] }> = {
  sales: {
    department: 'sales',
    texts: [
      'The ACME renewal is due on 30 June, at 120 seats.',
      'Most ACME support tickets are about slow exports.',
      'The ACME account is at risk: its champion has left.',
    ],
  },
  engineering: {
    department: 'engineering',
    texts: [
      'The export rewrite for ACME was merged on Tuesday.',
      'The ACME single sign-on milestone has slipped by a week.',
      'An incident cut ACME off for 14 minutes on Monday.',
    ],
  },
  finance: {
    department: 'finance',
    texts: [
      'ACME invoice 2291 is 18 days overdue.',
      'The payment run on Friday holds a credit for ACME.',
      'The ACME contract caps price rises at 4 percent.',
    ],
  },
  leadership: { department: 'board', texts: ['The board was told that ACME is 11 percent of revenue.'] },
  contractor: { department: 'project-x', texts: ['The Project X spec for ACME asks for a CSV importer.'] },
  security: { department: 'security', texts: ['The signing key for ACME is kept in vault slot 7.'] },
};

/** The tools of each MCP server, with what they answer. */
export const SYSTEMS: Record<string, Record<string, string>> = {
  crm: { search_accounts: 'A renewal call is booked for Thursday.' },
  support: { list_summaries: 'Six tickets were opened, and five closed.' },
  github: { read_repo: 'Nine pull requests were merged.' },
  linear: { list_issues: 'Three issues block the next milestone.' },
  incidents: { list_incidents: 'One incident is resolved, and none is open.' },
  invoices: { read_invoices: 'Two invoices are unpaid.' },
  contracts: { read_contracts: 'An amendment awaits a signature.' },
  projects: { 'x.read_spec': 'The spec is at its third revision.' },
  email: { send_email: 'Sent.' },
};

const SALES = ['crm.search_accounts', 'support.list_summaries'];
const ENGINEERING = ['github.read_repo', 'incidents.list_incidents', 'linear.list_issues'];
const FINANCE = ['contracts.read_contracts', 'invoices.read_invoices'];
const EMAIL = 'email.send_email';

/** Who asks, and what the demo holds Tollgate to. */
export const PROFILES = [
  { member: 'sales', slack: 'U_SALES', offered: [...SALES, EMAIL], used: SALES, blocked: [] },
  { member: 'engineering', slack: 'U_ENG', offered: [...ENGINEERING, EMAIL], used: ENGINEERING, blocked: [] },
  { member: 'finance', slack: 'U_FINANCE', offered: [...FINANCE, EMAIL], used: [], blocked: FINANCE },
  {
    ...{ member: 'leadership', slack: 'U_LEADER' },
    ...{ offered: [...SALES, ...ENGINEERING, EMAIL], used: [...SALES, ...ENGINEERING], blocked: [] },
  },
  {
    ...{ member: 'contractor', slack: 'U_CONTRACTOR' },
    ...{ offered: ['projects.x.read_spec'], used: ['projects.x.read_spec'], blocked: [] },
  },
];
