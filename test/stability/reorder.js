// Reorders what has no order of its own: the files, lists of functions or objects, and the keys of an object.
import { edited, mapFiles, nodesOf } from './syntax.js';

const MADE = /^(?:ArrowFunction|Function|Object|New|Call|Array)Expression$/;

export function reorder(files, random) {
  const changed = mapFiles(files, (name, text) => {
    const edits = [];
    let end = 0;
    for (const { node, parent } of nodesOf(name, text)) {
      const items = looseItemsOf(node, parent);
      // Within one line, so that no finding moves. A list inside a reordered one stays as it is.
      if (items.length < 2 || node.start < end || text.slice(node.start, node.end).includes('\n')) continue;
      end = node.end;
      const shift = random.pick([...items.keys()].slice(1));
      for (const [index, item] of items.entries()) {
        const other = items[(index + shift) % items.length];
        edits.push({ start: item.start, end: item.end, text: text.slice(other.start, other.end) });
      }
    }
    return edited(text, edits);
  });
  return Object.fromEntries(random.shuffle(Object.entries(changed)));
}

function looseItemsOf({ type, properties, elements }, parent) {
  if (type === 'ObjectExpression') return properties.every((each) => each.key && !each.computed) ? properties : [];
  if (type !== 'ArrayExpression' || parent.id?.type === 'ArrayPattern') return [];
  // A list with text in it, or with names alone, may be a command line or a pair.
  const isMade = (element) => MADE.test(element?.type);
  return elements.some(isMade) && elements.every((each) => isMade(each) || each?.type === 'Identifier') ? elements : [];
}
