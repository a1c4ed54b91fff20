import { SOURCE_FILE } from '@subagent-doctrine/analyzer';
import { parseSync } from 'oxc-parser';

/** The node and all below it, each as `{ node, parent, key }`. Keys in `skipped` are not entered. */
export function* walk(node, skipped = [], parent = undefined, key = undefined) {
  yield { node, parent, key };
  for (const [name, children] of Object.entries(node)) {
    if (skipped.includes(name)) continue;
    for (const child of [children].flat()) if (child?.type) yield* walk(child, skipped, node, name);
  }
}

/** Every node of a file, or none if it is not JavaScript or TypeScript. */
export const nodesOf = (name, text) => (SOURCE_FILE.test(name) ? [...walk(parseSync(name, text).program)] : []);

/** Applies edits that do not overlap. A shorthand property gives the same edit twice, which counts once. */
export function edited(text, edits) {
  const lastFirst = [...new Map(edits.map((edit) => [edit.start, edit])).values()].sort((a, b) => b.start - a.start);
  return lastFirst.reduce((sofar, edit) => sofar.slice(0, edit.start) + edit.text + sofar.slice(edit.end), text);
}

export const mapFiles = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(name, text)]));
