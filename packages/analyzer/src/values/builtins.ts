// The results of the library functions that paths, prompts and options pass through.
import os from 'node:os';
import { posix } from 'node:path';
import { literal } from '../ir/implied.js';
import type { Call, Primitive } from '../ir/nodes.js';
import { ADAPTERS } from '../models/spawners.js';
import type { Evaluator } from './evaluator.js';
import type { Frame } from './frames.js';
import { elementsOf, toPosix } from './members.js';
import { flatten, property, slotsOf, spellAll, valuesOf } from './slots.js';
import { hasHole, isHole } from './texts.js';
import { constant, isExternal, isNullish, UNKNOWN, type External, type Slot, type Value } from './values.js';

type Builtin = (ev: Evaluator, args: [Slot, ...Slot[]], call: Call) => Value[];

const same: Builtin = (ev, [first]) => valuesOf(ev, first);

function onText(compute: (parts: string[], ev: Evaluator, args: [Slot, ...Slot[]], call: Call) => string): Builtin {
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

const merge: Builtin = (ev, args, call) => {
  // A function that is given properties is still that function.
  const functions = valuesOf(ev, args[0]).filter(({ kind }) => kind === 'function');
  const parts = args.map((slot) => ({ ...slot, key: undefined, isStored: false }));
  return functions.length > 0 ? functions : [{ kind: 'object', parts, frame: args[0].frame, origin: call }];
};

/** A conversion, of what is known in full. */
function converted(convert: (value: Primitive) => Primitive): Builtin {
  return (ev, [first], call) =>
    valuesOf(ev, first).map((value) => {
      const isKnown = value.kind === 'constant' && !hasHole(String(value.value));
      return isKnown
        ? constant(convert(value.value), call)
        : { kind: 'unknown', source: { expr: call, frame: first.frame } };
    });
}

/** `Object.fromEntries(Object.entries(x))` is a copy. Anything else may drop or rename what it likes. */
const fromEntries: Builtin = (ev, [{ expr, frame }], call) => {
  const isCopy =
    expr.kind === 'call' && ev.evaluate(expr.callee, frame).some((callee) => isExternal(callee, '', 'Object.entries'));
  return isCopy && expr.args[0] ? ev.evaluate(expr.args[0], frame) : [UNKNOWN, ...ev.modelled(call, frame)];
};

const format: Builtin = (ev, [parts], call) => {
  const given = ['dir', 'base', 'name', 'ext'].map((key) => property(parts, key));
  const isGiven = given.map((slot) => !valuesOf(ev, slot).every(isNullish));
  return spellAll(ev, given).map((pick) => {
    const [dir = '', base = '', name = '', ext = ''] = pick.map((part, index) => (isGiven[index] ? part : ''));
    return constant(posix.format({ dir, base, name, ext }), call);
  });
};

/** The words of a command line, without their quotes. */
const words: Builtin = (ev, [slot], call) =>
  spellAll(ev, [slot]).map(([line = '']) => ({
    kind: 'list',
    items: (line.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) => ({
      expr: literal(call, word.replace(/(["'])(.*?)\1/gs, '$2')),
      frame: slot.frame,
    })),
  }));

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
  'fs:realpath': same,
  'fs:realpathSync': same,
  'fs:mkdtemp': makeTemporary,
  'fs:mkdtempSync': makeTemporary,
  'bun:file': same,
  'util:promisify': same,
  ':String': same,
  ':String.raw': same,
  ':Buffer.from': same,
  ':Object.assign': merge,
  ':Object.fromEntries': fromEntries,
  ':Number': converted(Number),
  ':parseInt': converted((value) => Number.parseInt(String(value))),
  ':Number.parseInt': converted((value) => Number.parseInt(String(value))),
  ':Boolean': converted(Boolean),
  ':isNaN': converted((value) => Number.isNaN(Number(value))),
  ':Number.isNaN': converted(Number.isNaN),
  ':Number.isFinite': converted(Number.isFinite),
  ':Number.isInteger': converted(Number.isInteger),
  ':JSON.stringify': (ev, [slot], call) => [
    constant(ev.texts.hole({ values: valuesOf(ev, slot), slot, isJson: true }), call),
  ],
  'process:env.get': (ev, [name], call) => elementsOf(ev, environment(call), valuesOf(ev, name), call),
  'python:shlex:split': words,
  'python:pathlib:Path.with_suffix': onText(
    ([path = '', suffix = '']) => path.replace(/(?<=[^/])\.[^./]*$/, '') + suffix,
  ),
  'dedent:': same,
  'ts-dedent:dedent': same,
  'common-tags:stripIndent': same,
  [`${ADAPTERS}:withDoctrine`]: (ev, [wrapped]) => [
    ...valuesOf(ev, wrapped),
    { kind: 'label', label: 'doctrine', name: 'withDoctrine' },
  ],
};

const environment = (origin: Call): External => ({ kind: 'external', module: 'process', name: 'env', origin });

const WITHOUT_ARGUMENTS: Partial<Record<string, (ev: Evaluator, call: Call) => Value[]>> = {
  'process:cwd': (ev, call) => [constant(toPosix(ev.policy.root), call)],
  'process:env.toObject': (_ev, call) => [environment(call)],
  'os:tmpdir': (_ev, call) => temporary(call),
  // Home differs from machine to machine, unless the config itself speaks of it.
  'os:homedir': (ev, call) => {
    const { memory } = ev.policy.config;
    return [
      [memory, ...memory.also].some(({ root }) => root.startsWith('~'))
        ? constant(toPosix(os.homedir()), call)
        : UNKNOWN,
    ];
  },
};

const SAME_MODULE = /^(?:(path)(?:\/posix|\/win32|e)?|(fs)(?:\/promises|-extra)?)$/;

/** The result of a call into a package or a global, if it is one of those above. */
export function callBuiltin(ev: Evaluator, callee: External, call: Call, frame: Frame): Value[] | undefined {
  const key = `${callee.module.replace(SAME_MODULE, '$1$2')}:${callee.name.replace(/^(?:posix|win32|promises)\./, '')}`;
  const [first, ...rest] = slotsOf(call.args, frame);
  return first ? WITH_ARGUMENTS[key]?.(ev, [first, ...rest], call) : WITHOUT_ARGUMENTS[key]?.(ev, call);
}
