// An agent CLI's model reads no environment, so the level also goes on its command line.
import type * as ES from 'oxc-parser';
import { callOf } from './calls.js';
import { changeValue } from './change.js';
import { ingredientsOf, isMadeFor } from './claims.js';
import type { Draft } from './draft.js';
import { insertItem } from './lists.js';
import { isCall, isString, withoutTypes } from './nodes.js';
import { asTemplateText, depthLine } from './prompts.js';
import { insertion } from './text-edits.js';

const BEFORE_PROMPT = '(?:-p|--print|--prompt|-z|--oneshot|-q|--query|exec|run)';
/** A slash command must stay at the start of its prompt. */
const NO_PROMPT = /^[-/]|^(?:resume|review|fork)$/;

/** It does nothing where the prompt cannot be told from the other words. */
export function tellAgentCli(draft: Draft): void {
  const { source } = draft;
  const node = withoutTypes(draft.node);
  const parts = (isCall(node) ? callOf(draft).arguments.slice(0, 2) : [node])
    .flatMap((each) => ingredientsOf(source, each))
    .filter((each) => isMadeFor(source, each, node));
  const list = parts.find((each) => each.type === 'ArrayExpression');
  if (!(list && inList(draft, list))) parts.some((part) => inLine(draft, part));
}

function inList(draft: Draft, { elements }: ES.ArrayExpression): boolean {
  const { source, node } = draft;
  const words = elements.filter((word) => word !== null);
  const startOf = (word: ES.Node | undefined): string =>
    isString(word) ? word.value : word?.type === 'TemplateLiteral' ? (word.quasis[0]?.value.raw ?? '') : '';
  const marker = words.findLastIndex((word) => new RegExp(`^${BEFORE_PROMPT}$`).test(startOf(word)));
  const [before, last] = [words.at(-2), words.at(-1)];
  const isOperand =
    before && !/^-./.test(startOf(before).replace(/^--$/, '')) && (!isString(last) || last.value.includes(' '));
  const prompt = [marker === -1 ? undefined : words[marker + 1], isOperand ? last : undefined].find(
    (word) => word && word.type !== 'SpreadElement' && !NO_PROMPT.test(startOf(word)),
  );
  if (prompt) {
    changeValue(draft, prompt, [], depthLine(draft, draft.unclaimedDepth()));
    return true;
  }
  const [first] = words;
  const program = isCall(node) ? callOf(draft).arguments[0] : undefined;
  const isClaude = isString(program) && /(?:^|\/)claude$/.test(program.value);
  if (!first || !isClaude || source.text.includes('--append-system-prompt')) return false;
  const line = depthLine(draft, draft.unclaimedDepth()).create();
  draft.edits.push(insertItem(source, first, `${draft.string('--append-system-prompt')}, ${line}`));
  return true;
}

/** In a shell line the prompt is in quotes. In a tagged template it may also be one interpolated word. */
function inLine(draft: Draft, node: ES.Node): boolean {
  const { source, config } = draft;
  const quoted = new RegExp(`\\s${BEFORE_PROMPT}\\s+\\\\?["'](?![-/])(?!$)`);
  const isTagged = source.parentOf(node)?.type === 'TaggedTemplateExpression';
  if (node.type === 'TemplateLiteral' && isTagged) {
    const marker = new RegExp(`\\s${BEFORE_PROMPT}\\s+$`);
    const word = node.expressions.find((_, index) => marker.test(node.quasis[index]?.value.raw ?? ''));
    if (word) changeValue(draft, word, [], depthLine(draft, draft.unclaimedDepth()));
    return word !== undefined;
  }
  const found = isString(node) || node.type === 'TemplateLiteral' ? quoted.exec(source.textOf(node)) : null;
  if (!found) return false;
  const at = node.start + found.index + found[0].length;
  const line = `${config.depth.key}: \${${draft.unclaimedDepth()}} `;
  if (node.type === 'TemplateLiteral') draft.edits.push(insertion(at, line));
  else {
    const [before, after] = [source.text.slice(node.start + 1, at), source.text.slice(at, node.end - 1)];
    draft.replace(node, `\`${asTemplateText(before)}${line}${asTemplateText(after)}\``);
  }
  return true;
}
