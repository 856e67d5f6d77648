import { addEncodings, hideSecrets } from '../../core/config/secrets.ts';

const SECRET = 'p@ss "word"/é+1234';
const toBase64 = (text: string) => Buffer.from(text).toString('base64');

it.each([
  ['a URL', `https://example.com/?key=${encodeURIComponent(SECRET)}`],
  ['a form', new URLSearchParams({ key: SECRET }).toString()],
  ['JSON', JSON.stringify({ key: SECRET })],
  ...['ab:', 'abc:', 'abcd:'].map((user) => [`Basic authentication as ${user}`, toBase64(`${user}${SECRET}!`)]),
])('masks a secret that is quoted in %s', (_, text) => {
  expect(hideSecrets(text, [SECRET])).toBe(text);
  expect(hideSecrets(text, addEncodings([SECRET]))).toMatch(/^.{0,25}\[hidden\].{0,4}$/);
});
