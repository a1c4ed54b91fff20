// The one fingerprint that GitHub's code scanning reads. Its upload action works the value out too, and warns of any
// other, so this is the same function: a polynomial over the 100 characters from a line's start, without blanks.

const WINDOW = 100;
const END_OF_FILE = '\uFFFF';

/** The hash of the line that holds an offset. */
export function lineHash(text: string, offset: number): string {
  const code = squeeze(text) + END_OF_FILE + '\0'.repeat(WINDOW);
  const starts = [...`\n${squeeze(text.slice(0, offset))}`.matchAll(/\n/g)].map(({ index }) => index);
  const window = code.slice(starts.at(-1)).slice(0, WINDOW);

  let hash = 0n;
  for (const unit of window.split('')) hash = BigInt.asUintN(64, hash * 37n + BigInt(unit.charCodeAt(0)));
  // Lines that start alike are numbered.
  return `${hash.toString(16)}:${starts.filter((start) => code.startsWith(window, start)).length}`;
}

const squeeze = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/[ \t]/g, '');
