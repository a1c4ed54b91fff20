// Identifies a piece of code wherever it moves. It is a hash because the code may hold a secret.
// Users store these hashes, so a change to either kind needs a new version of the baseline.
import { createHash } from 'node:crypto';
import { parseSource, type Place } from '@subagent-doctrine/analyzer';
import { Visitor, type Span } from 'oxc-parser';

/** Spacing, quotes and their escapes, commas, semicolons and parentheses. */
const LAYOUT = /[\s'"`\\,;()]|&(?:quot|apos);/g;

interface Respelling extends Span {
  text: string;
}

/** For version 1 baselines and SARIF. It changes when a formatter respells a literal. */
export function fingerprintV1({ start, end }: Place, text = ''): string {
  return hash(text.slice(start, end).replace(/[\s'"`,;()]/g, ''));
}

/** Gives fingerprints that leave out comments and whatever a formatter changes. */
export function createFingerprinter(textOf: (file: string) => string | undefined): (place: Place) => string {
  const files = new Map<string, Respelling[]>();

  return ({ file, start, end }) => {
    const text = textOf(file) ?? '';
    const respellings = files.get(file) ?? respellingsIn(file, text);
    files.set(file, respellings);

    let code = '';
    let from = start;
    for (const part of respellings) {
      if (part.start < from || part.end > end) continue;
      code += text.slice(from, part.start) + part.text;
      from = part.end;
    }
    return hash((code + text.slice(from, end)).replace(LAYOUT, ''));
  };
}

/** One spelling for each thing that has several, in the order of the file. None in a file of another language. */
function respellingsIn(file: string, source: string): Respelling[] {
  const { program, comments } = parseSource(file, source);
  const found = comments.map(({ start, end }) => ({ start, end, text: '' }));
  const respell = ({ start, end }: Span, text: string): void => void found.push({ start, end, text });
  const dropLeadingOperator = ({ start, types: [first] }: Span & { types: Span[] }): void => {
    if (first && first.start > start && /[|&]/.test(source.charAt(start))) respell({ start, end: start + 1 }, '');
  };

  new Visitor({
    Literal(node) {
      if ('regex' in node) respell(node, `/${node.regex.pattern}/${node.regex.flags.split('').sort().join('')}`);
      else if (typeof node.value === 'number' || typeof node.value === 'bigint') respell(node, String(node.value));
    },
    JSXExpressionContainer(node) {
      if (node.expression.type === 'Literal' && node.expression.value === ' ') respell(node, '');
    },
    TSUnionType: dropLeadingOperator,
    TSIntersectionType: dropLeadingOperator,
  }).visit(program);
  return found.sort((a, b) => a.start - b.start);
}

function hash(code: string): string {
  return createHash('sha256').update(code).digest('hex').slice(0, 16);
}
