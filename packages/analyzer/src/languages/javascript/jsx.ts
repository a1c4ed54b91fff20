import type * as ES from 'oxc-parser';
import type { Builder } from './builder.js';
import type { Expr } from '../../ir/nodes.js';

/** The only props that a tag such as `div` calls. */
const CALLED_PROP = /^(?:on[A-Z]|ref$|(?:formA|a)ction$)/;

/** An element is a call of its component with its props. */
export function buildElement(b: Builder, node: ES.JSXElement | ES.JSXFragment): Expr {
  const opening = node.type === 'JSXElement' ? node.openingElement : undefined;
  const name = opening?.name.type === 'JSXIdentifier' ? opening.name.name : '';
  const isTag = !opening || /^[a-z]/.test(name);
  const props = b.object(node);
  const add = (key: string | undefined, value: Expr): void => {
    if (!isTag || key === undefined || value.kind === 'function' || CALLED_PROP.test(key))
      b.addEntry(props, key, value);
  };
  for (const attribute of opening?.attributes ?? []) {
    if (attribute.type === 'JSXSpreadAttribute') add(undefined, b.expression(attribute.argument));
    else if (attribute.value && attribute.name.type === 'JSXIdentifier')
      add(attribute.name.name, b.expression(attribute.value));
  }
  const children = node.children.filter((child) => child.type !== 'JSXText').map((child) => b.expression(child));
  // Markup may be a prompt, which holds whatever its children do.
  if (isTag && props.entries.length === 0) return b.template(node, children);
  if (children.length > 0) b.addEntry(props, 'children', b.array(node, children));

  const component = isTag ? undefined : b.lookup(name);
  return b.call(node, component ? b.ref(node, component) : b.global(node, 'JSX'), [props], 'element');
}
