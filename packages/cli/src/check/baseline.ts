import path from 'node:path';
import { displayPath, isInside, realPath, type RatedFinding } from '@subagent-doctrine/analyzer';
import type { Report } from '../inspect-paths.js';
import { note } from '../terminal/output.js';
import { count } from '../words.js';
import { readBaseline, writeBaseline, type Entry } from './baseline-file.js';
import { fingerprint } from './fingerprint.js';

/** The function's name tells twins apart. The second pass does without it, since it may have been renamed. */
const MATCHES: (keyof Entry)[][] = [
  ['file', 'rule', 'code', 'within'],
  ['file', 'rule', 'code'],
];

/** The findings that the baseline does not accept. Each entry accepts one. */
export function applyBaseline(file: string, report: Report): RatedFinding[] {
  const entries = readBaseline(file);
  if (!entries) throw new Error(`The baseline ${file} does not exist or is empty. Add --update-baseline to create it.`);
  const { entryOf, isChecked } = relativeTo(file, report);
  const unused = new Set(entries.filter(isChecked));
  let fresh = report.findings.map((finding) => ({ finding, entry: entryOf(finding) }));

  for (const fields of MATCHES) {
    const keyOf = (entry: Entry) => JSON.stringify(entry, fields);
    const waiting = new Map<string, Entry[]>();
    for (const entry of unused) waiting.set(keyOf(entry), [...(waiting.get(keyOf(entry)) ?? []), entry]);
    fresh = fresh.filter(({ entry }) => {
      const match = waiting.get(keyOf(entry))?.pop();
      return !(match && unused.delete(match));
    });
  }

  if (unused.size > 0 && report.errors.length === 0) {
    note(
      'note',
      `The baseline has ${count(unused.size, 'finding')} that the code no longer has. --update-baseline prunes it.`,
    );
  }
  return fresh.map(({ finding }) => finding);
}

/** Records the findings under the checked paths, keeps the other entries, and returns what is left unrecorded. */
export function updateBaseline(file: string, report: Report): RatedFinding[] {
  // Reading first keeps a mistyped name from replacing a file that is no baseline.
  const entries = readBaseline(file) ?? [];
  if (report.errors.length > 0) {
    note('error', `The baseline ${file} was left as it is, because some files could not be analysed.`);
    return report.findings;
  }
  const { entryOf, isChecked } = relativeTo(file, report);
  writeBaseline(file, [...entries.filter((entry) => !isChecked(entry)), ...report.findings.map(entryOf)]);
  note('note', `Recorded ${count(report.findings.length, 'finding')} in ${file}.`);
  return [];
}

function relativeTo(baseline: string, { targets, files, textOf }: Report) {
  const folder = realPath(path.dirname(path.resolve(baseline)));
  const checked = new Set(files);
  return {
    entryOf: (finding: RatedFinding): Entry => ({
      file: displayPath(folder, finding.file),
      rule: finding.rule,
      within: finding.within,
      code: fingerprint(finding, textOf(finding.file)),
    }),
    isChecked: (entry: Entry): boolean => {
      const file = path.resolve(folder, entry.file);
      return checked.has(file) || targets.some((target) => isInside(target, file));
    },
  };
}
