// The subagent entry points that tags and the config declare.
import type { Fn, SourceFile } from '../ir/nodes.js';
import type { Evaluation } from '../values/context.js';
import { elementsOf } from '../values/members.js';
import { filesMatching, findSymbol, splitSpec } from '../graph/symbols.js';
import type { Value } from '../values/values.js';
import { functionsIn } from '../effects/tools.js';

/** By the `subagents` entry that names them. Tagged ones are under the empty name. */
export function declaredEntries(ev: Evaluation): Map<string, Fn[]> {
  const tagged = [...ev.codebase.files.values()].flatMap((file) =>
    file.tagged.flatMap((fn) => (fn === file.top ? entriesOfFile(ev, file) : fn)),
  );
  const configured = ev.policy.config.subagents.map((spec): [string, Fn[]] => {
    const [glob, name] = splitSpec(spec);
    if (name === undefined) return [spec, filesMatching(ev, glob).flatMap((file) => entriesOfFile(ev, file))];
    const { bindings, functions } = findSymbol(ev, spec);
    return [
      spec,
      [
        ...functions,
        ...bindings.flatMap((binding) => ev.held(binding, ev.base)).flatMap((value) => runnable(ev, value)),
      ],
    ];
  });
  return new Map([['', tagged], ...configured]);
}

function entriesOfFile(ev: Evaluation, file: SourceFile): Fn[] {
  const exported = [...elementsOf(ev, { kind: 'module', file, frame: ev.base }), ...ev.held(file.commonjs, ev.base)];
  return [file.top, ...exported.flatMap((value) => runnable(ev, value))];
}

/** A function, or the methods of a class or an object. */
function runnable(ev: Evaluation, value: Value): Fn[] {
  if (value.kind === 'object') return functionsIn(elementsOf(ev, value));
  if (value.kind === 'external' && value.made) {
    const { call, frame } = value.made;
    return call.args
      .flatMap((arg) => ev.evaluate(arg, frame))
      .flatMap((arg) => (arg.kind === 'external' ? [] : runnable(ev, arg)));
  }
  if (value.kind !== 'class' && value.kind !== 'instance') return functionsIn([value]);
  const { construct, members, statics } = value.node;
  const methods = [...members.values(), ...statics.values()].flatMap(({ assignments }) =>
    assignments.map(({ value: method }) => method),
  );
  return [construct, ...methods.filter((method) => method.kind === 'function')];
}
