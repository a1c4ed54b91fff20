import type { Workspace } from '@subagent-doctrine/analyzer';
import type { Config } from '@subagent-doctrine/policy';
import type { RetrofitOptions } from './result.js';
import type { Revisions } from './revisions.js';

/** One project, and the part of it that a run may change. */
export interface Scope {
  workspace: Workspace;
  config: Config;
  /** The analysed files under the given paths. */
  files: ReadonlySet<string>;
  /** Whether a file is the project's own and lies under the given paths. It may be one that only declares types. */
  owns: (file: string) => boolean;
  /** Whether an options type may gain a key. */
  extendsTypes: boolean;
  revisions: Revisions;
  onProgress: RetrofitOptions['onProgress'];
}
