// The one fingerprint that GitHub's code scanning reads. Its upload action works the value out too, and warns of any
// other, so this is the same function: a polynomial over the 100 characters from a line's start, without blanks.
import { memoize } from '@subagent-doctrine/policy';

const WINDOW = 100;
const END_OF_FILE = '\uFFFF';

/** Gives the hash of a line, counted from 1. */
export function createLineHasher(textOf: (file: string) => string | undefined): (file: string, line: number) => string {
  const windowsOf = memoize((file: string) => windowsIn(textOf(file) ?? ''));

  return (file, line) => {
    const { window = '', count = 1 } = windowsOf(file)[line - 1] ?? {};
    let hash = 0n;
    for (const unit of window.split('')) hash = BigInt.asUintN(64, hash * 37n + BigInt(unit.charCodeAt(0)));
    return `${hash.toString(16)}:${count}`;
  };
}

/** Lines that start alike are numbered. */
function windowsIn(text: string): { window: string; count: number }[] {
  const code = squeeze(text) + END_OF_FILE + '\0'.repeat(WINDOW);
  const counts = new Map<string, number>();
  return [...`\n${code}`.matchAll(/\n/g)].map(({ index }) => {
    const window = code.slice(index, index + WINDOW);
    const count = (counts.get(window) ?? 0) + 1;
    counts.set(window, count);
    return { window, count };
  });
}

const squeeze = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/[ \t]/g, '');
