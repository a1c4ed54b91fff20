// Calls that change canonical memory.
import { posix } from 'node:path';
import { programIndex, programName } from '@subagent-doctrine/policy';
import type { Call } from '../ir/nodes.js';
import { SHELL_WRITERS, WRITE_FLAG_CONSTANT, WRITERS, type Writer } from '../models/writers.js';
import { valuesOf, type Evaluation } from '../values/context.js';
import { itemAt, slotsOf } from '../values/lists.js';
import { membersOf } from '../values/members.js';
import { fillHoles } from '../values/texts.js';
import type { Trace } from '../graph/trace.js';
import { distinct, isNullish, isText, type External, type Frame, type Open, type Value } from '../values/values.js';

import type { Context } from './context.js';
import { launcherOf, openIn, optionOf, readLaunch } from './launch.js';
import { ancestry, descendants, lift, type Lifted, type Reading } from './lift.js';
import { byText, Origin, Origins } from './origins.js';

export interface WriteSite {
  /** The call into the file system. */
  call: Call;
  /** The call where the canonical path meets the write or its wrapper. */
  meeting: Lifted<WriteReading>;
  /** The callers under which the path is canonical. */
  trace: Trace;
  target: string;
}

export interface Writes {
  canonical: WriteSite[];
  /** Writes to a file whose name cannot be computed. */
  unknown: { call: Call; at: Call; trace: Trace }[];
}

interface WriteReading extends Reading {
  target: string | undefined;
  isUnknown: boolean;
}

/** The paths that a call changes, and what else a caller may decide about it. */
type Changes = (frame: Frame) => { paths: { text: string; removes?: boolean }[]; undecided?: Value[] };

export function findWrites(context: Context, calls: [Call, Value[]][]): Writes {
  const { ev, memory } = context;
  const origins = new Origins(
    context,
    byText(
      context,
      (text) => memory.isHintedAt(text),
      (text) => memory.judge(text) === 'unknown',
    ),
  );
  const writes: Writes = { canonical: [], unknown: [] };
  for (const [call, callees] of calls) {
    const changes = callees
      .map((callee) => (callee.kind === 'external' ? changesOf(ev, call, callee) : undefined))
      .find(Boolean);
    if (!changes) continue;
    const read = (frame: Frame): WriteReading => {
      const { paths, undecided = [] } = changes(frame);
      const isCommand = paths.length === 0;
      const verdicts = paths.map(({ text, removes }) => memory.judge(text, removes));
      const target = verdicts.find((verdict) => typeof verdict === 'object')?.target;
      const texts = paths.map(({ text }) => text);
      const flags = undecided.filter((value) => value.kind === 'open');
      const decisive = openIn(
        ev,
        texts.flatMap((text) => memory.decisiveParts(text)),
      );
      const isHinted = texts.some((text) => memory.isHintedAt(text));
      const asked = isCommand ? flags : decisive;
      const open = [
        ...(isCommand || !isHinted ? [] : flags),
        ...asked.filter((each) => isHinted || origins.of(each) === Origin.relevant),
      ];
      if (open.length > 0 && !isCommand) open.push(...flags, ...decisive);
      const names = openIn(
        ev,
        texts.map((text) => posix.basename(text)),
      );
      const isNamed =
        open.length === 0 && names.length > 0 && names.every((each) => origins.of(each) === Origin.harmless);
      const isUnknown = (verdicts.includes('unknown') && !isNamed) || (target !== undefined && undecided.length > 0);
      return {
        target: undecided.length > 0 ? undefined : target,
        isUnknown,
        open: distinct(open) as Open[],
        gist: [...new Set(texts.map((text) => fillHoles(text, '*')))].join(),
      };
    };
    for (const node of descendants(lift(context, call, read))) {
      const { reading, trace } = node;
      if (node.children.length > 0) continue;
      if (reading.target === undefined) {
        if (reading.isUnknown && !node.isRepeat) writes.unknown.push({ call, at: node.call, trace });
        continue;
      }
      const meeting = ancestry(node).findLast((each) => each.reading.target === reading.target) ?? node;
      writes.canonical.push({ call, meeting, trace, target: reading.target });
    }
  }
  return writes;
}

function changesOf(ev: Evaluation, call: Call, callee: External): Changes | undefined {
  const writer = WRITERS[callee.module]?.get(callee.name.replace(/^promises\./, ''));
  if (writer) return (frame) => fileChanges(ev, call, writer, frame);
  const launcher = launcherOf(callee);
  if (!launcher) return undefined;
  return (frame) => {
    const launch = readLaunch(ev, call, callee, launcher, frame);
    if (!launch) return { paths: [] };
    const folder = optionOf(ev, launch, 'cwd').find(isText)?.value ?? '.';
    const changed = [...launch.redirects, ...launch.lines.flatMap(changedByCommand)];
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

function changedByCommand(words: string[]): string[] {
  const at = programIndex(words);
  const program = programName(words[at] ?? '');
  const operands = words.slice(at + 1).filter((word) => !word.startsWith('-'));
  if (program === 'sed') return words.some((word) => /^(?:-\w*i|--in-place)/.test(word)) ? operands.slice(1) : [];
  const which = Object.hasOwn(SHELL_WRITERS, program) ? SHELL_WRITERS[program] : undefined;
  return which === 'all' ? operands : which === 'last' ? operands.slice(-1) : [];
}

function fileChanges(ev: Evaluation, call: Call, writer: Writer, frame: Frame): ReturnType<Changes> {
  const args = slotsOf(call.args, frame);
  const flags =
    writer.flags === undefined ? undefined : flagsIn(ev, valuesOf(ev, itemAt(ev, args, writer.flags)), writer);
  const writes = flags?.some(isWriteFlag) ?? true;
  const undecided = writes ? [] : (flags ?? []).filter((flag) => flag.kind === 'open' || flag.kind === 'unknown');
  if (!writes && undecided.length === 0) return { paths: [] };
  const paths = writer.paths.flatMap((position) => {
    const slot = itemAt(ev, args, position);
    const values = valuesOf(ev, slot).filter((value) => !isNullish(value) && !(isText(value) && value.value === ''));
    return slot && values.length > 0
      ? ev.texts.spell(values, slot).map((text) => ({ text, removes: writer.removes && position === 0 }))
      : [];
  });
  return { paths, undecided };
}

/** `open` takes flags; `readFile` takes an encoding, or options with a `flag`. */
function flagsIn(ev: Evaluation, values: Value[], { flagsInOptions }: Writer): Value[] {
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
  return typeof flag.value === 'number' ? (flag.value & 3) !== 0 : /^[wa]|\+/.test(String(flag.value));
}
