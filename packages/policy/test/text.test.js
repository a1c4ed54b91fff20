import { decodeText, encodeLike } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a BOM', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16LE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
])('%s is read, and written back as it was', (_, encode) => {
  for (const text of ['', 'größe 港 🌊\r\n']) {
    expect(decodeText(encode(text))).toBe(text);
    expect(encodeLike(encode(text), 'naïve')).toEqual(encode('naïve'));
  }
});
