// What a spawn hands to its child: whether the depth is in it, and what else is.
import { holdsTokenShape, isAllowedName, isCredentialName } from '@subagent-doctrine/policy';
import type { Allocation } from '../graph/tokens.js';
import type { Expr, Located } from '../ir/nodes.js';
import { contains, excerpt } from '../ir/queries.js';
import { MAX_PAYLOAD_DEPTH, MAX_PAYLOAD_VALUES, MAX_SUPPLIED_VALUES } from '../limits.js';
import { addNew } from '../maps.js';
import { frameworkOf } from '../models/frameworks/index.js';
import { RUNTIME } from '../models/spawners.js';
import { isHistoryName } from '../values/labels.js';
import { elementsOf, isRemoval, membersOf, namesOf, storedOn } from '../values/members.js';
import { slotsOf, valuesOf } from '../values/slots.js';
import { GAVE_UP, isExternal, isNullish, isOpaque, isText } from '../values/values.js';
import type { External, ObjectValue, Open, Slot, Value } from '../values/values.js';
import { mayFill, type Context } from './context.js';
import { isTaskText } from './names.js';

/**
 * What a value is to the spawn. `text` only supplies the task. The others may hold the depth, so one that cannot
 * be seen into leaves the spawn unresolved. `process` is the options of a process, of which the child sees little.
 * A `term` is something that the depth is computed from.
 */
export type Role = 'text' | 'options' | 'argv' | 'env' | 'process' | 'depth' | 'term';

export interface Carrier {
  /** The expression that gives the depth, or its text where that is spelled out. Neither, if the runtime adds it. */
  slot?: Slot;
  text?: string;
  /** The same for every caller that reads this carrier. */
  source?: Expr;
  /** Where it enters the call that is being read. */
  at: Expr | undefined;
}

export interface Leak {
  what: 'history' | 'credential' | 'environment';
  name: string;
  source: Expr | undefined;
  at: Expr | undefined;
  how?: 'no-env' | 'extended' | 'allow-all' | 'fork';
}

interface Position {
  role: Role;
  at: Expr | undefined;
  depth: number;
  /** Keys that a later property overrides. */
  shadowed?: ReadonlySet<string>;
  /** It lies in an object that is only handed along, such as a context, and not in the task itself. */
  isCargo?: boolean;
}

const OPTIONS_KEY = /^(?:options|opts|contract|taskContract|arguments|configurable|runOptions)$/;

export class Payload {
  readonly carriers: Carrier[] = [];
  readonly leaks: Leak[] = [];
  /** What it was handed, from which its child's role is read. */
  readonly given: { slot: Slot; role: Role }[] = [];
  readonly open: { open: Open; role: Role }[] = [];
  /** The first thing that might hold the depth and cannot be seen into. */
  opaque: { text: string; role: Role } | undefined;
  /** A process's `env`, when one is given. */
  env: { at: Expr | undefined } | undefined;
  /** Whether the runtime counts this spawn against a fan-out. */
  claims = false;
  /** The options are one of several objects, and only some of them carry the depth. */
  isPartial = false;
  /** Its options, where a store on them may have been missed. */
  readonly blurred: Allocation[] = [];
  /** Some of it lies past a limit. */
  isCut = false;
  /** The variables that the child may have: an agent CLI's own provider's keys. */
  ownKeys: readonly string[] = [];
  #budget = MAX_PAYLOAD_VALUES;
  readonly #texts = new Set<Value>();

  /** `top` is the code in which places are reported. */
  constructor(
    private readonly context: Context,
    private readonly top: Located,
  ) {}

  add(slot: Slot | undefined, role: Role, skip: string[] = []): void {
    if (!slot) return;
    this.given.push({ slot, role });
    this.#visit(slot, { role, at: undefined, depth: 0, shadowed: new Set(skip) });
  }

