// One shape for every way to start a process.
import type { AccessPath } from '../ir/language.js';
import type { Call } from '../ir/nodes.js';
import { LAUNCHERS, type Launcher } from '../models/processes.js';
import type { Evaluator } from '../values/evaluator.js';
import { spellAll, valuesOf } from '../values/slots.js';
import { flatten, itemAt, property, slotsOf } from '../values/slots.js';
import { membersOf } from '../values/members.js';
import { isHole } from '../values/texts.js';
import { distinct, isExternal, isNullish, isText } from '../values/values.js';
import type { Frame } from '../values/frames.js';
import type { Open, Slot, Value } from '../values/values.js';
import { readCommands, type Commands, type Stdin } from './shell.js';

export interface Launch extends Commands {
  /** Each way to spell the whole command line. */
  texts: string[];
  /** The expressions that the command line is made of. */
  words: Slot[];
  argv: Slot | undefined;
  options: Slot[];
  /** The argument that holds the options, or that would. */
  optionsAt: number;
}

export function launcherOf({ module, name }: AccessPath): Launcher | undefined {
  const table = LAUNCHERS[module === 'zx/core' ? 'zx' : module];
  const key = name.replace(/(?:\(\))+/g, '');
  // Only these two return a launcher when they are called with options.
  const isBound = key === name || module === 'execa' || key.startsWith('$');
  return table && isBound && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** Undefined for a call that only binds options, as `$({ cwd })` does. */
export function readLaunch(ev: Evaluator, call: Call, launcher: Launcher, frame: Frame): Launch | undefined {
  const args = slotsOf(call.args, frame);
  const [first, second, third] = [0, 1, 2].map((position) => itemAt(ev, args, position));
  if (!first) return undefined;
  const bound = ev.evaluate(call.callee, frame).flatMap(boundOptions);
  if (call.form === 'tag') return { ...readTemplate(ev, first), options: bound, optionsAt: 0 };

  const isObject = (slot: Slot | undefined): boolean => valuesOf(ev, slot).some(({ kind }) => kind === 'object');
  const read = (
    command: Slot | undefined,
    argv: Slot | undefined,
    options: Slot | undefined,
    optionsAt: number,
  ): Launch => {
    const given = options && !valuesOf(ev, options).some(({ kind }) => kind === 'function') ? [options] : [];
    const usesShell = membersOf(ev, valuesOf(ev, options), 'shell').some(
      (value) => value.kind === 'constant' && Boolean(value.value),
    );
    const line = readWords(
      ev,
      command,
      argv,
      launcher.form === 'shell' || usesShell,
      launcher.form === 'script' ? ['node'] : [],
      stdinOf(ev, valuesOf(ev, options)),
    );
    return { ...line, options: [...bound, ...given], optionsAt };
  };
  switch (launcher.form) {
    case 'words':
      return isObject(first)
        ? read(undefined, property(first, launcher.wordsKey ?? 'cmd'), first, 0)
        : read(undefined, first, second, 1);
    case 'options':
      return read(first, second && property(second, 'args'), second, 1);
    case 'shell':
      return isObject(first) ? undefined : read(first, undefined, second, 1);
    default: {
      if (isObject(first)) return undefined;
      const hasArgv = second && !isObject(second) && !valuesOf(ev, second).some(({ kind }) => kind === 'function');
      return hasArgv ? read(first, second, third, 2) : read(first, undefined, second, 1);
    }
  }
}

function stdinOf(ev: Evaluator, options: Value[]): Stdin | undefined {
  if (membersOf(ev, options, 'stdio').some((value) => isText(value) && value.value === 'inherit')) return 'terminal';
  return options.some((value) => value.kind === 'object' && value.parts.some(({ key }) => key === 'input'))
    ? 'text'
    : undefined;
}

/** What one of a launch's options may be. */
export function optionOf(ev: Evaluator, { options }: Launch, name: string): Value[] {
  return membersOf(
    ev,
    options.flatMap((slot) => valuesOf(ev, slot)),
    name,
  );
}

function boundOptions(callee: Value): Slot[] {
  const made = callee.kind === 'external' ? callee.made : undefined;
  return made ? [...boundOptions(made.callee), ...slotsOf(made.call.args.slice(0, 1), made.frame)] : [];
}

type Line = Omit<Launch, 'options' | 'optionsAt'>;

export function readWords(
  ev: Evaluator,
  command: Slot | undefined,
  argv: Slot | undefined,
  usesShell: boolean,
  prefix: string[] = [],
  stdin?: Stdin,
): Line {
  const lists = valuesOf(ev, argv).filter((value) => !isNullish(value));
  const rows = (lists.length > 0 ? lists : [undefined]).map((list) => {
    const rest = list?.kind === 'list' ? flatten(ev, list.items) : list && argv ? [argv] : [];
    return command ? [command, ...rest] : rest;
  });
  const spelled = rows
    .flatMap((row) => spellAll(ev, row))
    .map((words) => [...prefix, ...words.map((word) => nodeFor(ev, word))]);
  const texts = spelled.map((words) => words.join(' '));
  const words = rows.flat();
  return { ...readCommands(ev, usesShell ? texts : spelled, words[0], stdin), texts, words, argv };
}

/** The libraries that take a template quote what is put into it, and open lists into words. */
function readTemplate(ev: Evaluator, template: Slot): Line {
  const words = template.expr.kind === 'template' ? slotsOf(template.expr.parts, template.frame) : [template];
  const parts = words.map((slot, index) => {
    const list = valuesOf(ev, slot).find((value) => value.kind === 'list');
    const picks = spellAll(ev, list ? flatten(ev, list.items) : [slot]);
    const quote = (word: string): string =>
      index % 2 === 0 || !/[\s<>|&;'"]/.test(word) ? nodeFor(ev, word) : `'${word.replaceAll("'", '')}'`;
    return { slot, spellings: picks.map((pick) => pick.map(quote).join(' ')) };
  });
  const texts = ev.texts.combine(parts).map((pick) => pick.join(''));
  return { ...readCommands(ev, texts, template), texts, words, argv: undefined };
}

function nodeFor(ev: Evaluator, word: string): string {
  const isNode =
    isHole(word) && ev.texts.holesIn(word)[0]?.values.some((value) => isExternal(value, 'process', 'execPath'));
  return isNode ? 'node' : word;
}

export function openIn(ev: Evaluator, texts: string[]): Open[] {
  return distinct([...ev.texts.valuesBehind(texts)].filter(({ kind }) => kind === 'open')) as Open[];
}
