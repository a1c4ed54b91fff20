// Children that are declared to a framework, which starts them when a model asks.
import type { Expr } from '../ir/nodes.js';
import { addNew } from '../maps.js';
import type { Child } from '../models/frameworks/framework.js';
import type { Frame } from '../values/frames.js';
import type { Value } from '../values/values.js';
import type { View } from '../values/view.js';
import { readAgent } from './agent-reading.js';
import type { Context } from './context.js';
import type { SpawnSite } from './spawn.js';
import { descendants, summarise, type Reading } from './summaries.js';
import type { FrameworkCall, Uses } from './uses.js';

interface Declarations extends Reading {
  children: Child[];
}

/** `adapted` is what the calls of `withDoctrine` are handed. */
export function declaredChildren(context: Context, uses: Uses, known: FrameworkCall, adapted: Value[]): SpawnSite[] {
  const { invocation, framework, callee } = known;
  const { call } = invocation;
  const read = (frame: Frame): Declarations => {
    const children = framework.children?.of(uses.of(known, frame)) ?? [];
    const values = children.flatMap(({ definition }) => definition?.values ?? []);
    return { children, open: values.filter((value) => value.kind === 'open'), key: '' };
  };
  const seen = new Set<unknown>();
  return descendants(summarise(context, invocation, read)).flatMap((node) =>
    node.reading.children.flatMap((child): SpawnSite | [] => {
      const view = child.definition;
      const [value, made] = view ? writtenAs(view) : [];
      const isAsked = node.children.length > 0 && view?.values.some(({ kind }) => kind === 'open');
      if (view && !made && !isAsked && view.isWritten && view.isHidden)
        context.cannotTell(call, 'The definitions of its child agents cannot be seen into.');
      const isInFunction = value?.kind === 'object' && value.frame.activation.outer;
      if ((view && !made) || !addNew(seen, isInFunction ? value : (made ?? child.name))) return [];

      const definition = made ?? call;
      const isManaged = !view || isAdapted(view, adapted);
      const form = 'definition';
      const reading = readAgent(context, child, { framework, form, call, top: definition, isManaged });
      if (!view && reading.bodies.length === 0) return [];
      const root = { ...node, reading, parent: undefined, children: [], repeats: [], isRepeat: false };
      const name = child.name ?? (definition.into?.kind === 'binding' ? definition.into.name : 'child agent');
      const route = callee === 'agentFile' ? 'agent-file' : framework.name;
      return { invocation, call, root, under: node, route, name, definition, framework, isBuiltIn: !view };
    }),
  );
}

/** The object that defines a child, or the call of its framework that makes it. */
function writtenAs(view: View): [Value, Expr] | [] {
  for (const value of view.values) {
    if (value.kind === 'object' && value.origin) return [value, value.origin];
    if (value.kind === 'external' && value.made && value.name.endsWith('Agent()')) return [value, value.made.call];
  }
  return [];
}

function isAdapted(view: View | undefined, adapted: Value[]): boolean {
  const isOne = (value: Value): boolean =>
    (value.kind === 'label' && value.label === 'doctrine') ||
    (value.kind === 'object' && adapted.some((each) => each.kind === 'object' && each.origin === value.origin));
  return view !== undefined && (view.values.some(isOne) || isAdapted(view.parent, adapted));
}
