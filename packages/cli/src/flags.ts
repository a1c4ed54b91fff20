import { parseArgs, type ParseArgsConfig } from 'node:util';

type Options = NonNullable<ParseArgsConfig['options']>;
type Parsed<T extends Options> = ReturnType<typeof parseArgs<{ options: T; allowPositionals: true }>>;

export const HELP = { help: { type: 'boolean', short: 'h' } } as const;

export function parseFlags<const T extends Options>(command: string, args: string[], options: T): Parsed<T> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (cause) {
    const [problem] = (cause as Error).message.split(/\.\s|\.$/);
    throw new Error(`${problem ?? ''}. See "subagent-doctrine ${command} --help".`, { cause });
  }
}

export function choose<T>(flag: string, value: string, choices: Record<string, T>): T {
  if (Object.hasOwn(choices, value)) return choices[value] as T;
  throw new Error(`--${flag} takes one of ${Object.keys(choices).join(', ')}, not "${value}".`);
}

export function wholeNumber(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d+$/.test(value)) throw new Error(`--${flag} takes a whole number, not "${value}".`);
  return Number(value);
}
