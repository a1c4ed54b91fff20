import { isDeepStrictEqual } from 'node:util';
import {
  loadPolicy,
  splitAtDisabledSites,
  Stamp,
  Workspace,
  type Analysis,
  type Finding,
  type Location,
  type Project,
} from '@subagent-doctrine/analyzer';
import { RefreshSchedule } from './refresh-schedule.js';

/** ESLint never hears that an editor threw its changes away, so unsaved text counts for other files only this long. */
const UNSAVED_TEXT_LIFE_MS = 5 * 60_000;

const projects = new Map<string, LiveProject>();
const reported = new WeakMap<Finding[], Finding[]>();

/** The one index of a project in this process. It starts afresh when the config changes. */
export function openProject(location: Location): LiveProject {
  const key = JSON.stringify(location);
  let project = projects.get(key);
  if (!project?.hasCurrentPolicy()) {
    project = new LiveProject(location);
    projects.set(key, project);
  }
  return project;
}

export function openLocations(): Location[] {
  return [...projects.values()].map(({ workspace }) => workspace.location);
}

/** What the rules report in the whole project. ESLint itself applies the comments of the file that it lints. */
export function findingsToReport(project: Project): Finding[] {
  const all = project.findings();
  const findings = reported.get(all) ?? splitAtDisabledSites(all, (file) => project.textOf(file));
  reported.set(all, findings);
  return findings;
}

/** A workspace with the buffers that ESLint has shown laid over it. */
class LiveProject {
  readonly workspace: Workspace;
  readonly #schedule = new RefreshSchedule();
  /** When each buffer that differs from the disk stops counting. */
  readonly #unsaved = new Map<string, number>();
  #configStamp: Stamp | undefined;

  constructor(location: Location) {
    this.#configStamp = typeof location.config === 'string' ? new Stamp(location.config) : undefined;
    this.workspace = new Workspace(location);
    this.workspace.load();
  }

  hasCurrentPolicy(): boolean {
    if (!this.#configStamp || this.#configStamp.holds()) return true;
    const stamp = new Stamp(this.#configStamp.file);
    const isCurrent = isDeepStrictEqual(loadPolicy(this.workspace.location), this.workspace.policy);
    if (isCurrent) this.#configStamp = stamp;
    return isCurrent;
  }

  lint(file: string, text: string): Pick<Analysis, 'findings' | 'errors'> {
    const { workspace } = this;
    const isLeftOut = () => !workspace.files.has(file) && workspace.filter.whyNotPath(file, false) !== undefined;
    if (isLeftOut()) return { findings: [], errors: [] };
    this.#schedule.beforeLinting(file, text !== workspace.savedTextOf(file), () => workspace.refresh());
    if (isLeftOut()) return { findings: [], errors: [] };

    this.#unsaved.delete(file);
    this.#dropUnsaved(Date.now());
    workspace.project.set(file, text);
    if (text !== workspace.savedTextOf(file)) {
      // Code with no file on disk, from a RuleTester or stdin, is no part of the next file's project.
      this.#unsaved.set(file, workspace.files.has(file) ? Date.now() + UNSAVED_TEXT_LIFE_MS : 0);
    }

    const findings = workspace.project.mayHaveFindings(file) ? findingsToReport(workspace.project) : [];
    const error = workspace.project.errorIn(file);
    return {
      findings: findings.filter((one) => one.file === file),
      errors: error ? [error] : [],
    };
  }

  /** The workspace as it is on disk now. */
  saved(): Workspace {
    this.workspace.refresh();
    this.#dropUnsaved(Infinity);
    return this.workspace;
  }

  #dropUnsaved(time: number): void {
    for (const [file, expiry] of this.#unsaved) {
      if (expiry > time) continue;
      this.#unsaved.delete(file);
      this.workspace.revert(file);
    }
  }
}
