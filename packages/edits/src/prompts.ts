// The depth as a line of text.
import type * as ES from 'oxc-parser';
import type { Change } from './change.js';
import type { Draft } from './draft.js';
import { isString } from './nodes.js';
import { insertion } from './text-edits.js';

/** Opens a prompt with a line that gives the level. */
export function depthLine(draft: Draft, depth: string): Change {
  const line = `${draft.config.depth.key}: \${${depth}}`;
  const rewrite = (old: ES.Node): boolean => {
    if (old.type === 'BinaryExpression') return old.operator === '+' && rewrite(old.left);
    if (old.type === 'TemplateLiteral') draft.edits.push(insertion(old.start + 1, `${line}\\n`));
    else if (isString(old))
      draft.replace(old, `\`${line}\\n${asTemplateText(draft.source.textOf(old).slice(1, -1))}\``);
    else return false;
    return true;
  };
  return { create: () => `\`${line}\``, derive: (old) => `\`${line}\\n\${${old}}\``, rewrite };
}

/** What stood between quotes, made to mean the same between backticks. */
export function asTemplateText(raw: string): string {
  return raw.replace(/\\([0-3][0-7]{0,2}|[4-7][0-7]?)|\\[^]|`|\$(?=\\?\{)/g, (found, octal?: string) => {
    if (octal !== undefined) return `\\x${parseInt(octal, 8).toString(16).padStart(2, '0')}`;
    if (found.length === 1) return `\\${found}`;
    return /['"89]$/.test(found) ? found.slice(1) : found;
  });
}
