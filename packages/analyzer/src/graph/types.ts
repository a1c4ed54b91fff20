// What annotations say about a receiver that cannot be traced.
import type { Binding, Class, Expr, Fn, SourceFile, Type } from '../ir/nodes.js';
import { addNew, append, gather } from '../maps.js';
import type { Modules } from './modules.js';

/** A class, an interface or alias of the project, a name from elsewhere, or a type that is written out. */
type Resolved = Class | Binding | Exclude<Type, { kind: 'union' }>;

export class Types {
  #declarers: Map<Resolved, Class[]> | undefined;

  constructor(
    private readonly modules: Modules,
    private readonly files: SourceFile[],
  ) {}

  /** The classes that declare an expression's type, and the names in that type that are not the project's. */
  of(expr: Expr): { classes: Class[]; names: Expr[] } {
    const types = this.#typesOf(expr, new Set());
    const declarers = (this.#declarers ??= this.#index());
    return {
      classes: [...new Set(gather(types, (type) => declarers.get(type) ?? []))],
      names: gather(types, (type) => (type.kind === 'name' ? type.name : [])),
    };
  }

  /** A class and its ancestors in the project, nearest first. */
  lineage(node: Class): Class[] {
    return this.#supertypes([node], false).filter((type) => type.kind === 'class');
  }

  #index(): Map<Resolved, Class[]> {
    const index = new Map<Resolved, Class[]>();
    for (const { classes } of this.files)
      for (const node of classes)
        for (const type of this.#supertypes([node], true))
          if (type.kind === 'class' || type.kind === 'binding') append(index, type, node);
    return index;
  }

  #supertypes(types: Resolved[], withInterfaces: boolean): Resolved[] {
    const all = new Set(types);
    for (const type of all) {
      const base =
        type.kind === 'class' && type.base?.kind === 'ref' ? type.base.binding.assignments[0]?.value : undefined;
      const named: Type[] = base?.kind === 'ref' || base?.kind === 'member' ? [{ kind: 'name', name: base }] : [];
      if (withInterfaces && type.kind === 'class') named.push(...type.implements);
      if (type.kind === 'binding' && type.declares) named.push(type.declares);
      for (const each of named) for (const found of this.#resolve(each)) all.add(found);
    }
    return [...all];
  }

  /** An alias stands for each of its arms too, but an interface does not stand for those that it extends. */
  #resolve(type: Type | undefined, seen = new Set<Binding>()): Resolved[] {
    if (type?.kind === 'union') return gather(type.arms, (arm) => this.#resolve(arm, seen));
    if (type?.kind !== 'name') return type ? [type] : [];
    const binding = this.modules.declarationOf(type.name);
    const value = binding?.assignments[0]?.value;
    if (value?.kind === 'class') return [value];
    if (!binding?.declares) return [type];
    const [first] = binding.declares.kind === 'union' ? binding.declares.arms : [];
    const isAlias = first?.kind !== 'shape' && addNew(seen, binding);
    return isAlias ? [binding, ...this.#resolve(binding.declares, seen)] : [binding];
  }

  #typesOf(expr: Expr, seen: Set<Expr>): Resolved[] {
    if (!addNew(seen, expr)) return [];
    const cast = expr.file.casts.get(expr);
    if (cast) return this.#resolve(cast);
    const within = (inner: Expr): Resolved[] => this.#supertypes(this.#typesOf(inner, seen), true);
    switch (expr.kind) {
      case 'ref': {
        const { type, assignments } = this.modules.declarationOf(expr) ?? expr.binding;
        return type ? this.#resolve(type) : gather(assignments, ({ value }) => this.#typesOf(value, seen));
      }
      case 'this':
        return expr.fn.owner ? [expr.fn.owner] : [];
      case 'member':
        return gather(within(expr.object), (owner) => {
          const members = owner.kind === 'class' ? owner.fields : owner.kind === 'shape' ? owner.members : undefined;
          return this.#resolve(members?.get(expr.name));
        });
      case 'index':
        return elementsOf(within(expr.object)).flatMap((element) => this.#resolve(element));
      case 'operation':
        return gather(expr.operands, (operand) => this.#typesOf(operand, seen));
      case 'call': {
        const { callee, args } = expr;
        const declared = (name: Expr | undefined): Expr | undefined =>
          name && this.modules.declarationOf(name)?.assignments[0]?.value;
        const [fn, key] = [declared(callee), declared(args[0])];
        // A container is asked for a class, as in `container.get(Research)`.
        if (key?.kind === 'class') return [key];
        if (callee.kind !== 'member') return fn?.kind === 'function' ? this.#resolve(fn.returns) : [];
        const owners = within(callee.object);
        const returned = owners.flatMap((owner) => methodOf(owner, callee.name)?.returns ?? []);
        return [...returned, ...elementsOf(owners)].flatMap((type) => this.#resolve(type));
      }
      default:
        return [];
    }
  }
}

const elementsOf = (types: Resolved[]): Type[] =>
  types.flatMap((type) => (type.kind === 'collection' ? type.element : []));

function methodOf(owner: Resolved, name: string): Fn | undefined {
  const value = owner.kind === 'class' ? owner.prototype.entries.find(({ key }) => key === name)?.value : undefined;
  return value?.kind === 'function' ? value : undefined;
}
