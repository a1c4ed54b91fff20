// The head of an agent file, a skill or a slash command.

const OPENING = /^\s*---[ \t]*(?:\r\n?|\n)/;
const CLOSING = /^-{3,}[ \t]*(?:\r\n?|\n)?/m;

/** `start` and `end` are the offsets of the lines between the two "---". */
export interface FrontMatter {
  start: number;
  end: number;
  /** Where the body starts. Undefined when the closing "---" is missing, and the fields run to the end. */
  bodyStart: number | undefined;
  /** A field's text or list, or undefined if it has neither. Throws a SyntaxError if that field is not valid YAML. */
  field(name: string): string | string[] | undefined;
  /** The same for a field of any shape. Its numbers and booleans are text. */
  value(name: string): unknown;
}

export function readFrontMatter(text: string): FrontMatter | undefined {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const closing = CLOSING.exec(text.slice(start));
  const end = closing ? start + closing.index : text.length;
  const fields = text.slice(start, end).replace(/\r\n?/g, '\n');
  const value = (name: string): unknown => read(fields, name);
  return {
    start,
    end,
    bodyStart: closing ? end + closing[0].length : undefined,
    field: (name) => plain(value(name)),
    value,
  };
}

function plain(value: unknown): string | string[] | undefined {
  return Array.isArray(value) ? value.map(String) : typeof value === 'string' ? value : undefined;
}

/** Each field is parsed alone: Claude Code accepts descriptions that are not valid YAML, and people write them. */
function read(fields: string, name: string): unknown {
  const [source] =
    new RegExp(`^["']?${name}["']?[ \\t]*:.*(?:\\n(?:[ \\t#\\]-].*)?(?=\\n|$))*`, 'm').exec(fields) ?? [];
  if (source === undefined) return undefined;
  // To YAML a bare star is a broken alias.
  if (/^[^:]*:\s*\*\s*$/.test(source)) return '*';
  const value = parseYaml(source)[name];
  return value === '' || value === null ? undefined : value;
}

function parseYaml(source: string): Record<string, unknown> {
  // Loaded at first use, since most runs meet no front matter.
  const { parse } = module.require('yaml') as typeof import('yaml');
  try {
    return parse(source, { logLevel: 'error', schema: 'failsafe', prettyErrors: false }) as Record<string, unknown>;
  } catch (cause) {
    throw new SyntaxError((cause as Error).message, { cause });
  }
}
