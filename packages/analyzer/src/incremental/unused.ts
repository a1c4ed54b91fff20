// The helpers that are written and not used yet. They do nothing and nothing names them, so no finding depends on them.
import { lazy } from '@subagent-doctrine/policy';
import type { Codebase } from '../graph/codebase.js';
import type { Idle } from '../graph/idle.js';
import type { Binding, Import, SourceFile } from '../ir/nodes.js';

export function unusedHelpers(codebase: Codebase, idle: Idle, file: SourceFile): Set<Binding> {
  const others = [...codebase.files.values()].filter(({ name }) => name !== file.name);
  const isReadWhole = lazy(() => isSearched(codebase, others, file));
  const bindingsOf = (binding: Binding): Binding[] => {
    const { name, refs, assignments } = binding;
    const [only, other] = assignments;
    const exported = file.exports.get(name);
    if (only?.value.kind !== 'function' || other || refs.some(({ into }) => !exported || into !== exported)) return [];
    if (file.tagged.includes(only.value) || !idle.isIdleFunction(only.value)) return [];
    if (!exported) return [binding];
    const isReached = refs.length === 0 || others.some(({ text }) => text.includes(name)) || isReadWhole();
    return isReached ? [] : [binding, exported];
  };
  return new Set([...file.topLevel.values()].flatMap(bindingsOf));
}

/** Whether some code may get at a file's exports without their names. */
function isSearched(codebase: Codebase, others: SourceFile[], file: SourceFile): boolean {
  const exporters = new Set([file.name]);
  for (const name of exporters)
    for (const other of others)
      for (const node of other.imports) {
        if (codebase.targetOf(node)?.name !== name) continue;
        if (other.stars.includes(node)) exporters.add(other.name);
        else if (!isReadByName(node)) return true;
      }
  return false;
}

function isReadByName({ into }: Import): boolean {
  if (into?.kind !== 'binding') return into === undefined || into.kind === 'member';
  return !into.isExport && into.refs.every((ref) => ref.into?.kind === 'member');
}
