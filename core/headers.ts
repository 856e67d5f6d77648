import { z } from 'zod';

export const HeaderName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, { error: 'This is not a header’s name.' });
export const HeaderValue = z
  .string()
  .regex(/^[\t\x20-\x7e]*$/, { error: 'A header’s value is one line of ASCII text.' });
export const Headers = z.record(HeaderName, HeaderValue);
