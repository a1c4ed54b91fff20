import { parseArgs } from 'node:util';

export interface Arguments {
  operands: string[];
  /** Whether any of these options, written without dashes, is there. */
  has(...names: string[]): boolean;
  values(...names: string[]): string[];
  /** What is left from the first operand on, which for a launcher is the command that it runs. */
  rest: string[];
}

/** `valued` lists the options that take a value, without dashes and parted by spaces. */
export function readArguments(args: string[], valued = ''): Arguments {
  const options = Object.fromEntries(valued.split(' ').map((name) => [name, { type: 'string' as const }]));
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const given = (names: string[]) =>
    tokens.flatMap((token) => (token.kind === 'option' && names.includes(token.name) ? token : []));
  return {
    operands: positionals,
    has: (...names) => given(names).length > 0,
    values: (...names) => given(names).flatMap((option) => option.value ?? []),
    rest: args.slice(tokens.find((token) => token.kind === 'positional')?.index ?? args.length),
  };
}
