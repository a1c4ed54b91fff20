// Most files have no part in any spawn or write. However one of them is edited, it gets no finding for as long as it
// keeps out, so the analysis can wait until a file that does have a part is asked about.
import type { Policy } from '@subagent-doctrine/policy';
import { definitionsIn } from '../effects/tool-index.js';
import { wantedBy } from '../effects/wanted.js';
import type { CallGraph } from '../graph/call-graph.js';
import { filesMatching, splitSpec } from '../graph/symbols.js';
import { Idle } from '../graph/idle.js';
import { Modules } from '../graph/modules.js';
import { isWatchedCallee, type Activation, type Token } from '../graph/tokens.js';
import type { Binding, Call, Expr, Fn, SourceFile } from '../ir/nodes.js';
import { cached } from '../maps.js';

export class Bystanders {
  /** By name, the files as they were analysed. */
  readonly #analysed: Map<string, SourceFile>;
  readonly #wereOut = new Map<string, boolean>();
  readonly #areOut = new WeakMap<SourceFile, boolean>();
  #methodNames: Set<string> | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly graph: CallGraph,
  ) {
    this.#analysed = new Map(graph.files.map((file) => [file.name, file]));
  }

  /** Whether a version of a file is one. */
  has(file: SourceFile): boolean {
    return this.#wasOut(file.name) && cached(this.#areOut, file, () => this.#keepsOut(file));
  }

  /** Whether only the solver looked at the file, and nothing that leads to a site was handed to it. */
  #wasOut(name: string): boolean {
    const { graph, policy } = this;
    const isHanded = ({ self, incoming }: Activation): boolean =>
      graph.solver.tokensOf(self).some(leadsToSite) ||
      incoming.some(({ args = [], from }) => args.some((arg) => graph.tokensOf(arg, from).some(leadsToSite)));
    const isOut = (fn: Fn): boolean => !graph.details.has(fn) && !graph.activationsOf(fn).some(isHanded);
    const isListed = (spec: string): boolean =>
      filesMatching(graph.codebase, policy.root, splitSpec(spec)[0]).some((file) => file.name === name);
    return cached(this.#wereOut, name, () => {
      const file = this.#analysed.get(name);
      return file !== undefined && !policy.config.subagents.some(isListed) && functionsOf(file).every(isOut);
    });
  }

  /** Whether the file declares no subagent or tool, and names nothing that leads to a site. */
  #keepsOut(file: SourceFile): boolean {
    if (file.tagged.length > 0 || definitionsIn(file).length > 0) return false;
    const { codebase, idle: analysed } = this.graph;
    const modules = new Modules(codebase);
    const wanted = wantedBy(this.policy, modules);
    const idle = new Idle(modules, codebase.files.values(), wanted, analysed.hotNames);
    const isPlain = (expr: Expr): boolean => {
      const [declared, path] = [modules.declarationOf(expr), idle.pathOf(expr)];
      if (path?.name && wanted.package(path)) return false;
      return !declared || declared.fn.file === file || this.#isPlain(declared);
    };
    const isPlainCall = (call: Call): boolean => {
      const { callee } = call;
      if (wanted.call(call) || !isPlain(callee)) return false;
      if (callee.kind !== 'member') return true;
      // What is put in another file's list may be read from there.
      const home = modules.declarationOf(callee.object)?.fn.file ?? file;
      return (
        !this.#mayLeadToSite(callee.name) &&
        (home === file || idle.pathOf(callee) !== undefined || this.#wasOut(home.name))
      );
    };
    // What a module gives is only known name by name.
    const loadsByName = file.imports.every((node) => {
      const target = codebase.targetOf(node);
      const uses = node.into?.kind === 'binding' ? node.into.refs : [node];
      const isNamed = !target?.commonjs && uses.every(({ into }) => into?.kind === 'member');
      return !target || !node.runs || isNamed || this.#wasOut(target.name);
    });
    return (
      loadsByName && functionsOf(file).every((fn) => fn.reads.every(isPlain) && idle.busyCalls(fn).every(isPlainCall))
    );
  }

  /** Whether another file's variable holds nothing that leads to a site, and no function whose callers were read. */
  #isPlain(binding: Binding): boolean {
    const { solver, pointsTo, wrappers } = this.graph;
    const { file } = binding.fn;
    if (this.#analysed.get(file.name) !== file) return this.#wasOut(file.name);
    const isWrapper = (token: Token): boolean => token.kind === 'closure' && wrappers.has(token.fn);
    return !solver.tokensOf(pointsTo.held(binding)).some((token) => leadsToSite(token) || isWrapper(token));
  }

  /** A receiver may be known only by its type, or not at all. */
  #mayLeadToSite(method: string): boolean {
    const { hot, wrappers, pointsTo } = this.graph;
    const { activeNames, watchedNames } = pointsTo.heap;
    const methods = (): Fn[] => [...hot, ...wrappers].filter(({ into }) => into?.kind !== 'binding');
    this.#methodNames ??= new Set([...methods().map(({ name }) => name), ...activeNames, ...watchedNames]);
    return this.#methodNames.has(method);
  }
}

const functionsOf = ({ top, functions }: SourceFile): Fn[] => [top, ...functions];

const leadsToSite = (token: Token): boolean => token.isActive || isWatchedCallee(token);
