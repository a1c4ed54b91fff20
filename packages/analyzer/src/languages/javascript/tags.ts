import type * as ES from 'oxc-parser';
import type { Span, SourceFile } from '../../ir/nodes.js';

const TAG = /(?:^|[\s*])@subagent(?![\w/-])/;
const FILE_TAG = /@(?:file|fileoverview|module|packageDocumentation)\b/;

/** Marks the functions, or the file, that a JSDoc comment tags `@subagent`. */
export function applyTags(file: SourceFile, program: ES.Program, comments: ES.Comment[]): void {
  for (const comment of comments) {
    if (comment.type !== 'Block' || !comment.value.startsWith('*') || !TAG.test(comment.value)) continue;
    const subject = nodeAfter(program, comment.end);
    const isFirst = subject === undefined || subject === program.body[0];
    const standsAlone = /\n\s*\n/.test(file.text.slice(comment.end, subject?.start));
    const functions = subject && !(isFirst && standsAlone) ? outermostFunctions(file, subject) : [];
    const isTopLevel = isFirst || program.body.some((statement) => statement === subject);
    if (FILE_TAG.test(comment.value) || (functions.length === 0 && isTopLevel)) file.tagged.push(file.top);
    else file.tagged.push(...functions);
  }
}

function outermostFunctions(file: SourceFile, { start, end }: Span): SourceFile['functions'] {
  const inside = new Set(file.functions.filter((fn) => fn.start >= start && fn.end <= end));
  // A method written as an arrow in a field lies inside the constructor.
  return [...inside].filter((fn) => !fn.parent || !inside.has(fn.parent) || fn.owner?.construct === fn.parent);
}

/** The largest node that starts first after `offset`. */
function nodeAfter(parent: Span, offset: number): Span | undefined {
  const children = (Object.values(parent) as unknown[]).flat().filter(isNode);
  const around = children.find((child) => child.start < offset && offset < child.end);
  if (around) return nodeAfter(around, offset);
  return children.filter((child) => child.start >= offset).sort((a, b) => a.start - b.start)[0];
}

function isNode(value: unknown): value is Span {
  return typeof value === 'object' && value !== null && 'type' in value;
}
