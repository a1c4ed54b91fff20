// The results of the library functions that paths, prompts and options pass through.
import os from 'node:os';
import { posix } from 'node:path';
import type { ArrayExpr, Call, Entry, Spread } from '../ir/nodes.js';
import { ADAPTERS } from '../models/spawners.js';
import { mayWrap } from '../graph/callbacks.js';
import { spellAll, valuesOf, type Evaluation } from './context.js';
import { elementOf, flatten, property } from './lists.js';
import { elementsOf, packageValue, toPosix } from './members.js';
import { hasHole, isHole } from './texts.js';
import { constant, implied, isExternal, isNullish, isText, UNKNOWN } from './values.js';
import type { External, Frame, Slot, Value } from './values.js';

type Builtin = (ev: Evaluation, args: [Slot, ...Slot[]], call: Call) => Value[];

const same: Builtin = (ev, [first]) => valuesOf(ev, first);

function onText(compute: (parts: string[], ev: Evaluation, args: [Slot, ...Slot[]], call: Call) => string): Builtin {
  return (ev, args, call) =>
    spellAll(ev, flatten(ev, args)).map((parts) => constant(compute(parts.map(toPosix), ev, args, call), call));
}

/** Of a path that ends in a hole, neither its folder nor its name is known until a caller fills the hole. */
function onPathPart(part: (path: string) => string): Builtin {
  return onText(([path = ''], ev, [slot]) => {
    if (!isHole(path)) return part(path);
    const open = ev.texts.holesIn(path).flatMap(({ values }) => values.filter((value) => value.kind === 'open'));
    return ev.texts.hole({ values: [UNKNOWN, ...open], slot });
  });
}

