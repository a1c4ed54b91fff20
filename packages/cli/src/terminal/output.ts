import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

/** Control characters but tab and line feed, and the marks that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028-\u202e\u2066-\u2069]/gu;

/** Text from a user's files, made unable to move the cursor, set a colour or reorder what is shown. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, '\uFFFD');
}

/** The same for a name or a path, which may not start a line of its own either. */
export function oneLine(text: string): string {
  return printable(text.replace(/\r?\n\s*/g, ' '));
}

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const forced = process.env.FORCE_COLOR;
  const hasColors = forced === undefined ? stream.isTTY && stream.hasColors() : !['0', 'false'].includes(forced);
  return hasColors ? styleText(style, text, { validateStream: false }) : text;
}

/** Whatever is not a result goes to stderr. */
export function note(kind: 'error' | 'warning' | 'note', message: string): void {
  const label = paint(({ error: 'red', warning: 'yellow', note: 'cyan' } as const)[kind], kind, process.stderr);
  process.stderr.write(`${label}: ${printable(message).replaceAll('\n', '\n  ')}\n`);
}