  /** The child goes on with a conversation that `source` names. */
  addHistory(name: string, source: Expr | undefined): void {
    this.leaks.push({ what: 'history', name, source, at: this.#enter(source, undefined), how: 'fork' });
  }

  /** Whether some caller passes a depth, history or a credential for this parameter. */
  mayBringMore(open: Open): boolean {
    const { context } = this;
    return mayFill(context, [open], 'payload', () => (value, slot) => {
      const inner = new Payload(context, slot.expr);
      inner.#budget = MAX_SUPPLIED_VALUES;
      inner.#value(value, slot, { role: 'text', at: undefined, depth: 0 });
      return inner.carriers.length + inner.leaks.length > 0 || inner.open.map((each) => each.open);
    });
  }

  addText(text: string, slot: Slot): void {
    this.#text(text, slot, { role: 'text', at: this.#enter(slot.expr, undefined), depth: 0 });
  }

  #enter(expr: Expr | undefined, at: Expr | undefined): Expr | undefined {
    return expr && contains(this.top, expr) ? expr : at;
  }

  #visit(slot: Slot, outer: Position): void {
    if (this.#budget < 0) return this.#value(GAVE_UP, slot, outer);
    const position = { ...outer, at: this.#enter(slot.expr, outer.at), depth: outer.depth + 1 };
    // A task's text may come from anywhere in a program, so it is not followed as far.
    const { ev } = this.context;
    const values = valuesOf(position.role === 'text' ? ev.assuming({ isQuick: true }) : ev, slot);
    if (position.role === 'depth') this.#depth(slot, values, position);
    else if (position.role === 'options' && outer.depth === 0 && isChoiceOfObjects(slot.expr, values))
      this.#choice(values, slot, position);
    else for (const value of values) this.#value(value, slot, position);
  }

  /** Each of the objects that the options may be has to carry the depth. */
  #choice(values: Value[], slot: Slot, position: Position): void {
    const facts = (): number => this.carriers.length + this.open.filter(({ role }) => role !== 'text').length;
    const carries = values.map((value) => {
      const before = facts();
      this.#value(value, slot, position);
      return facts() > before;
    });
    this.isPartial ||= carries.includes(true) && carries.includes(false) && !this.opaque;
  }

  #value(value: Value, slot: Slot, position: Position): void {
    // What a text is made of is searched once, however often it occurs.
    if (position.role === 'text' && value.kind !== 'constant' && value !== GAVE_UP && !addNew(this.#texts, value))
      return;
    const isCut = value === GAVE_UP || position.depth > MAX_PAYLOAD_DEPTH || this.#budget-- < 0;
    this.isCut ||= isCut;
    if (isCut) return this.#cannotSee(slot, position);
    // A value that a caller supplies enters where the caller wrote it.
    const origin = 'origin' in value ? value.origin : undefined;
    const here = position.at ? position : { ...position, at: this.#enter(origin, undefined) };
    switch (value.kind) {
      case 'constant':
        if (isText(value)) this.#text(value.value, { expr: origin ?? slot.expr, frame: slot.frame }, here);
        return;
      case 'object':
        if (here.role !== 'text' && value.token?.isBlurred && !value.token.isExposed) this.blurred.push(value.token);
        return this.#object(value, slot, here);
      case 'list':
        for (const item of value.items)
          this.#visit(item, { ...here, role: item.expr.kind === 'spread' ? here.role : 'text', shadowed: undefined });
        return;
      case 'instance': {
        const isKey = ({ key }: { key: unknown }): boolean =>
          typeof key === 'string' && this.context.depthKey.matches(key);
        if (here.role !== 'text' && storedOn(this.context.ev, value.token, value.frame).some(isKey))
          this.carriers.push({ at: here.at });
        return this.#cannotSee(slot, here);
      }
      case 'external':
        return this.#external(value, slot, here);
      case 'open':
        // A model writes a tool's input, and puts no depth there.
        this.open.push({
          open: value,
          role: value.index === 0 && this.context.tools.has(value.fn) ? 'text' : here.role,
        });
        return;
      case 'label':
        if (value.label === 'history') this.#leak('history', value.name, origin, here);
        if (value.label === 'doctrine') this.carriers.push({ at: here.at });
        return;
      case 'unknown':
        return this.#cannotSee(slot, here);
    }
  }

  #cannotSee({ expr }: Slot, { role }: Position): void {
    if (role !== 'text') this.opaque ??= { text: excerpt(expr), role };
  }

  #leak(what: Leak['what'], name: string, source: Expr | undefined, { at }: Position): void {
    this.leaks.push({ what, name, source, at });
  }

  #depth(slot: Slot, values: Value[], { at }: Position): void {
    if (values.length > 0 && values.every((value) => value.kind === 'constant' && value.value === undefined)) return;
    for (const value of values) {
      if (value.kind === 'open') this.open.push({ open: value, role: 'depth' });
      if (value.kind !== 'unknown' || value.source?.expr.kind !== 'operation') continue;
      const operands = slotsOf(value.source.expr.operands, value.source.frame).flatMap((each) =>
        valuesOf(this.context.ev, each),
      );
      for (const open of operands) if (open.kind === 'open') this.open.push({ open, role: 'term' });
    }
    const parts = values.flatMap((value) =>
      isText(value) ? this.context.ev.texts.holesIn(value.value).flatMap((hole) => hole.values) : value,
    );
    this.claims ||= parts.some((value) => isExternal(value, RUNTIME, 'nextDepth()'));
    const written = values
      .map((value) => this.#enter('origin' in value ? value.origin : undefined, undefined))
      .find(Boolean);
    this.carriers.push({ slot, source: slot.expr, at: at ?? written });
  }

  #text(text: string, slot: Slot, position: Position): void {
    const { depthKey, ev } = this.context;
    for (const given of depthKey.valuesIn(text)) {
      const [hole] = ev.texts.holesIn(given);
      if (hole) this.#depth(hole.slot, hole.values, { ...position, at: this.#enter(hole.slot.expr, position.at) });
      else this.carriers.push({ text: given, source: slot.expr, at: position.at });
    }
    if (holdsTokenShape(text)) this.#leak('credential', 'a token', slot.expr, position);
    for (const hole of ev.texts.holesIn(text)) {
      const { isCargo, depth } = position;
      const role = hole.isJson && !isCargo && !isTaskText(hole.slot.expr) ? 'options' : 'text';
      const inner = { role, at: this.#enter(hole.slot.expr, position.at), depth: depth + 1, isCargo } as const;
      for (const value of hole.values) this.#value(value, hole.slot, inner);
    }
  }

  #object({ parts, base }: ObjectValue, slot: Slot, position: Position): void {
    const { ev } = this.context;
    const shadowed = new Set(position.shadowed);
    for (const part of parts.toReversed()) {
      if (part.key === undefined) {
        this.#visit(part, { ...position, shadowed });
        const [only, other] = position.role === 'text' ? [] : valuesOf(ev, part);
        if (only?.kind === 'object' && !other)
          for (const each of only.parts) if (typeof each.key === 'string' && !isRemoval(each)) shadowed.add(each.key);
        continue;
      }
      const [key = ''] = typeof part.key === 'string' ? [part.key] : (namesOf(ev.evaluate(part.key, part.frame)) ?? []);
      if (shadowed.has(key)) continue;
      if (key) shadowed.add(key);
      this.#property(key, part, { ...position, shadowed: undefined, isCargo: position.role === 'text' });
    }
    if (base) this.#value(base, slot, { ...position, shadowed, depth: position.depth + 1 });
  }

