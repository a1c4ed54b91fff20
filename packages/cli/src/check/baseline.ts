import path from 'node:path';
import { displayPath, isInside, keepSites, realPath, type RatedFinding, type Site } from '@subagent-doctrine/analyzer';
import type { Report } from '../inspect-paths.js';
import { note } from '../terminal/output.js';
import { count } from '../words.js';
import { readBaseline, writeBaseline, type Entry, type Mark } from './baseline-file.js';
import { match, pairsOf, type Pair } from './baseline-match.js';
import { createFingerprinter, fingerprintV1 } from './fingerprint.js';

/** The findings that the baseline does not accept, each with only its new sites. */
export function applyBaseline(file: string, report: Report): RatedFinding[] {
  const entries = readBaseline(file);
  if (!entries) throw new Error(`The baseline ${file} does not exist or is empty. Add --update-baseline to create it.`);
  const { entryOf, entryV1Of, isChecked } = relativeTo(file, report);
  const checked = entries.filter(isChecked);
  const acceptedV1 = checked.filter(({ sites }) => !sites).flatMap(pairsOf);
  const accepted = checked.filter(({ sites }) => sites).flatMap(pairsOf);

  // An entry of version 1 makes one pair, which stands for the finding with all of its sites.
  const foundV1 = report.findings.map(entryV1Of).flatMap(pairsOf);
  const matchedV1 = match(foundV1, acceptedV1);
  const found = report.findings
    .filter((_, index) => !isIn(matchedV1, foundV1[index]))
    .map((finding) => ({ finding, pairs: pairsOf(entryOf(finding)) }));
  const matched = match(
    found.flatMap(({ pairs }) => pairs),
    accepted,
  );

  if (acceptedV1.length > 0) {
    note(
      'note',
      `The baseline has ${count(acceptedV1.length, 'finding')} from version 1, which records no sites, so a spawn or a write\n` +
        'that is added behind an accepted call passes. --update-baseline would tighten it.',
    );
  }
  if (report.errors.length === 0) noteUnused([...acceptedV1, ...accepted], new Set([...matchedV1, ...matched]));
  return found.flatMap(({ finding, pairs }) => keepSites(finding, (_, index) => !isIn(matched, pairs[index])));
}

function isIn(matched: Set<Pair>, pair: Pair | undefined): boolean {
  return pair !== undefined && matched.has(pair);
}

function noteUnused(accepted: Pair[], matched: Set<Pair>): void {
  const inUse = new Set([...matched].map(({ entry }) => entry));
  const unused = accepted.filter((pair) => !matched.has(pair)).map(({ entry }) => entry);
  const findings = new Set(unused.filter((entry) => !inUse.has(entry))).size;
  const sites = unused.filter((entry) => inUse.has(entry)).length;
  const amounts = [findings > 0 && count(findings, 'finding'), sites > 0 && count(sites, 'site')].filter(Boolean);
  if (amounts.length === 0) return;
  note('note', `The baseline has ${amounts.join(' and ')} that the code no longer has. --update-baseline prunes it.`);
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
  const fingerprint = createFingerprinter(textOf);
  const markOf = (site: Site, code: string): Mark => ({
    file: displayPath(folder, site.file),
    within: site.within,
    code,
  });
  return {
    entryOf: (finding: RatedFinding): Entry => ({
      ...markOf(finding, fingerprint(finding)),
      rule: finding.rule,
      sites: finding.sites.map((site) => markOf(site, fingerprint(site))),
    }),
    entryV1Of: (finding: RatedFinding): Entry => ({
      ...markOf(finding, fingerprintV1(finding, textOf(finding.file))),
      rule: finding.rule,
    }),
    isChecked: (entry: Entry): boolean => {
      const file = path.resolve(folder, entry.file);
      return checked.has(file) || targets.some((target) => isInside(target, file));
    },
  };
}
