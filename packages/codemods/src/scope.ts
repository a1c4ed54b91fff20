import { isInside, type Inspection, type Workspace } from '@subagent-doctrine/analyzer';
import { listsKeysOf } from '@subagent-doctrine/edits';
import { memoize, type Config } from '@subagent-doctrine/policy';
import { whyUnwritable } from './files.js';
import type { RetrofitOptions } from './result.js';
import { Revisions } from './revisions.js';

/** One project, and the part of it that a run may change. */
export interface Scope {
  workspace: Workspace;
  config: Config;
  /** The analysed files under the given paths. */
  files: ReadonlySet<string>;
  /** Whether a file is the project's own and lies under the given paths. It may be one that only declares types. */
  owns: (file: string) => boolean;
  whyUnwritable: (file: string) => string | undefined;
  /** Whether any file depends on the whole list of this type's keys. */
  listsKeysOf: (typeName: string) => boolean;
  /** Whether an options type may gain a key. */
  extendsTypes: boolean;
  revisions: Revisions;
  onProgress: RetrofitOptions['onProgress'];
}

/** Each file goes to the innermost project that holds it. */
export function scopesOf({ workspaces, files, targets }: Inspection, { onProgress }: RetrofitOptions): Scope[] {
  const unclaimed = new Set(files);
  return workspaces
    .toSorted((a, b) => b.location.root.length - a.location.root.length)
    .flatMap((workspace) => {
      const own = new Set([...workspace.files.keys()].filter((file) => unclaimed.delete(file)));
      const declaresOwnTypes = (file: string): boolean =>
        /\.d\.[cm]?ts$/.test(file) &&
        targets.some((target) => isInside(target, file)) &&
        workspace.filter.whyNotPath(file.replace(/\.d(?=\.\w+$)/, ''), false) === undefined;
      const owns = (file: string): boolean => own.has(file) || declaresOwnTypes(file);
      const { policy, project } = workspace;
      return own.size === 0
        ? []
        : {
            workspace,
            config: policy.config,
            files: own,
            owns,
            whyUnwritable: memoize(whyUnwritable),
            listsKeysOf: memoize((name) =>
              [...workspace.files.keys()].some((file) => listsKeysOf(project.textOf(file) ?? '', name)),
            ),
            extendsTypes: true,
            revisions: new Revisions(project),
            onProgress,
          };
    });
}
