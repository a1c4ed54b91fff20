import type * as ES from 'oxc-parser';
import { Builder as Base } from '../../ir/builder.js';
import { ITERATOR } from '../../ir/language.js';
import type * as S from '../../ir/nodes.js';

export abstract class Builder extends Base {
  /** `name` is what an anonymous function or class here would be called. */
  abstract expression(node: ES.Node, name?: string): S.Expr;
  abstract statements(nodes: ES.Node[]): void;

  /** `module.exports`, which starts as an empty object. */
  commonjs(): S.Binding {
    const { file } = this;
    if (!file.commonjs) {
      const [start, end] = [0, 0];
      file.commonjs = this.binding('module.exports', true, file.top);
      file.commonjs.assignments.push({ value: this.object({ start, end }), fn: file.top, path: undefined, start, end });
    }
    return file.commonjs;
  }

  /** A property's name, or its expression when it is computed. */
  key(node: ES.Node, computed: boolean): string | S.Expr {
    if (node.type === 'Literal') return String(node.value);
    if (node.type === 'PrivateIdentifier') return `#${node.name}`;
    const isIterator = node.type === 'MemberExpression' && /^Symbol\.(?:asyncI|i)terator$/.test(this.source(node));
    if (isIterator) return `get ${ITERATOR}`;
    return node.type === 'Identifier' && !computed ? node.name : this.expression(node);
  }
}
