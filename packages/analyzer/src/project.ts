import type { Policy } from '@subagent-doctrine/policy';
import { extractJavaScript } from './languages/javascript/index.js';
import { judgeAgentFile, type AgentFile } from './languages/markdown/agent-files.js';
import { analyze } from './analyze.js';
import { byPlace, lineOf } from './ir/places.js';
import type { Layout } from './languages/javascript/resolver.js';
import { Codebase } from './graph/codebase.js';
import type { Analysis, FileError, Spawn } from './report.js';
import { DepthKey } from './effects/depth-key.js';

/** A set of files that are analysed together. It reads no source from disk. */
export class Project {
  readonly #codebase: Codebase;
  readonly #agentFiles = new Map<string, AgentFile & { text: string }>();
  readonly #errors = new Map<string, FileError>();
  #analysis: Analysis | undefined;

  constructor(
    readonly policy: Policy,
    layout: Layout = { root: policy.root, packageFiles: () => [], whyLeftOut: () => undefined },
  ) {
    this.#codebase = new Codebase(layout);
  }

  /** Adds or replaces a source file or a Markdown agent file. One that cannot be read shows in `errors`. */
  set(file: string, given: string): void {
    const text = given.startsWith('\uFEFF') ? given.slice(1) : given;
    if (text === this.textOf(file)) return;
    this.#analysis = undefined;
    if (file.endsWith('.md')) {
      const { config } = this.policy;
      this.#agentFiles.set(file, { text, ...judgeAgentFile(file, text, config, new DepthKey(config.depth)) });
      return;
    }
    const { file: source, error } = extractJavaScript(file, text);
    this.#codebase.set(source);
    if (error)
      this.#errors.set(file, {
        file,
        line: lineOf({ file: source, start: error.offset, end: error.offset }),
        message: error.message,
      });
    else this.#errors.delete(file);
  }

  delete(file: string): void {
    if (!this.has(file)) return;
    this.#analysis = undefined;
    for (const files of [this.#codebase, this.#agentFiles, this.#errors]) files.delete(file);
  }

  has(file: string): boolean {
    return this.textOf(file) !== undefined;
  }

  textOf(file: string): string | undefined {
    return (this.#codebase.files.get(file) ?? this.#agentFiles.get(file))?.text;
  }

  /** For when a tsconfig or a package.json has changed. */
  forgetResolutions(): void {
    this.#analysis = undefined;
    this.#codebase.forgetResolutions();
  }

  /** The same object until something changes. */
  analyze(): Analysis {
    if (this.#analysis) return this.#analysis;
    const code = analyze(this.policy, this.#codebase);
    const agents = [...this.#agentFiles.values()];
    let map: ReturnType<typeof code.map> | undefined;
    let spawns: Spawn[] | undefined;
    return (this.#analysis = {
      findings: [...code.findings, ...agents.flatMap(({ findings }) => findings)].sort(byPlace),
      get spawns() {
        return (spawns ??= [...(map ??= code.map()).spawns, ...agents.flatMap((agent) => agent.spawns)].sort(byPlace));
      },
      get memoryWrites() {
        return (map ??= code.map()).memoryWrites;
      },
      get subagents() {
        return (map ??= code.map()).subagents;
      },
      unresolved: code.unresolved.sort(byPlace),
      errors: [...this.#errors.values(), ...agents.flatMap(({ errors }) => errors)].sort((a, b) =>
        a.file < b.file ? -1 : 1,
      ),
    });
  }
}
