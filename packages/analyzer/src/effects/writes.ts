// Calls that change canonical memory.
import { posix } from 'node:path';
import type { External, Invocation } from '../graph/tokens.js';
import type { AccessPath } from '../ir/language.js';
import type { Call } from '../ir/nodes.js';
import { encloses } from '../ir/queries.js';
import { splitSpec } from '../graph/symbols.js';
import { cached } from '../maps.js';
import { WRITE_FLAG_CONSTANT, WRITERS, type Writer } from '../models/writers.js';
import type { Evaluator } from '../values/evaluator.js';
import { valuesOf } from '../values/slots.js';
import { itemAt, property, slotsOf } from '../values/slots.js';
import { membersOf } from '../values/members.js';
import { fillHoles, isHole } from '../values/texts.js';
import type { Frame } from '../values/frames.js';
import { constant, distinct, isNullish, isText, type Open, type Value } from '../values/values.js';

import { View } from '../values/view.js';
import { mayFill, type Context } from './context.js';
import { byPieces, byVagueness } from './suppliers.js';
import { launcherOf, openIn, optionOf, readLaunch, type Launch } from './launch.js';
import { listedAs } from './recognise.js';
import { ancestry, descendants, summarise, type Reader, type Reading, type Summary } from './summaries.js';

export interface WriteSite {
  /** The call into the file system. */
  invocation: Invocation;
  /** The call where the canonical path meets the write or its wrapper. */
  meeting: Summary<WriteReading>;
  /** The callers under which the path is canonical. */
  route: Summary<WriteReading>;
  target: string;
}

export interface Writes {
  canonical: WriteSite[];
  /** Writes to a file whose name cannot be computed. */
  unknown: { invocation: Invocation; route: Summary<WriteReading> }[];
}

interface WriteReading extends Reading {
  target: string | undefined;
  isUnknown: boolean;
}

/** The paths that a call changes, and what else a caller may decide about it. */
type Changes = (frame: Frame) => { paths: { text: string; removes?: boolean }[]; undecided?: Value[] };

export function findWrites(context: Context, invocations: Invocation[]): Writes {
  const { wanted, elsewhere } = context;
  const writes: Writes = { canonical: [], unknown: [...elsewhere.values()].flat() };
  const settled = new Map<Call, Writes['unknown']>();
  const unsettled = new Set<Call>();
  for (const invocation of invocations.filter(({ call }) => !elsewhere.has(call))) {
    const { call } = invocation;
    const read = readerOf(context, invocation);
    if (!read) continue;
    const unknown = cached(settled, call, () => []);
    for (const route of descendants(summarise(context, invocation, read, { holes: 'receiver' }))) {
      const { target, isUnknown } = route.reading;
      if (wanted.active.has(route.activation.fn) || target !== undefined) unsettled.add(call);
      if (route.children.length > 0 || route.isRepeat) continue;
      if (target === undefined) {
        if (!isUnknown) continue;
        for (const list of [writes.unknown, unknown]) list.push({ invocation, route });
        // The orchestrator may write anywhere, so there it matters who gets to the write.
        if (context.isOrchestrator(route.call.file)) unsettled.add(call);
        continue;
      }
      const summaries = ancestry(route);
      const meeting = summaries.findLast(({ reading }) => reading.target === target) ?? route;
      writes.canonical.push({ invocation, meeting, route, target });
      wanted.hot.add(route.activation.fn);
      for (const { activation } of summaries) wanted.active.add(activation.fn);
    }
  }
  for (const [call, unknown] of settled) if (!unsettled.has(call)) elsewhere.set(call, unknown);
  return writes;
}

function readerOf(context: Context, invocation: Invocation): Reader<WriteReading> | undefined {
  const { ev, writers } = context;
  const { call, externals } = invocation;
  const { call: spec, pathArg } = listedAs(writers, invocation) ?? {};
  if (spec !== undefined && pathArg === undefined)
    return () => ({ target: splitSpec(spec)[1], isUnknown: false, open: [], key: '' });
  // What a configured writer does inside is that same write.
  if (writers.some(({ symbol }) => symbol?.functions.some((fn) => encloses(fn, call.fn)))) return undefined;
  const changes: Changes | undefined =
    pathArg === undefined
      ? externals.map((callee) => (callee.isWatched ? changesOf(ev, call, callee) : undefined)).find(Boolean)
      : (frame) => fileChanges(ev, call, { paths: [pathArg] }, frame);
  return changes && ((frame) => readWrite(context, changes(frame)));
}

