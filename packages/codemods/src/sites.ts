// Which findings call for an edit.
import {
  rateFindings,
  SOURCE_FILE,
  type Finding,
  type Place,
  type Project,
  type Spawn,
} from '@subagent-doctrine/analyzer';
import { findAllowAll, siteOf, Source, type Site } from '@subagent-doctrine/edits';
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
const holds = (outer: Place, inner: Place): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** What `check` would report in these files. */
export function findingsIn(project: Project, files: ReadonlySet<string>): Finding[] {
  const findings = project.analyze().findings.filter(({ file }) => files.has(file));
  return rateFindings(findings, project.policy, (file) => project.textOf(file));
}

/** Looks up the innermost spawn that holds a place. */
export function spawnFinder(project: Project): (place: Place) => Spawn | undefined {
  const spawns = groupBy(project.analyze().spawns, ({ file }) => file);
  return (place) => spawns.get(place.file)?.findLast((spawn) => holds(spawn, place));
}

function findingTasks(project: Project, files: ReadonlySet<string>): Task[] {
  const leaks = groupBy(
    project.analyze().findings.filter(({ rule }) => rule === 'no-context-leak'),
    ({ file }) => file,
  );
  const claimed = groupBy(
    project.bindings().filter(({ holds }) => holds === 'child' || holds === 'inner'),
    ({ file }) => file,
  );
  return findingsIn(project, files)
    .filter(isAboutDepth)
    .map((finding) => {
      const site = siteOf(finding);
      const isClaimed = site.repair.kind === 'value' && claimed.get(finding.file)?.some((each) => holds(each, finding));
      return {
        ...site,
        repair: isClaimed ? { kind: 'unclaimed', carrier: site.repair } : site.repair,
        reportedAt: finding,
        lacksDepth: finding.rule === 'require-subagent-depth',
        leaks: leaks.get(finding.file)?.some((leak) => holds(finding, leak)),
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
  const repairable = findings.filter(({ rule, repair }) => rule === 'no-context-leak' && repair);
  const unreported = spawns.filter(
    (spawn) => files.has(spawn.file) && !repairable.some((leak) => leak.file === spawn.file && holds(spawn, leak)),
  );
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