  #property(key: string, slot: Slot, position: Position): void {
    const { depthKey, config, ev } = this.context;
    const { role } = position;
    if (role === 'process' && key !== 'env' && key !== 'input') return;
    if (role === 'env' && this.ownKeys.includes(key)) return;
    if (depthKey.matches(key)) return this.#visit(slot, { ...position, role: 'depth' });
    const here = { ...position, at: this.#enter(slot.expr, position.at) };
    if (role === 'process' && key === 'env' && !valuesOf(ev, slot).every(isNullish)) this.env ??= { at: here.at };

    const found = this.leaks.length;
    const inner = key === 'env' ? 'env' : role !== 'text' && OPTIONS_KEY.test(key) ? 'options' : 'text';
    this.#visit(slot, { ...position, role: inner });
    if (this.leaks.length > found || (role !== 'env' && !isHistoryName(key))) return;
    const values = valuesOf(ev, slot);
    const isSet = values.some((value) => value.kind !== 'constant' || Boolean(value.value));
    if (role === 'env' && isSet && isCredentialName(key) && !isAllowedName(key, config.context.allowEnv)) {
      this.#leak('credential', key, slot.expr, here);
    } else if (isHistoryName(key) && values.some(isOpaque)) {
      this.#leak('history', key, slot.expr, here);
    }
  }

  #external(value: External, slot: Slot, position: Position): void {
    const { module, name, origin } = value;
    if (module === RUNTIME && name === 'subagentEnv()') return this.#subagentEnv(value, position);
    if (module === RUNTIME && name === 'contractPrompt()') return void this.carriers.push({ at: position.at });
    if (value.made && frameworkOf(value)?.messages?.test(name.replace(/\(\)$/, ''))) {
      for (const part of slotsOf(value.made.call.args, value.made.frame))
        this.#visit(part, { ...position, role: 'text' });
      return;
    }
    if (module !== 'process' || !/^env\b/.test(name)) return this.#cannotSee(slot, position);
    const [, variable, rest] = name.split('.');
    if (variable === undefined) return this.#leak('environment', 'process.env', origin, position);
    const isSecret = rest === undefined && isCredentialName(variable);
    if (isSecret && !isAllowedName(variable, this.context.config.context.allowEnv))
      this.#leak('credential', variable, origin, position);
  }

  /** It drops credentials, unless `allow` lets every one through. */
  #subagentEnv({ made }: External, position: Position): void {
    const { ev } = this.context;
    this.claims = true;
    this.carriers.push({ at: position.at });
    const [base, options] = made ? slotsOf(made.call.args, made.frame) : [];
    const allowed = membersOf(ev, valuesOf(ev, options), 'allow').flatMap((list) => elementsOf(ev, list));
    if (!made || !allowed.some((name) => isText(name) && /^\*+$/.test(name.value))) return;
    const given = new Payload(this.context, this.top);
    given.add(base, 'env');
    const at = this.#enter(made.call, position.at);
    const isWhole = valuesOf(ev, base).every(isNullish) || given.opaque !== undefined;
    this.open.push(...given.open.map(({ open }) => ({ open, role: 'text' as const })));
    if (isWhole || given.leaks.some(({ what }) => what === 'environment')) {
      this.leaks.push({ what: 'environment', name: 'process.env', source: made.call, at, how: 'allow-all' });
    } else {
      this.leaks.push(...given.leaks.map((leak) => ({ ...leak, at: leak.at ?? at })));
    }
  }
}

/** A variable that is assigned again may never be used with its first value, so it does not count. */
function isChoiceOfObjects(expr: Expr, values: Value[]): boolean {
  const isReassigned = expr.kind === 'ref' && expr.binding.assignments.length > 1;
  return values.length > 1 && !isReassigned && values.every(({ kind }) => kind === 'object');
}
