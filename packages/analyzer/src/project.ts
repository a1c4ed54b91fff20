import { lazy, type Policy } from '@subagent-doctrine/policy';
import { analyze } from './analyze.js';
import { Codebase } from './graph/codebase.js';
import { Bystanders } from './incremental/bystanders.js';
import { KeptFindings } from './incremental/kept-findings.js';
import { unread } from './ir/builder.js';
import type { Extraction } from './ir/language.js';
import { byPlace, lineOf } from './ir/places.js';
import { extractJavaScript } from './languages/javascript/index.js';
import type { Layout } from './languages/javascript/resolver.js';
import { kindOf } from './languages/kinds.js';
import { extractAgentFile } from './languages/markdown/agent-files.js';
import { isCommandFile } from './languages/markdown/commands.js';
import { Scripts } from './languages/scripts.js';
import type { Analysis, Binding, FileError, Finding } from './report.js';

/** A set of files that are analysed together. It reads no source from disk. */
export class Project {
  readonly #codebase: Codebase;
  readonly #scripts: Scripts;
  readonly #errors = new Map<string, FileError>();
  readonly #tooLarge = new Set<string>();
  #analysis: Analysis | undefined;
  #bindings: (() => Binding[]) | undefined;
  #kept: KeptFindings | undefined;
  #bystanders: Bystanders | undefined;

  constructor(
    readonly policy: Policy,
    layout: Layout = { root: policy.root, packageFiles: () => [], whyLeftOut: () => undefined },
  ) {
    this.#codebase = new Codebase(layout);
    this.#scripts = new Scripts(layout);
  }

  /** Adds or replaces a source file or a Markdown file. One that cannot be read shows in `errors` or in `warnings`. */
  set(file: string, given: string): void {
    const text = given.startsWith('\uFEFF') ? given.slice(1) : given;
    const wasTooLarge = this.#tooLarge.delete(file);
    if (text === this.textOf(file) && !wasTooLarge) return;
    const [kept, bystanders] = [this.#kept, this.#bystanders];
    this.#forget();
    const kind = kindOf(file, () => text) ?? 'javascript';
    if (kind === 'javascript') {
      const [before, extraction] = [this.#codebase.files.get(file), extractJavaScript(file, text)];
      const isEdit = before !== undefined && !this.isScript(file);
      if (isEdit && kept?.replace(before, extraction.file)) this.#kept = kept;
      // A script may have lost its first line.
      this.#scripts.delete(file);
      this.#add(extraction);
      if (this.#kept ?? (isEdit && bystanders?.has(extraction.file))) this.#bystanders = bystanders;
    } else if (kind !== 'markdown' || isCommandFile(file)) {
      this.#scripts.set(file, { kind, text });
    } else {
      this.#add(extractAgentFile(file, text));
    }
  }

  /** Adds a Python or shell file whose text cannot be had. */
  setUnreadable(file: string, kind: 'python' | 'shell', problem: string): void {
    this.#forget();
    this.#scripts.set(file, { kind, text: '', problem });
  }

  /** Adds a JavaScript file that is too large to read. Most are generated, so it is an error only where it is used. */
  setTooLarge(file: string, problem: string): void {
    this.#forget();
    this.#tooLarge.add(file);
    this.#add(unread(extractJavaScript(file, '').file, problem, 0));
  }

  delete(file: string): void {
    if (!this.has(file)) return;
    this.#forget();
    for (const files of [this.#codebase, this.#scripts, this.#errors, this.#tooLarge]) files.delete(file);
  }

  has(file: string): boolean {
    return this.textOf(file) !== undefined;
  }

  /** Whether a file is Python, a shell script or Markdown with commands. */
  isScript(file: string): boolean {
    return this.#scripts.textOf(file) !== undefined;
  }

  textOf(file: string): string | undefined {
    return this.#scripts.textOf(file) ?? this.#codebase.files.get(file)?.text;
  }

  /** For when a tsconfig or a package.json has changed. */
  forgetResolutions(): void {
    this.#forget();
    this.#codebase.forgetResolutions();
  }

  /** How much of each spawn the runtime holds, for `fix`. */
  bindings(): Binding[] {
    this.analyze();
    return this.#bindings?.() ?? [];
  }

  /** The findings of `analyze`, for an editor. An edit that cannot change them only moves them. */
  findings(): Finding[] {
    return this.#kept?.latest ?? this.analyze().findings;
  }

  /** False where it is known without an analysis that a file has no finding, and no site of one. */
  mayHaveFindings(file: string): boolean {
    const source = this.#kept ? undefined : this.#codebase.files.get(file);
    return !source || !this.#bystanders?.has(source);
  }

  /** Why a JavaScript or TypeScript file cannot be analysed. */
  errorIn(file: string): FileError | undefined {
    return this.#errors.get(file);
  }

  /** The same object until something changes. */
  analyze(): Analysis {
    if (this.#analysis) return this.#analysis;
    // The last graph may go before the next is built.
    this.#forget();
    for (const extraction of this.#scripts.extractions()) this.#add(extraction);
    const code = analyze(this.policy, this.#codebase);
    this.#bindings = lazy(code.bindings);
    // An old script that no subagent leads to breaks no gate. One that a subagent does lead to is unresolved.
    const reached = new Set(code.unresolved.map(({ file }) => file));
    const isWarning = ({ file }: FileError): boolean =>
      !reached.has(file) && (this.isScript(file) || (this.#tooLarge.has(file) && !this.#codebase.isImported(file)));
    const errors = [...this.#errors.values()].sort((a, b) => (a.file < b.file ? -1 : 1));
    const findings = code.findings.map((finding) => this.#reworded(finding));
    this.#kept = new KeptFindings(this.policy, code.graph, findings.sort(byPlace));
    this.#bystanders = new Bystanders(this.policy, code.graph);
    let map: ReturnType<typeof code.map> | undefined;
    return (this.#analysis = {
      findings,
      get spawns() {
        return (map ??= code.map()).spawns;
      },
      get memoryWrites() {
        return (map ??= code.map()).memoryWrites;
      },
      get subagents() {
        return (map ??= code.map()).subagents;
      },
      unresolved: code.unresolved.filter(({ file }) => !this.#errors.has(file)).sort(byPlace),
      errors: errors.filter((error) => !isWarning(error)),
      warnings: errors.filter(isWarning),
    });
  }

  #forget(): void {
    this.#analysis = this.#bindings = this.#kept = this.#bystanders = undefined;
  }

  #add({ file, error }: Extraction): void {
    this.#codebase.set(file);
    if (!error) return void this.#errors.delete(file.name);
    const line = lineOf({ file, start: error.offset, end: error.offset });
    this.#errors.set(file.name, { file: file.name, line, message: error.message });
  }

  /** A finding in another language speaks of that language, and is not repaired by an edit. */
  #reworded(finding: Finding): Finding {
    const { rewordings } = this.#codebase.files.get(finding.file)?.language ?? {};
    if (!rewordings) return finding;
    const { env } = this.policy.config.depth;
    const reword = (text: string): string =>
      rewordings.reduce((each, [from, to]) => each.replace(from, to.replaceAll('VARIABLE', env)), text);
    const advice = reword(finding.advice);
    const repair = finding.repair && { kind: 'manual' as const, reason: advice };
    return { ...finding, problem: reword(finding.problem), advice, repair, repairAt: undefined };
  }
}
