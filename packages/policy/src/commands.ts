import type { Config } from './config.js';

export const HERMES_SCRIPT = 'hermes_dispatch.py';

/** Programs that run another one, which their arguments name. */
const LAUNCHER =
  /^(?:python[\d.]*|pypy3?|py|node|nodejs|tsx|ts-node|bun|bunx|deno|ruby|perl|(?:ba|z|da)?sh|npx|pnpx|pnpm|yarn|npm|uv|uvx|pipx|poetry|pipenv|pdm|conda|mamba|micromamba|env|exec|command|nohup|nice|setsid|stdbuf|sudo|time|timeout|xargs)$/;
const LAUNCHER_VERB = /^(?:run|exec|dlx|x)$/;
const FLAG_WITH_VALUE =
  /^(?:-[WXrC]|--(?:require|import|loader|with|python|project|directory|package|env-file|signal))$/;
/** These mean something else to another launcher, as in `python3 -u`. */
const OWN_FLAG_WITH_VALUE =
  /^(?:(?:sudo|env) (?:-[ug]|--user|--unset)|timeout -s|xargs -[Iad]|\w*sh -[a-z]*o|uv --(?:extra|group)|\w*(?:conda|mamba) (?:-[np]|--name|--prefix))$/;
const SETTING = /^(?:-|\w+=|[\d.]+[smhd]?$)/;

/** The file name in a command word, without a Windows executable's extension. */
export function programName(word: string): string {
  return word.replace(/^.*[\\/]/s, '').replace(/\.(?:exe|cmd|bat)$/i, '');
}

/**
 * Where in a command line the program that does the work stands, past interpreters and launchers:
 * 2 for `python3 -u hermes_dispatch.py`, and 0 for `cat hermes_dispatch.py`.
 */
export function programIndex(words: readonly string[]): number {
  let index = 0;
  while (LAUNCHER.test(programName(words[index] ?? ''))) {
    const launcher = programName(words[index] ?? '');
    let next = index + 1;
    // `command -v` only looks a program up.
    if (launcher === 'command' && /^-v$/i.test(words[next] ?? '')) break;
    for (let word; (word = words[next]) !== undefined && (SETTING.test(word) || LAUNCHER_VERB.test(word)); next++) {
      if (FLAG_WITH_VALUE.test(word) || OWN_FLAG_WITH_VALUE.test(`${launcher} ${word}`)) next++;
    }
    if (next >= words.length) break;
    index = next;
  }
  return index;
}

/** The dispatcher or the configured `command` that a command line runs, if it runs one. */
export function spawnCommand(words: readonly string[], config: Config): string | undefined {
  const commands = config.spawners.flatMap((spawner) => ('command' in spawner ? spawner.command : []));
  const last = programIndex(words);
  return [HERMES_SCRIPT, ...commands].find((command) => {
    const [program = '', ...rest] = command.trim().split(/\s+/);
    const name = programName(program);
    return words.slice(0, last + 1).some((word, index) => {
      const isModule = words[index - 1] === '-m' && `${word.replace(/^.*\./, '')}.py` === name;
      const later = words.slice(index + 1).map(programName);
      return (isModule || programName(word) === name) && rest.every((part) => later.includes(programName(part)));
    });
  });
}
