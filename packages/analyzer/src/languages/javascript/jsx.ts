import type * as ES from 'oxc-parser';
import type { Builder } from './builder.js';
import type { Expr } from '../../ir/nodes.js';

/** An element is a call of its component with its props. */
export function buildElement(b: Builder, node: ES.JSXElement | ES.JSXFragment): Expr {
  const props = b.object(node);
  const opening = node.type === 'JSXElement' ? node.openingElement : undefined;
  for (const attribute of opening?.attributes ?? []) {
    if (attribute.type === 'JSXSpreadAttribute') {
      b.addEntry(props, undefined, b.expression(attribute.argument));
    } else if (attribute.value && attribute.name.type === 'JSXIdentifier') {
      b.addEntry(props, attribute.name.name, b.expression(attribute.value));
    }
  }
  const children = node.children.filter((child) => child.type !== 'JSXText').map((child) => b.expression(child));
  if (children.length > 0) b.addEntry(props, 'children', b.array(node, children));

  const name = opening?.name.type === 'JSXIdentifier' ? opening.name.name : '';
  const component = /^[A-Z]/.test(name) ? b.lookup(name) : undefined;
  return b.call(node, component ? b.ref(node, component) : b.global(node, 'JSX'), [props], 'element');
}
