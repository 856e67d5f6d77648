// A TextBlock would read Markdown, and a TextRun does not. A word joiner keeps {{DATE()}} and {{TIME()}} from running.
const text = (words, style) => ({
  type: 'RichTextBlock',
  inlines: [{ type: 'TextRun', text: words.replace(/\{(?=\{(?:DATE|TIME)\()/g, '{\u2060'), ...style }],
});

const BUTTONS = { approve: 'Approve', adjust: 'Send back', skip: 'Reject' };

const card = (body, actions = []) => ({
  $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
  type: 'AdaptiveCard',
  version: '1.4',
  msteams: { width: 'Full' },
  body,
  actions,
});

export const noticeCard = (words) => card([text(words)]);

/** Its buttons carry a verb and nothing else, because a client can send any data it likes. */
export function approvalCard({ pipeline, step, draft, quorum, expires_at, actions }, note) {
  const verbs = Object.keys(BUTTONS).filter((verb) => actions.some((action) => action.verb === verb));
  return card(
    [
      text(`${pipeline} / ${step}`, { weight: 'Bolder', size: 'Medium' }),
      ...(note ? [text(note, { color: 'Attention' })] : []),
      text(draft.body, { fontType: 'Monospace' }),
      text(`Votes: ${quorum.collected} of ${quorum.required}. Expires: ${expires_at}`, { isSubtle: true }),
      ...(verbs.includes('adjust')
        ? [{ type: 'Input.Text', id: 'text', label: 'To send it back: what should change?', isMultiline: true }]
        : []),
    ],
    verbs.map((verb) => ({ type: 'Action.Submit', title: BUTTONS[verb], data: { verb } })),
  );
}
