import fs from 'node:fs';
import path from 'node:path';
import { decodeText, type Policy } from '@subagent-doctrine/policy';
import { MAX_FILE_BYTES } from '../limits.js';
import { Project } from '../project.js';
import type { FileError } from '../report.js';
import { discover, type Listing } from './discover.js';
import { Filter, kindOnDisk } from './filter.js';
import { loadPolicy, type Location } from './locate.js';
import { errorCode } from './paths.js';
import { Stamp } from './stamp.js';

export type OnProgress = (done: number, total: number) => void;

interface SavedFile {
  stamp: Stamp;
  text?: string;
  /** Why there is no text. */
  problem?: string;
  isTooLarge?: boolean;
}

/** A project's files on disk, and a `Project` kept in step with them. */
export class Workspace {
  readonly policy: Policy;
  readonly project: Project;
  readonly filter: Filter;
  readonly #saved = new Map<string, SavedFile>();
  #listing: Listing;
  #manifests: Stamp[];

  /** Lists the files; `load` reads them. `named` are paths to take even where .gitignore hides them. */
  constructor(
    readonly location: Location,
    named: readonly string[] = [],
  ) {
    const policy = loadPolicy(location);
    this.policy = policy;
    this.project = new Project(policy, {
      root: location.root,
      packageFiles: () => this.#listing.manifests.filter((file) => path.basename(file) === 'package.json'),
      whyLeftOut: (file) => this.filter.whyNotPath(file, false),
    });
    this.filter = new Filter(location.root, policy, named);
    this.#listing = discover(location, this.filter);
    this.#manifests = this.#listing.manifests.map((file) => new Stamp(file));
  }

  /** From each file's real path to its path under the root. */
  get files(): ReadonlyMap<string, string> {
    return this.#listing.files;
  }

  /** Source files in a language that is not read. */
  get notChecked(): readonly string[] {
    return this.#listing.notChecked;
  }

  /** Subfolders that could be projects of their own. */
  get innerRoots(): string[] {
    return [...this.#listing.innerRoots];
  }

  get folderErrors(): readonly FileError[] {
    return this.#listing.errors;
  }

  /** Reads the listed files that are new or have changed. */
  load(onProgress?: OnProgress): void {
    let done = 0;
    for (const file of this.files.keys()) {
      const before = this.#saved.get(file);
      if (!before?.stamp.holds()) {
        const saved = readSource(file);
        this.#saved.set(file, saved);
        // A file that was only touched keeps the unsaved text that an editor has put in the project.
        if (saved.text !== before?.text || saved.problem !== before?.problem) this.revert(file);
      }
      onProgress?.(++done, this.files.size);
    }
  }

  /** Catches up with whatever was edited, created, renamed or deleted. */
  refresh(): void {
    const before = this.#listing;
    if (!before.layout.every((stamp) => stamp.holds())) {
      this.#listing = discover(this.location, this.filter);
      for (const file of before.files.keys()) {
        if (this.files.has(file)) continue;
        this.#saved.delete(file);
        this.project.delete(file);
      }
    }
    this.#refreshManifests();
    this.load();
  }

  /** Puts back what is on disk, in place of unsaved text. */
  revert(file: string): void {
    const { text, problem, isTooLarge } = this.#saved.get(file) ?? {};
    const kind = problem === undefined ? undefined : kindOnDisk(file);
    if (text !== undefined) this.project.set(file, text);
    else if (problem !== undefined && (kind === 'python' || kind === 'shell'))
      this.project.setUnreadable(file, kind, problem);
    else if (problem !== undefined && isTooLarge && kind === 'javascript') this.project.setTooLarge(file, problem);
    else this.project.delete(file);
  }

  savedTextOf(file: string): string | undefined {
    return this.#saved.get(file)?.text;
  }

  /** The files and folders that could not be read. The project answers for those that it has. */
  readErrors(): FileError[] {
    const unread = [...this.#saved].flatMap(([file, { problem }]) =>
      problem === undefined || this.project.has(file) ? [] : { file, line: 1, message: problem },
    );
    return [...this.folderErrors, ...unread];
  }

  #refreshManifests(): void {
    const { manifests } = this.#listing;
    const isSame = (stamp: Stamp, index: number) => stamp.file === manifests[index] && stamp.holds();
    if (manifests.length === this.#manifests.length && this.#manifests.every(isSame)) return;
    this.#manifests = manifests.map((file) => new Stamp(file));
    this.project.forgetResolutions();
  }
}

function readSource(file: string): SavedFile {
  const stamp = new Stamp(file);
  if ((stamp.size ?? 0) > MAX_FILE_BYTES) {
    const limit = `${Math.round(MAX_FILE_BYTES / 2 ** 20)} MB`;
    const problem = `The file is over the limit of ${limit}. If it is generated, add it to "ignore".`;
    return { stamp, problem, isTooLarge: true };
  }
  try {
    return { stamp, text: decodeText(fs.readFileSync(file)) };
  } catch (error) {
    return { stamp, problem: `The file cannot be read (${errorCode(error)}).` };
  }
}
