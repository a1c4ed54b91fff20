// ESLint's bulk suppressions, applied as ESLint applies them.
import fs from 'node:fs';
import path from 'node:path';
import { displayPath, type RatedFinding } from '@subagent-doctrine/analyzer';
import { decodeText, findUp } from '@subagent-doctrine/policy';
import type { Report } from '../inspect-paths.js';

const FILE = 'eslint-suppressions.json';

/** By file, then by rule. The paths start where ESLint ran. */
type Counts = Partial<Record<string, Partial<Record<string, { count?: unknown } | null>> | null>>;

/** A file's errors of one rule are suppressed together, for as long as there are no more than were recorded. */
export function readSuppressions({ cwd, findings }: Report, given?: string): (finding: RatedFinding) => boolean {
  const byFolder = new Map(given === undefined ? [] : [[cwd, readCounts(given)]]);
  const recorded = ({ file, rule }: RatedFinding): number => {
    const folder =
      given === undefined ? findUp(path.dirname(file), (each) => fs.existsSync(path.join(each, FILE))) : cwd;
    if (folder === undefined) return 0;
    const counts = byFolder.get(folder) ?? readCounts(path.join(folder, FILE));
    byFolder.set(folder, counts);
    return Number(counts[displayPath(folder, file)]?.[`subagent-doctrine/${rule}`]?.count ?? 0);
  };

  const keyOf = ({ file, rule }: RatedFinding): string => `${rule} ${file}`;
  const room = new Map<string, number>();
  for (const finding of findings)
    if (finding.severity === 'error') room.set(keyOf(finding), (room.get(keyOf(finding)) ?? recorded(finding)) - 1);
  return (finding) => (room.get(keyOf(finding)) ?? -1) >= 0;
}

function readCounts(file: string): Counts {
  try {
    const counts: unknown = JSON.parse(decodeText(fs.readFileSync(file)));
    if (typeof counts !== 'object' || counts === null || Array.isArray(counts)) throw new Error('it holds no object');
    return counts;
  } catch (cause) {
    throw new Error(`ESLint's suppressions in ${file} cannot be read: ${(cause as Error).message}`, { cause });
  }
}