function resolvePath(parts: string[]): string {
  return posix.join(
    ...parts.slice(
      Math.max(
        0,
        parts.findLastIndex((part) => /^(?:[A-Za-z]:)?\//.test(part)),
      ),
    ),
  );
}

const besideFile = onText(([path = ''], _ev, _args, call) =>
  path.startsWith('.') ? posix.join(toPosix(call.file.name), '..', path) : path,
);

const url = onText(([path = '', base]) => {
  const local = path.replace(/^file:\/\//, '');
  if (base === undefined || /^\w+:\/\//.test(local)) return local;
  return resolvePath([base.endsWith('/') || isHole(base) ? base : posix.dirname(base), local]);
});

export function listOf(source: Slot): Value {
  const expr = implied<Spread>(source.expr, { kind: 'spread', value: source.expr });
  return { kind: 'list', items: [{ expr, frame: source.frame }] };
}

/** The list of what `mapper` gives for each element of `source`. */
export function mapped(call: Call, source: Slot, mapper: Slot): Value {
  const expr: Call = { ...call, callee: mapper.expr, args: [elementOf(source.expr)] };
  return { kind: 'list', items: [{ expr, frame: mapper.frame }] };
}

const copyList: Builtin = (_ev, [source, mapper], call) => [mapper ? mapped(call, source, mapper) : listOf(source)];

const merge: Builtin = (_ev, args, call) => {
  const owner = { ...call, kind: 'object' as const, entries: [] };
  const entries = args.map(({ expr }): Entry => ({
    kind: 'entry',
    start: expr.start,
    end: expr.end,
    key: undefined,
    value: expr,
    owner,
  }));
  return [{ kind: 'object', entries, frame: args[0].frame, origin: call }];
};

const entriesOf: Builtin = (_ev, [{ expr, frame }]) => {
  const pair = implied<ArrayExpr>(expr, {
    kind: 'array',
    items: [implied(expr, { kind: 'unknown' }), elementOf(expr)],
  });
  return [{ kind: 'list', items: [{ expr: pair, frame }] }];
};

/** Only the plain copy, `Object.fromEntries(Object.entries(x))`, is known. A filter may drop anything. */
const fromEntries: Builtin = (ev, [{ expr, frame }]) => {
  const isCopy =
    expr.kind === 'call' && ev.evaluate(expr.callee, frame).some((callee) => isExternal(callee, '', 'Object.entries'));
  return isCopy && expr.args[0] ? ev.evaluate(expr.args[0], frame) : [UNKNOWN];
};

const format: Builtin = (ev, [parts], call) => {
  const given = ['dir', 'base', 'name', 'ext'].map((key) => property(parts, key));
  const isGiven = given.map((slot) => !valuesOf(ev, slot).every(isNullish));
  return spellAll(ev, given).map((pick) => {
    const [dir = '', base = '', name = '', ext = ''] = pick.map((part, index) => (isGiven[index] ? part : ''));
    return constant(posix.format({ dir, base, name, ext }), call);
  });
};

const importModule: Builtin = (ev, [source], call) =>
  valuesOf(ev, source).map((value) => {
    if (!isText(value) || hasHole(value.value)) return UNKNOWN;
    const resolution = ev.codebase.resolver.resolve(call.file.name, value.value);
    const file = resolution.kind !== 'file' ? undefined : ev.codebase.files.get(resolution.file);
    return file ? { kind: 'module', file, frame: ev.base } : packageValue(value.value);
  });

const temporary = (call: Call): Value[] => [
  { kind: 'label', label: 'temp', name: 'the temporary folder', origin: call },
];
const makeTemporary = onText(([prefix = ''], ev, [slot]) => prefix + ev.texts.hole({ values: [UNKNOWN], slot }));

const WITH_ARGUMENTS: Partial<Record<string, Builtin>> = {
  'path:join': onText((parts) => posix.join(...parts)),
  'path:resolve': onText(resolvePath),
  'path:normalize': same,
  'path:format': format,
  'path:dirname': onPathPart((path) => posix.dirname(path)),
  'path:basename': onPathPart((path) => posix.basename(path)),
  'url:fileURLToPath': same,
  'url:pathToFileURL': same,
  'url:URL': url,
  ':URL': url,
  ':require.resolve': besideFile,
  ':import.meta.resolve': besideFile,
  ':import': importModule,
  'fs:realpath': same,
  'fs:realpathSync': same,
  'fs:mkdtemp': makeTemporary,
  'fs:mkdtempSync': makeTemporary,
  'bun:file': same,
  'util:promisify': same,
  ':String': same,
  ':String.raw': same,
  ':Buffer.from': same,
  ':structuredClone': same,
  ':Object.freeze': same,
  ':Object.assign': merge,
  ':Object.values': (_ev, [{ expr, frame }]) => [{ kind: 'list', items: [{ expr: elementOf(expr), frame }] }],
  ':Object.entries': entriesOf,
  ':Object.fromEntries': fromEntries,
  ':Array.from': copyList,
  ':Set': copyList,
  ':Map': copyList,
  ':Promise.resolve': same,
  ':Promise.all': same,
  ':JSON.stringify': (ev, [slot], call) => [
    constant(ev.texts.hole({ values: valuesOf(ev, slot), slot, isJson: true }), call),
  ],
  'process:env.get': (ev, [name], call) => elementsOf(ev, environment(call), valuesOf(ev, name), call),
  'dedent:': same,
  'ts-dedent:dedent': same,
  'common-tags:stripIndent': same,
  [`${ADAPTERS}:withDoctrine`]: (ev, [wrapped]) => [
    ...valuesOf(ev, wrapped),
    { kind: 'label', label: 'doctrine', name: 'withDoctrine' },
  ],
};

const environment = (origin: Call): External => ({ kind: 'external', module: 'process', name: 'env', origin });

const WITHOUT_ARGUMENTS: Partial<Record<string, (ev: Evaluation, call: Call) => Value[]>> = {
  'process:cwd': (ev, call) => [constant(toPosix(ev.policy.root), call)],
  'process:env.toObject': (_ev, call) => [environment(call)],
  'os:tmpdir': (_ev, call) => temporary(call),
  // Home differs from machine to machine, unless the config itself speaks of it.
  'os:homedir': (ev, call) => [
    ev.policy.config.memory.root.startsWith('~') ? constant(toPosix(os.homedir()), call) : UNKNOWN,
  ],
  ':Map': () => [{ kind: 'list', items: [] }],
  ':Set': () => [{ kind: 'list', items: [] }],
};

const SAME_MODULE = /^(?:(path)(?:\/posix|\/win32|e)?|(fs)(?:\/promises|-extra)?)$/;

/** The result of a call into a package or a global. */
export function callExternal(ev: Evaluation, callee: External, call: Call, frame: Frame, args: Slot[]): Value[] {
  const key = `${callee.module.replace(SAME_MODULE, '$1$2')}:${callee.name.replace(/^(?:posix|win32|promises)\./, '')}`;
  const [first, ...rest] = args;
  const known = first ? WITH_ARGUMENTS[key]?.(ev, [first, ...rest], call) : WITHOUT_ARGUMENTS[key]?.(ev, call);
  if (known) return known;
  const result: External = { ...callee, name: `${callee.name}()`, made: { call, frame, callee }, origin: call };
  const mayBeFunction = first?.expr.kind === 'function' || first?.expr.kind === 'ref' || first?.expr.kind === 'member';
  const wraps = mayBeFunction && mayWrap(call, callee);
  return wraps ? [result, ...valuesOf(ev, first).filter((value) => value.kind === 'function')] : [result];
}
