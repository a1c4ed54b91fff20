// Edits a project in memory, and keeps only the edits that the analyzer then confirms.
import { parseSource, type Project } from '@subagent-doctrine/analyzer';
import { removeOrphans, Source, type TextEdit } from '@subagent-doctrine/edits';
import { planRound, type Round } from './round.js';
import type { Scope } from './scope.js';
import { aroundFinder, type Task } from './sites.js';

export type FindTasks = (project: Project, files: ReadonlySet<string>) => Task[];

/** The span is that of the site before any edit. */
export interface Attempt {
  file: string;
  lacksDepth: Task['lacksDepth'];
  key: string;
  start: number;
  end: number;
}

const NO_EFFECT = 'The usual edit would not settle the finding, because the value is put together elsewhere.';

export class Rewrite {
  /** Why a file that needs edits cannot have them. */
  readonly errors = new Map<string, string>();
  /** For each file, where its edited sites started. A spawn counts once, however many edits it takes. */
  readonly edited = new Map<string, Set<number>>();
  /** For each file, the parts of the kit that it now imports. */
  readonly parts = new Map<string, string[]>();
  /** The sites whose edits were kept. */
  readonly applied: Attempt[] = [];
  /** The files in which a type gained a key. */
  readonly retyped = new Set<string>();
  /** Every site is tried once. One that is still found afterwards is left for this reason. */
  readonly #reasons: Map<string, string>;
  /** The words in the code that was replaced, by file. */
  readonly #replaced = new Map<string, Set<string>>();

  /** `dropped` has the reasons for the attempts that are not to be made again, by their keys. */
  constructor(
    private readonly scope: Scope,
    dropped: ReadonlyMap<string, string>,
  ) {
    this.#reasons = new Map(dropped);
  }

  /** Goes on until nothing is left to try, since one edit can uncover the next, and a second run must change nothing. */
  async settle(find: FindTasks): Promise<void> {
    const { workspace, files, revisions } = this.scope;
    const isNew = (task: Task): boolean => !this.#reasons.has(this.#keyOf(task));
    let tasks = find(workspace.project, files);
    while ((tasks = tasks.filter((task) => isNew(task) && this.#mayEdit(task))).length > 0) {
      const spawnAround = aroundFinder(workspace.project.analyze().spawns);
      for (const task of tasks) task.spawn = spawnAround(task.at);
      const round = await planRound(tasks, {
        ...this.scope,
        owns: (file) => this.scope.owns(file) && !this.errors.has(file),
      });
      for (const [task, reason] of round.left) this.#reasons.set(this.#keyOf(task), reason);
      const planned = tasks.filter(isNew);
      const tried = planned.map((task) => this.#attemptAt(task));
      const sites = planned.map(({ at, reportedAt, spawn }) => {
        const { file, start } = spawn ?? (at.file === reportedAt.file ? reportedAt : at);
        return { file, start: revisions.originalOffset(file, start) };
      });

      for (const [file, { text, edits }] of round.files) revisions.apply(file, text, edits);
      const remaining = find(workspace.project, files);
      const failed = this.#failures(tried, remaining);
      const isBroken = this.#noteBrokenFiles(round);
      if (failed.length > 0 || isBroken) {
        for (const file of round.files.keys()) revisions.undo(file);
        for (const { key } of failed) this.#reasons.set(key, NO_EFFECT);
        continue;
      }
      for (const { key } of tried) this.#reasons.set(key, NO_EFFECT);
      for (const attempt of tried) this.applied.push(attempt);
      for (const file of round.retyped) this.retyped.add(file);
      for (const { file, start } of sites)
        this.edited.set(file, (this.edited.get(file) ?? new Set<number>()).add(start));
      for (const [file, { text, edits, parts }] of round.files) {
        this.parts.set(file, [...(this.parts.get(file) ?? []), ...parts]);
        this.#noteReplaced(file, text, edits);
      }
      tasks = remaining;
    }
  }

  removeOrphans(): void {
    const { revisions } = this.scope;
    for (const [file, names] of this.#replaced) {
      for (let text; (text = revisions.textOf(file)) !== undefined;) {
        const edits = removeOrphans(new Source(file, text), names);
        if (edits.length === 0) break;
        revisions.apply(file, text, edits);
        this.#noteReplaced(file, text, edits);
      }
    }
  }

  reasonFor(task: Task): string {
    return this.#reasons.get(this.#keyOf(task)) ?? NO_EFFECT;
  }

  /** It stays the same while the code around the site changes. */
  #keyOf({ reportedAt: { file, start }, repair, lacksDepth, stripsCredentials = false }: Task): string {
    const kind = lacksDepth && repair.kind !== 'wrap' ? 'depth' : repair.kind;
    return [file, this.scope.revisions.originalOffset(file, start), kind, stripsCredentials].join();
  }

  #attemptAt(task: Task): Attempt {
    const { file, start, end } = task.at;
    const { revisions } = this.scope;
    return {
      file,
      lacksDepth: task.lacksDepth,
      key: this.#keyOf(task),
      start: revisions.originalOffset(file, start),
      end: revisions.originalOffset(file, end),
    };
  }

  /** The attempts whose site is found again, or whose new code itself reads as a spawn with no depth. */
  #failures(tried: Attempt[], remaining: Task[]): Attempt[] {
    const triedKeys = new Set(tried.map(({ key }) => key));
    const again = remaining.map((task) => this.#attemptAt(task));
    const keys = new Set(again.map(({ key }) => key));
    const fresh = again.filter(({ lacksDepth, key }) => lacksDepth && !triedKeys.has(key) && !this.#reasons.has(key));
    return tried.filter(
      ({ file, key, start, end }) =>
        keys.has(key) || fresh.some((other) => other.file === file && start < other.start && other.start < end),
    );
  }

  #mayEdit(task: Task): boolean {
    const { file } = task.at;
    if (this.scope.workspace.project.isScript(file)) {
      const advice = task.repair.kind === 'manual' ? ` ${task.repair.reason}` : '';
      this.#reasons.set(this.#keyOf(task), `Only JavaScript, TypeScript and agent files are edited.${advice}`);
      return false;
    }
    const isOwn = this.scope.files.has(file);
    const problem = isOwn ? (this.errors.get(file) ?? this.scope.whyUnwritable(file)) : undefined;
    if (isOwn && problem === undefined) return true;
    if (problem !== undefined) this.errors.set(file, problem);
    this.#reasons.set(this.#keyOf(task), problem ?? 'Its edit belongs in a function outside the given paths.');
    return false;
  }

  #noteBrokenFiles({ files }: Round): boolean {
    const { workspace, revisions } = this.scope;
    const unparsed = new Set(workspace.project.analyze().errors.map(({ file }) => file));
    const broken = [...files.keys()].filter((file) =>
      workspace.project.has(file) ? unparsed.has(file) : parseSource(file, revisions.textOf(file) ?? '').error,
    );
    for (const file of broken) this.errors.set(file, 'The file would not parse after its edits.');
    return broken.length > 0;
  }

  #noteReplaced(file: string, text: string, edits: TextEdit[]): void {
    if (file.endsWith('.md')) return;
    for (const { start, end } of edits) {
      const code = text.slice(start, end).replace(/(["'])(?:\\.|(?!\1).)*\1/g, '');
      for (const [word] of code.matchAll(/[\p{ID_Start}$_][\p{ID_Continue}$]*/gu))
        this.#replaced.set(file, (this.#replaced.get(file) ?? new Set<string>()).add(word));
    }
  }
}
