// Declarations, imports and exports.
import type * as ES from 'oxc-parser';
import type { Builder } from './builder.js';
import { buildClass } from './classes.js';
import { buildFunction } from './functions.js';
import { declareType } from './types.js';
import { assignTo, declarePattern, namesIn } from './patterns.js';
import type { Binding, Expr, Import } from '../../ir/nodes.js';

/** The names that a statement declares in its block. Ambient ones are left out: they are globals. */
function declaredNames(node: ES.Node | null): string[] {
  if (!node || ('declare' in node && node.declare)) return [];
  switch (node.type) {
    case 'VariableDeclaration':
      return node.declarations.flatMap(({ id }) => namesIn(id));
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
    case 'TSEnumDeclaration':
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
    case 'TSModuleDeclaration':
    case 'TSImportEqualsDeclaration':
      return namesIn(node.id);
    case 'ImportDeclaration':
      return node.specifiers.map(({ local }) => local.name);
    case 'ExportNamedDeclaration':
    case 'ExportDefaultDeclaration':
      return declaredNames(node.declaration);
    default:
      return [];
  }
}

/** Declares a block's names before its code, which may use them early. */
export function hoist(b: Builder, nodes: ES.Node[]): void {
  for (const node of nodes) {
    const scope = node.type === 'VariableDeclaration' && node.kind === 'var' ? b.at.varScope : b.scope;
    for (const name of declaredNames(node)) b.declare(name, scope);
  }
}

export function buildDeclaration(b: Builder, node: ES.Node): void {
  if ('declare' in node && node.declare) return;
  switch (node.type) {
    case 'VariableDeclaration':
      return buildVariables(b, node);
    case 'FunctionDeclaration':
      return b.assign(node.id ? b.declare(node.id.name) : exported(b, 'default'), buildFunction(b, node, 'default'), 0);
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
      return declareType(b, node);
    case 'ClassDeclaration':
      return b.assign(node.id ? b.declare(node.id.name) : exported(b, 'default'), buildClass(b, node, 'default'), 0);
    case 'TSEnumDeclaration': {
      const object = b.object(node);
      let next = 0;
      for (const item of node.body.members) {
        const value = item.initializer
          ? b.expression(item.initializer)
          : Number.isNaN(next)
            ? b.unknown(item)
            : b.literal(item, next);
        next = value.kind === 'literal' ? Number(value.value) + 1 : NaN;
        b.addEntry(object, b.key(item.id, false), value);
      }
      return b.assign(b.declare(node.id.name), object, 0);
    }
    case 'TSModuleDeclaration':
      if (node.id.type === 'Identifier' && node.body) buildNamespace(b, b.declare(node.id.name), node.body);
      return;
    case 'ImportDeclaration':
      return buildImports(b, node);
    case 'TSImportEqualsDeclaration':
      if (node.moduleReference.type !== 'TSExternalModuleReference') return;
      return b.assign(b.declare(node.id.name), b.import(node, node.moduleReference.expression.value), 0);
    case 'TSExportAssignment':
      return b.assign(b.commonjs(), b.expression(node.expression));
    case 'ExportAllDeclaration': {
      const module = b.import(node, node.source.value, node.exportKind !== 'type');
      return node.exported ? b.assign(exported(b, nameOf(node.exported)), module) : void b.file.stars.push(module);
    }
    case 'ExportDefaultDeclaration':
      if (!node.declaration.type.endsWith('Declaration')) {
        return b.assign(exported(b, 'default'), b.expression(node.declaration, 'default'));
      }
      buildDeclaration(b, node.declaration);
      for (const name of declaredNames(node)) b.assign(exported(b, 'default'), exportedRef(b, node, name));
      return;
    case 'ExportNamedDeclaration':
      return buildNamedExport(b, node);
  }
}

function buildVariables(b: Builder, node: ES.VariableDeclaration): void {
  for (const { id, init, end } of node.declarations) {
    if (node.kind === 'var') declarePattern(b, id, b.at.varScope);
    if (init) {
      const value = b.expression(init, id.type === 'Identifier' ? id.name : '');
      assignTo(b, id, value, end);
      if (value.kind === 'call') b.at.path = value;
    } else if (id.type === 'Identifier' && node.kind === 'let') {
      assignTo(b, id, b.literal(id, undefined), end);
    }
  }
}

function buildNamespace(b: Builder, binding: Binding, { body, ...span }: ES.TSModuleBlock): void {
  const object = b.object(span);
  const exports = body.flatMap((item) => (item.type === 'ExportNamedDeclaration' ? declaredNames(item) : []));
  b.inScope(() => {
    b.statements(body.map((item) => (item.type === 'ExportNamedDeclaration' && item.declaration) || item));
    for (const name of exports) b.addEntry(object, name, b.ref(span, b.declare(name)));
  });
  b.assign(binding, object, 0);
}

function buildImports(b: Builder, node: ES.ImportDeclaration): void {
  const module = b.hold(b.import(node, node.source.value, node.importKind !== 'type'));
  for (const item of node.specifiers) {
    const whole = b.ref(item, module);
    const name = item.type === 'ImportSpecifier' ? nameOf(item.imported) : 'default';
    b.assign(
      b.declare(item.local.name),
      item.type === 'ImportNamespaceSpecifier' ? whole : b.member(item, whole, name),
      0,
    );
  }
}

/** Whether nothing that an import statement binds is used as a value, so that TypeScript drops it. */
export function isTypeOnly({ into }: Import): boolean {
  if (into?.kind !== 'binding' || into.name !== '' || into.refs.length === 0) return false;
  return into.refs.every((ref) => {
    const local = ref.into?.kind === 'member' ? ref.into.into : ref.into;
    return local?.kind === 'binding' && !local.isExport && local.refs.length === 0;
  });
}

function buildNamedExport(b: Builder, node: ES.ExportNamedDeclaration): void {
  if (node.declaration) buildDeclaration(b, node.declaration);
  for (const name of declaredNames(node)) b.assign(exported(b, name), exportedRef(b, node, name));
  const module = node.source && b.hold(b.import(node, node.source.value, node.exportKind !== 'type'));
  for (const item of node.specifiers) {
    const local = nameOf(item.local);
    const value = module ? b.member(item, b.ref(item, module), local) : exportedRef(b, item, local);
    b.assign(exported(b, nameOf(item.exported)), value);
  }
}

/** An export sees every value that the variable ever has, so its reference belongs to no point in the code. */
function exportedRef(b: Builder, node: ES.Node, name: string): Expr {
  const binding = b.lookup(name);
  return binding ? b.ref({ start: -1, end: -1 }, binding) : b.global(node, name);
}

function exported(b: Builder, name: string): Binding {
  let binding = b.file.exports.get(name);
  if (!binding) b.file.exports.set(name, (binding = b.binding(name, true)));
  return binding;
}

function nameOf(node: ES.ModuleExportName): string {
  return node.type === 'Literal' ? node.value : node.name;
}
