// What a command line starts and writes, with holes for its unknown parts.
import { effectsOf, spawnOf, UNKNOWN as UNKNOWN_TEXT, type Command, type Spawn } from '@subagent-doctrine/shell';
import { MAX_SHELLS } from '../limits.js';
import type { Evaluator } from '../values/evaluator.js';
import { isHole } from '../values/texts.js';
import { UNKNOWN, type Slot } from '../values/values.js';

/** Stands for a command that lies past the limit. */
export const UNREAD = '\0unread';

export type Stdin = 'terminal' | 'text';

export interface Commands {
  /** The words of each command. */
  lines: string[][];
  /** The files that they change, relative to the launch's folder. */
  writes: string[];
  /** The agents that they start. One that is an agent CLI has `cli`, with that provider's keys. */
  spawns: Spawn[];
  usesShell: boolean;
}

/** Each spelling is a shell line or a list of words. What only the shell would know becomes a hole at `slot`. */
export function readCommands(
  ev: Evaluator,
  spellings: (string | string[])[],
  slot: Slot | undefined,
  stdin?: Stdin,
): Commands {
  const all = spellings.map((spelling) => effectsOf(spelling, { maxNesting: MAX_SHELLS }));
  const commands = all.flatMap((effects) => effects.commands);
  const withHoles = (text: string): string =>
    slot ? text.replaceAll(UNKNOWN_TEXT, () => ev.texts.hole({ values: [UNKNOWN], slot })) : text;
  const unread = all.some(({ gap }) => gap?.kind === 'limit') ? [[UNREAD]] : [];
  return {
    lines: [...commands.map(({ words }) => words.map(withHoles)), ...unread],
    writes: all.flatMap(({ writes }) => writes.map(({ file }) => withHoles(file))),
    spawns: commands.flatMap(
      (command) => spawnOf(decided(command, stdin), ev.policy.config, stdin === 'terminal') ?? [],
    ),
    usesShell: all.some(({ usesShell }) => usesShell),
  };
}

/** A hole may yet be filled with `--version`, so it does not count as a prompt. */
function decided(command: Command, stdin: Stdin | undefined): Command {
  const words = command.words.map((word, index) => (!isHole(word) ? word : index === 0 ? UNKNOWN_TEXT : ''));
  return { ...command, words, stdin: command.stdin ?? (stdin === 'text' ? UNKNOWN_TEXT : undefined) };
}
