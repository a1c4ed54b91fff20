import path from 'node:path';

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The map also lists the calls around a site, and those are no spawns of their own. */
export function countSites(rows: readonly { site: boolean }[]): number {
  return rows.filter(({ site }) => site).length;
}

/** A sentence to append to a summary, or nothing when there are no such files. */
export function describeNotChecked(files: string[]): string {
  const kinds = [...new Set(files.map((file) => path.extname(file)))].sort().join(', ');
  return files.length === 0 ? '' : ` ${count(files.length, 'source file')} not checked (${kinds}).`;
}