function readWrite(context: Context, { paths, undecided = [] }: ReturnType<Changes>): WriteReading {
  const { ev, memory } = context;
  const verdicts = paths.map(({ text, removes }) => memory.judge(text, removes));
  const target = verdicts.find((verdict) => typeof verdict === 'object')?.target;
  const texts = paths.map(({ text }) => text);
  const decisive = openIn(
    ev,
    texts.flatMap((text) => memory.decisiveParts(text)),
  );
  const holes = distinct([...undecided.filter(({ kind }) => kind === 'open'), ...decisive]) as Open[];
  const isHint = (value: Value): boolean =>
    value.kind === 'label' ? value.label === 'memory' : isText(value) && memory.isHintedAt(value.value);
  const matters =
    texts.some((text) => memory.isHintedAt(text)) || mayFill(context, holes, 'memory', () => byPieces(ev, isHint));
  // With no name of memory among them, it is enough that every caller gives some name.
  const names = [...ev.texts.valuesBehind(texts.map((text) => posix.basename(text)))].filter(
    ({ kind }) => kind !== 'constant',
  );
  const given = names.filter((value) => value.kind === 'open');
  const isNamed = (): boolean =>
    !matters &&
    given.length > 0 &&
    given.length === names.length &&
    !mayFill(context, given, 'vague name', () =>
      byVagueness(ev, (text) => (isHole(posix.basename(text)) ? posix.basename(text) : undefined)),
    );
  return {
    target: undecided.length > 0 ? undefined : target,
    isUnknown: (verdicts.includes('unknown') && !isNamed()) || (target !== undefined && undecided.length > 0),
    open: matters ? holes : [],
    key: [...new Set(texts.map((text) => fillHoles(text, '*')))].sort().join(),
  };
}

export const writerOf = ({ module, name }: AccessPath): Writer | undefined =>
  WRITERS[module]?.get(name.replace(/(?<=^|^fs\.)promises\./, ''));

function changesOf(ev: Evaluator, call: Call, callee: External): Changes | undefined {
  const writer = writerOf(callee);
  if (writer) return (frame) => fileChanges(ev, call, writer, frame);
  const launcher = launcherOf(callee);
  if (!launcher) return undefined;
  return (frame) => {
    const launch = readLaunch(ev, call, launcher, frame);
    if (!launch) return { paths: [] };
    const changed = [...launch.writes, ...outputFiles(ev, launch)];
    const folder = (changed.length > 0 ? optionOf(ev, launch, 'cwd') : []).find(isText)?.value ?? '.';
    const paths = changed.map((text) => ({ text: posix.isAbsolute(text) ? text : posix.join(folder, text) }));
    // A wrapper around a shell gets its whole command from its callers.
    return {
      paths,
      undecided:
        paths.length > 0 || !launch.usesShell
          ? []
          : openIn(
              ev,
              launch.lines.map(([program = '']) => program),
            ),
    };
  };
}

/** execa's `stdout: { file }`. */
function outputFiles(ev: Evaluator, { options }: Launch): string[] {
  const streams = ['stdout', 'stderr'].map((name) => new View(ev, options).get(name));
  const files = streams
    .flatMap((stream) => (stream.isWritten ? [stream, ...stream.items()] : []))
    .map((each) => each.get('file'));
  return files.flatMap(({ isWritten, values, slots: [slot] }) =>
    isWritten && slot ? ev.texts.spell(values, slot) : [],
  );
}

function fileChanges(ev: Evaluator, call: Call, writer: Writer, frame: Frame): ReturnType<Changes> {
  const args = slotsOf(writer.ofReceiver && call.callee.kind === 'member' ? [call.callee.object] : call.args, frame);
  const flags =
    writer.flags === undefined ? undefined : flagsIn(ev, valuesOf(ev, itemAt(ev, args, writer.flags)), writer);
  const writes = flags?.some(isWriteFlag) ?? true;
  const undecided = writes ? [] : (flags ?? []).filter((flag) => flag.kind === 'open' || flag.kind === 'unknown');
  if (!writes && undecided.length === 0) return { paths: [] };
  const paths = writer.paths.flatMap((position) => {
    const argument = itemAt(ev, args, position);
    const slot = argument && writer.key !== undefined ? property(argument, writer.key) : argument;
    const values = valuesOf(ev, slot).filter((value) => !isNullish(value) && !(isText(value) && value.value === ''));
    return slot && values.length > 0
      ? ev.texts
          .spell(values, slot)
          .filter((text) => !writer.isFolder || !isMemorysFolder(ev, text))
          .map((text) => ({ text, removes: writer.removes && position === 0 }))
      : [];
  });
  return { paths, undecided };
}

/** Code that only reads memory also makes sure that its folder exists. That is what `memory.paths` names. */
const isMemorysFolder = (ev: Evaluator, text: string): boolean =>
  isHole(text) &&
  [...ev.texts.valuesBehind([text])].some((value) => value.kind === 'label' && value.label === 'memory');

/** `open` takes flags; `readFile` takes an encoding, or options with a `flag`. */
function flagsIn(ev: Evaluator, values: Value[], { flagsInOptions, switches }: Writer): Value[] {
  if (switches)
    return switches
      .flatMap((key) => membersOf(ev, values, key))
      .flatMap((value) => (value.kind !== 'constant' ? value : value.value ? constant('w') : []));
  return flagsInOptions
    ? membersOf(
        ev,
        values.filter(({ kind }) => kind === 'object'),
        'flag',
      ).filter(isText)
    : values;
}

function isWriteFlag(flag: Value): boolean {
  if (flag.kind === 'external') return WRITE_FLAG_CONSTANT.test(flag.name);
  if (flag.kind !== 'constant') return false;
  // The two lowest bits are the access mode on every platform.
  return typeof flag.value === 'number' ? (flag.value & 3) !== 0 : /^[bt]?[wax][bstx]*$|\+/.test(String(flag.value));
}
