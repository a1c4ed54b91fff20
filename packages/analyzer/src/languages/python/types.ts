// Annotations, for a receiver that cannot be traced.
import { member } from '../../ir/implied.js';
import type { Member, Ref, Span, Type } from '../../ir/nodes.js';
import { standardName, type Builder } from './builder.js';
import type { Node } from './parse.js';

const UNION = /(?:^|\.)(?:Optional|Union)$/;
/** They stand for their first argument. */
const TRANSPARENT = /(?:^|\.)(?:Annotated|Final|ClassVar|Awaitable)$/;
/** Their last argument is what they hold. */
const COLLECTION = /(?:^|\.)(?:list|set|dict|deque|Sequence|Mapping|(?:Async)?Itera(?:ble|tor))$/i;

export function typeOf(b: Builder, node: Node | undefined): Type | undefined {
  switch (node?.kind) {
    case 'type':
      return typeOf(b, node.child(0));
    case 'identifier':
    case 'attribute':
    case 'string':
      return namedType(b, node, b.source(node).replace(/^["']|["']$/g, ''));
    case 'union_type':
    case 'binary_operator':
      return union(b, node.children);
    case 'generic_type':
    case 'subscript': {
      const name = b.source(node.child(0));
      const args = node.kind === 'subscript' ? node.children.slice(1) : node.child(1).children;
      if (UNION.test(name)) return union(b, args);
      if (!COLLECTION.test(name)) return typeOf(b, TRANSPARENT.test(name) ? args[0] : node.child(0));
      const element = typeOf(b, args.at(-1));
      return element && { kind: 'collection', element };
    }
    default:
      return undefined;
  }
}

function namedType(b: Builder, at: Span, dotted: string): Type | undefined {
  if (dotted === 'str') return { kind: 'string' };
  const [first = '', ...rest] = dotted.split('.');
  const binding = b.lookup(first);
  const name = binding && rest.reduce<Ref | Member>(member, b.ref(at, binding));
  // The methods of a standard type are known whatever their receiver is.
  return name && standardName(name) === '' ? { kind: 'name', name } : undefined;
}

function union(b: Builder, nodes: Node[]): Type | undefined {
  b.descend();
  const arms = nodes.flatMap((node) => typeOf(b, node) ?? []);
  b.ascend();
  return arms.length > 1 ? { kind: 'union', arms } : arms[0];
}
