// Between a file's bytes and its text.
import { lazy } from './lazy.js';

const library = lazy(
  () => module.require('@exodus/bytes/encoding-lite.js') as typeof import('@exodus/bytes/encoding-lite.js'),
);

/** The Encoding Standard's "decode": UTF-8, or the UTF-16 that a BOM names. The BOM is not part of the text. */
export function decodeText(bytes: Uint8Array): string {
  // No BOM starts with an ASCII byte, which spares most processes the library.
  const isUtf8 = (bytes[0] ?? 0) < 0x80;
  return isUtf8
    ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString()
    : library().legacyHookDecode(bytes);
}

/** The text in the encoding of the bytes that it replaces, with their BOM. */
export function encodeLike(bytes: Uint8Array, text: string): Buffer {
  const encoding = library().getBOMEncoding(bytes);
  if (encoding === null) return Buffer.from(text);
  const encoded = Buffer.from(`\uFEFF${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? encoded.swap16() : encoded;
}
