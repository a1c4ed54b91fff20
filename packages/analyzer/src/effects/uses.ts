// The calls of frameworks, as their models see them.
import { edgesOf, type Activation, type Invocation } from '../graph/tokens.js';
import type { Expr, SourceFile } from '../ir/nodes.js';
import { calleeName } from '../ir/queries.js';
import { MAX_ACCESS_PATH, MAX_NEARBY_CALLS } from '../limits.js';
import { append, cached } from '../maps.js';
import type { Framework, Use } from '../models/frameworks/framework.js';
import { frameworkOf, FRAMEWORKS } from '../models/frameworks/index.js';
import type { Evaluator } from '../values/evaluator.js';
import type { Frame } from '../values/frames.js';
import { slotsOf } from '../values/slots.js';
import { View } from '../values/view.js';
import type { Context } from './context.js';

export interface FrameworkCall {
  invocation: Invocation;
  framework: Framework;
  callee: string;
}

export const importsOf = ({ imports, language }: SourceFile, { modules }: Framework): boolean =>
  imports.some(({ specifier }) => modules.test(language.moduleName(specifier)));

export class Uses {
  readonly calls: FrameworkCall[] = [];
  readonly #byActivation = new Map<Activation, FrameworkCall[]>();
  readonly #records = new Map<string, View[]>();

  constructor(
    private readonly context: Context,
    invocations: Invocation[],
  ) {
    const { files } = context.graph;
    const spelled = FRAMEWORKS.filter(
      (framework) =>
        framework.spelled &&
        files.some((file) => importsOf(file, framework) || framework.host?.folder?.test(file.name)),
    );
    for (const invocation of invocations) {
      const { call, externals, links } = invocation;
      if (spelled.length === 0 && !externals.some(({ isWatched }) => isWatched)) continue;
      const own = externals.flatMap((callee): FrameworkCall | [] => {
        const framework = callee.isWatched ? frameworkOf(callee) : undefined;
        return framework ? { invocation, framework, callee: callee.name } : [];
      });
      const mayBeSpelled = own.length === 0 && call.callee.kind === 'member' && !links.some(({ args }) => args);
      for (const framework of mayBeSpelled && !call.written ? spelled : []) {
        const callee = spelling(call.callee, MAX_ACCESS_PATH);
        if (framework.spelled?.test(callee)) own.push({ invocation, framework, callee });
      }
      for (const each of own) append(this.#byActivation, invocation.activation, each);
      this.calls.push(...own);
    }
  }

  of(known: FrameworkCall, frame?: Frame, ev = this.context.ev): Use {
    const { invocation, framework, callee } = known;
    const { call, activation } = invocation;
    const { graph, plugins } = this.context;
    const own = frame ?? ev.frames.closed(activation);
    const isLike = (pattern: RegExp) => (other: FrameworkCall) =>
      other.framework === framework && pattern.test(other.callee);
    return {
      callee,
      self: new View(ev, slotsOf([call.callee], own)),
      argument: (position) => new View(ev, slotsOf(call.args.slice(position, position + 1), own)),
      isInPlugin: () => plugins.of(framework, call).length > 0,
      all: (pattern) => this.calls.filter(isLike(pattern)).map((other) => this.of(other, undefined, ev)),
      nearest: (pattern) => this.#nearest(ev, own, isLike(pattern)),
      named: (key) => cached(this.#records, key, () => recordsUnder(this.context.ev, key)),
      setting: (name, ...path) => {
        const { value, problem } = graph.codebase.resolver.settings.nearest(call.file.name, name, path);
        if (problem !== undefined) this.context.cannotTell(call, problem);
        return value;
      },
    };
  }

  /** Down the calls first, and then down those of the callers. */
  #nearest(ev: Evaluator, start: Frame, isWanted: (call: FrameworkCall) => boolean): Use[] {
    const seen = new Set<Activation>();
    let tops = [start];
    for (let up = 0; up < MAX_NEARBY_CALLS; up++) {
      let frames = tops;
      for (let down = 0; down < MAX_NEARBY_CALLS; down++) {
        frames = frames.filter(({ activation }) => seen.size < seen.add(activation).size);
        const found = frames.flatMap((frame) =>
          (this.#byActivation.get(frame.activation) ?? []).filter(isWanted).map((each) => this.of(each, frame, ev)),
        );
        if (found.length > 0) return found;
        frames = frames.flatMap((frame) =>
          [...frame.activation.invocations.values()].flatMap(edgesOf).map((edge) => ev.frames.enter(edge, frame)),
        );
      }
      tops = tops.flatMap(({ activation }) =>
        ev.frames.callersOf(activation).map(({ from }) => ev.frames.closed(from)),
      );
    }
    return [];
  }
}

/** A callee as it is written, with a variable replaced by the call or the property that it was given. */
function spelling(expr: Expr, steps: number): string {
  if (steps === 0) return '';
  if (expr.kind === 'member') return `${spelling(expr.object, steps - 1)}.${expr.name}`;
  if (expr.kind === 'call') return `${calleeName(expr)}()`;
  if (expr.kind !== 'ref') return '';
  const [only, other] = expr.binding.assignments;
  return (only && !other && spelling(only.value, steps - 1)) || expr.binding.name;
}

/** What the records at the files' top levels hold under a key. A function stands for what it returns. */
function recordsUnder(ev: Evaluator, key: string): View[] {
  return ev.graph.files.flatMap((file) => {
    const frame = ev.frames.closed(ev.graph.top(file));
    const records = file.text.includes(key)
      ? [...file.topLevel.values()].flatMap(({ assignments }) => assignments)
      : [];
    return records.flatMap(({ value }) =>
      (value.kind === 'object' ? value.entries : []).flatMap((entry) =>
        entry.key === key ? new View(ev, [{ expr: entry.value, frame }]).result() : [],
      ),
    );
  });
}
