// Which findings call for an edit.
import {
  rateFindings,
  SOURCE_FILE,
  type Finding,
  type Place,
  type Project,
  type Spawn,
} from '@subagent-doctrine/analyzer';
import { findAllowAll, holderFinder, siteOf, Source, spansWithin, type Site } from '@subagent-doctrine/edits';
import { groupBy } from '@subagent-doctrine/policy';

export interface Task extends Site {
  /** Where it is reported, which for a wrapper's caller is not where it is edited. */
  reportedAt: Place;
  lacksDepth?: boolean;
  /** `check` passes without it. */
  isOptional?: boolean;
}

const NO_FINDING = { problem: '', advice: '', within: '', chain: [], sites: [] };

export const placeKey = ({ file, start }: Place): string => `${file}:${start}`;
const isAboutDepth = ({ rule }: Finding): boolean =>
  rule === 'require-subagent-depth' || rule === 'valid-subagent-depth';

/** What `check` would report in these files. */
export function findingsIn(project: Project, files: ReadonlySet<string>): Finding[] {
  const findings = project.analyze().findings.filter(({ file }) => files.has(file));
  return rateFindings(findings, project.policy, (file) => project.textOf(file));
}

/** Looks up the innermost of these places that holds another. */
export function aroundFinder<T extends Place>(places: T[]): (inner: Place) => T | undefined {
  const finders = new Map([...groupBy(places, ({ file }) => file)].map(([file, own]) => [file, holderFinder(own)]));
  return (inner) => finders.get(inner.file)?.(inner);
}

/** Tells whether a place holds any of these findings, which are in the analyzer's order. */
function holdsAny(findings: Finding[]): (outer: Place) => boolean {
  const byFile = groupBy(findings, ({ file }) => file);
  return (outer) => spansWithin(byFile.get(outer.file) ?? [], outer).length > 0;
}

function findingTasks(project: Project, files: ReadonlySet<string>): Task[] {
  const leaks = holdsAny(project.analyze().findings.filter(({ rule }) => rule === 'no-context-leak'));
  const claimAround = aroundFinder(project.bindings().filter(({ holds }) => holds === 'child' || holds === 'inner'));
  return findingsIn(project, files)
    .filter(isAboutDepth)
    .map((finding) => {
      const site = siteOf(finding);
      const isClaimed = site.repair.kind === 'value' && claimAround(finding);
      return {
        ...site,
        repair: isClaimed ? { kind: 'unclaimed', carrier: site.repair } : site.repair,
        reportedAt: finding,
        lacksDepth: finding.rule === 'require-subagent-depth',
        leaks: leaks(finding),
      };
    });
}

export const depthTasks = (project: Project, files: ReadonlySet<string>): Task[] =>
  findingTasks(project, files).filter(({ repair }) => repair.kind !== 'wrap');

/** These come after the other depths, since a wrap takes over the claims that it finds. */
export function wrapTasks(project: Project, files: ReadonlySet<string>): Task[] {
  const lacking = findingTasks(project, files).filter(({ repair }) => repair.kind === 'wrap');
  const reported = new Set(lacking.map(({ reportedAt }) => placeKey(reportedAt)));
  // A child that is told its level is not yet held to it. A disable comment excuses that as it does a missing depth.
  const told = project.bindings().flatMap(({ wrapAt, ...place }): Finding | [] => {
    if (!wrapAt || !files.has(place.file) || reported.has(placeKey(place))) return [];
    return { ...place, ...NO_FINDING, rule: 'require-subagent-depth', repair: { kind: 'wrap' }, repairAt: wrapAt };
  });
  const wanted = rateFindings(told, project.policy, (file) => project.textOf(file));
  return [...lacking, ...wanted.map((each) => ({ ...siteOf(each), reportedAt: each, isOptional: true }))];
}

export function credentialTasks(project: Project, files: ReadonlySet<string>): Task[] {
  const { findings, spawns } = project.analyze();
  const leaks = findingsIn(project, files).filter(({ rule, repair }) => rule === 'no-context-leak' && repair);
  const tasks = leaks.map((finding) => ({ ...siteOf(finding), reportedAt: finding }));

  // allow: ['*'] over a few chosen variables is no finding, and must go all the same.
  const isReported = holdsAny(findings.filter(({ rule, repair }) => rule === 'no-context-leak' && repair));
  const unreported = spawns.filter((spawn) => files.has(spawn.file) && !isReported(spawn));
  return [
    ...tasks,
    ...[...groupBy(unreported, ({ file }) => file)].flatMap(([file, own]) => allowingAll(project, file, own)),
  ];
}

function allowingAll(project: Project, file: string, spawns: Spawn[]): Task[] {
  const text = project.textOf(file) ?? '';
  if (!text.includes('subagentEnv') || !SOURCE_FILE.test(file)) return [];
  const source = new Source(file, text);
  return spawns.flatMap((spawn) => {
    const node = source.nodeAt(spawn);
    return node && findAllowAll(source, node).length > 0
      ? { repair: { kind: 'allow-all' }, at: spawn, reportedAt: spawn }
      : [];
  });
}

export function isDecision(finding: Finding, stripsCredentials: boolean): boolean {
  return !isAboutDepth(finding) && !(stripsCredentials && finding.repair);
}
