import { createHash } from 'node:crypto';
import { findWorkspaces } from '@subagent-doctrine/analyzer';
import { findingsToReport, openLocations, openProject } from './live-project.js';
import { configSource, type Settings } from './settings.js';

/**
 * `eslint --cache` reuses a result while the file and its serialised config stay the same, though a finding here
 * may come from another file. So the settings serialise with a hash of the project's findings: an edit that
 * changes none keeps the cache. By then `this` is the merged settings, the user's own included.
 */
export const cacheSettings = {
  toJSON(this: Settings): Settings {
    return { ...this, toJSON: undefined, 'subagent-doctrine/findings': hashFindings(this) };
  },
};

function hashFindings(settings: Settings): string {
  const hash = createHash('sha256');
  const cwd = process.cwd();
  try {
    const config = configSource(settings, cwd, cwd);
    const here = findWorkspaces([cwd], cwd, config, (location) => openProject(location).saved());
    // Nothing tells a config which `cwd` was given to ESLint's API, but the projects linted so far are known.
    const elsewhere = openLocations()
      .filter(({ root }) => !here.some(({ location }) => location.root === root))
      .map((location) => openProject(location).saved());
    for (const workspace of [...here, ...elsewhere]) {
      // A message only counts the other sites.
      const findings = findingsToReport(workspace.project).map((one) => ({ ...one, sites: one.sites.length }));
      hash.update(JSON.stringify([workspace.policy, findings]));
    }
  } catch {
    // The rules report a broken config where it matters. With the findings unknown, nothing may be reused.
    hash.update(String(Math.random()));
  }
  return hash.digest('hex');
}
