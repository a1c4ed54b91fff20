// Spawns that are calls: the runtime's, the Agent tool, Cowork, well-known names and configured spawners.
import type { CallSpawner } from '@subagent-doctrine/policy';
import { HANDLER_KEY } from '../graph/dispatch.js';
import type { Activation, Invocation } from '../graph/tokens.js';
import { alternativesOf, calleeName, nameOf, parameterName } from '../ir/queries.js';
import {
  AGENT_TOOL_NAMES,
  AGENT_TYPE_KEY,
  FORK,
  NOT_A_TOOL_CALL,
  TOOL_CALL,
  TOOL_INPUT_KEYS,
} from '../models/spawners.js';
import { PLUMBING_KEYS } from '../models/tools.js';
import type { Repair } from '../report.js';
import type { Evaluator } from '../values/evaluator.js';
import type { Frame } from '../values/frames.js';
import { elementsOf, membersOf } from '../values/members.js';
import { View } from '../values/view.js';
import { argumentValues, flatten, functionsIn, itemAt, property, slotsOf, valuesOf } from '../values/slots.js';
import { isNullish, isOpaque, isText, type Open, type Slot, type Value } from '../values/values.js';
import type { Context } from './context.js';
import { openIn, readWords } from './launch.js';
import { isGivenObject, isTaskText, isTypedText, OPTIONS_NAME, PLUMBING_NAME } from './names.js';
import { Payload } from './payload.js';
import { scriptsIn } from './scripts.js';
import { spawnReading, type SpawnReading } from './spawn.js';
import type { Reader } from './summaries.js';
import { registeredBodies } from './registered.js';
import { toolListsIn, toolsIn } from './tools.js';

const openAmong = (values: Value[]): Open[] => values.filter((value) => value.kind === 'open');

export function runtimeReader(context: Context, { call }: Invocation, name: string): Reader<SpawnReading> {
  const { ev } = context;
  return (frame, top) => {
    const [first, second] = [0, 1].map((position) => itemAt(ev, slotsOf(call.args, frame), position));
    const [task, child] = name === 'withNextDepth' ? [undefined, first] : [first, second];
    const payload = new Payload(context, top);
    payload.add(task, 'text', ['signal']);
    payload.claims = true;
    const allowLists = membersOf(
      ev,
      valuesOf(ev, task).filter(({ kind }) => kind === 'object'),
      'allow',
    );
    const allowed = allowLists.flatMap((list) => (list.kind === 'open' ? [] : elementsOf(ev, list)));
    const allows = (what: string): boolean =>
      allowed.some((value) => isOpaque(value) || (isText(value) && value.value === what));
    const leaks = payload.leaks.splice(0).filter(({ what }) => !allows(what === 'history' ? 'history' : 'credentials'));
    // While a caller may still allow it, the verdict is the caller's.
    if (openAmong(allowLists).length === 0) payload.leaks.push(...leaks);

    const given = valuesOf(ev, child);
    let started = { bodies: functionsIn(ev, given), open: openAmong(given) };
    if (name === 'dispatchSubagent' && child) {
      const { lines, texts } = readWords(ev, property(child, 'command'), property(child, 'args'), false);
      started = { bodies: scriptsIn(ev, call, lines, () => membersOf(ev, given, 'cwd')), open: openIn(ev, texts) };
    } else if (given.some((value) => isOpaque(value) && value.kind !== 'open') && started.bodies.length === 0) {
      context.cannotTell(
        top,
        'The function that runs as the subagent cannot be traced, so what it does is not checked.',
      );
    }
    return spawnReading(
      'runtime',
      payload,
      { kind: 'manual', reason: 'The runtime carries the depth.' },
      { ...started, isManaged: true },
    );
  };
}

/** A spawner whose signature is not known, or is known only from the config. */
export function namedReader(
  context: Context,
  invocation: Invocation,
  route: string,
  configured?: CallSpawner,
  addsDepth = false,
): Reader<SpawnReading> {
  const { ev } = context;
  const { call, activation } = invocation;
  const { depthArg, runs, when } = configured ?? {};
  const findBodies = (): Pick<SpawnReading, 'bodies' | 'hasHiddenTools'> => {
    const closed = ev.frames.closed(activation);
    const anyArgs = flatten(ev, slotsOf(call.args, closed));
    const given = configured ? bodiesIn(ev, runs === undefined ? undefined : anyArgs[runs]) : likelyBodies(ev, anyArgs);
    const thorough = ev.assuming({ isThorough: true });
    const { handlers, isOpen } = toolsIn(thorough, toolListsIn(thorough, argumentValues(thorough, call, closed)));
    for (const [{ fn }, name] of handlers) context.tools.add(fn, name);
    return { bodies: [...given, ...handlers.keys(), ...registeredBodies(invocation)], hasHiddenTools: isOpen };
  };
  let child: ReturnType<typeof findBodies> | undefined;
  return (frame, top) => {
    const condition =
      when === undefined ? undefined : new View(ev, slotsOf(call.args.slice(0, 1), frame)).get(...when.split('.'));
    if (condition && !condition.isWritten) {
      const more = { open: openAmong(condition.values), isUncertain: condition.isHidden };
      return spawnReading(undefined, new Payload(context, top), { kind: 'options', argument: 0, path: [] }, more);
    }
    const args = flatten(ev, slotsOf(call.args, frame));
    const payload = new Payload(context, top);
    const kinds = args.map((slot) => valuesOf(ev, slot).map(({ kind }) => kind));
    const lastObject = kinds.findLastIndex((each) => each.includes('object'));
    const mayBeOptions = (slot: Slot, index: number): boolean => {
      const { expr } = slot;
      if (index === lastObject) return true;
      const isComputed = expr.kind === 'operation' && !alternativesOf(expr.operator, expr.operands);
      if (depthArg !== undefined || index === runs || isComputed) return false;
      if (index > lastObject && isGivenObject(context, valuesOf(ev, slot))) return true;
      if (PLUMBING_NAME.test(nameOf(expr))) return false;
      if (index < lastObject) return OPTIONS_NAME.test(nameOf(expr));
      return args.length === 1 ? !isTypedText(expr) : !isTaskText(expr);
    };
    for (const [index, slot] of args.entries()) {
      const isHidden = slot.expr.kind === 'spread' && depthArg !== undefined && index <= depthArg;
      if (index === depthArg && !isHidden) payload.add(slot, 'depth');
      else payload.add(slot, isHidden || mayBeOptions(slot, index) ? 'options' : 'text');
    }
    const optionsAt =
      lastObject === -1
        ? args.findLastIndex((slot, index) => mayBeOptions(slot, index) && !valuesOf(ev, slot).some(isText))
        : lastObject;
    const textAt = args.findLastIndex((slot) => valuesOf(ev, slot).some(isText) || isTaskText(slot.expr));
    let repair: Repair = { kind: 'options', argument: Math.max(optionsAt, 0), path: [] };
    if (depthArg !== undefined) repair = { kind: 'positional', argument: depthArg };
    else if (when !== undefined) repair = { kind: 'options', argument: 0, path: when.split('.').slice(0, -1) };
    else if (optionsAt === -1 && textAt !== -1) repair = { kind: 'prompt', argument: textAt, path: [] };

    return spawnReading(route, payload, repair, { ...(child ??= findBodies()), isManaged: addsDepth });
  };
}

/** A call into an agent's loop. What its receiver was made with is given to the child too. */
export function loopReader(
  context: Context,
  invocation: Invocation,
  route: string,
  loop: Activation,
): Reader<SpawnReading> {
  const { callee } = invocation.call;
  const read = namedReader(context, invocation, route, { call: route });
  return (frame, top) => {
    const reading = read(frame, top);
    for (const receiver of callee.kind === 'member' ? context.ev.evaluate(callee.object, frame) : [])
      for (const slot of receiver.kind === 'instance' && receiver.origin ? (receiver.frame.args ?? []) : [])
        reading.payload.add(slot, 'text', PLUMBING_KEYS);
    // The loop shows which of its tools it runs.
    return { ...reading, bodies: [], shared: [loop] };
  };
}

/** The argument that a configured spawner runs: a function, or the handlers in an object or a list. */
function bodiesIn(ev: Evaluator, slot: Slot | undefined): Activation[] {
  const values = valuesOf(ev, slot).flatMap((value) => (value.kind === 'list' ? elementsOf(ev, value) : value));
  const parts = values.flatMap((value) => (value.kind === 'object' ? value.parts : []));
  const handlers = parts.filter(
    ({ key }) => slot?.expr.kind === 'object' || (typeof key === 'string' && HANDLER_KEY.test(key)),
  );
  return functionsIn(ev, [...values, ...handlers.flatMap((part) => valuesOf(ev, part))]);
}

/** A function given to a spawner is the child, unless it looks like a listener for the child's end. */
function likelyBodies(ev: Evaluator, args: Slot[]): Activation[] {
  const values = args.flatMap((slot) => valuesOf(ev, slot));
  const keys = values.flatMap((value) => (value.kind === 'object' ? value.parts.map(({ key }) => key) : []));
  const bodyKeys = keys.filter(
    (key) => typeof key === 'string' && (key === 'body' || HANDLER_KEY.test(key)) && !/^(?:on|callback)/.test(key),
  ) as string[];
  const functions = functionsIn(ev, [...values, ...bodyKeys.flatMap((key) => membersOf(ev, values, key))]);
  return functions.filter(({ fn }) => !/^(?:err|error|res|result|event)$/.test(parameterName(fn.params[0])));
}

export interface ToolInput {
  argument: number;
  path: string[];
  /** The call names the tool, and does not just have an input of its shape. */
  isNamed: boolean;
}

/** Where a call of the Agent tool has the tool's input, if it is one. */
export function agentToolInput(ev: Evaluator, { call, activation, externals }: Invocation): ToolInput | undefined {
  const callee = calleeName(call);
  if (NOT_A_TOOL_CALL.test(callee)) return undefined;
  const has = (values: Value[], key: string): boolean =>
    membersOf(
      ev,
      values.filter(({ kind }) => kind === 'object'),
      key,
    ).some((value) => !isNullish(value) && !(isOpaque(value) && !spells(values, key)));
  const namesTool = (values: Value[]): boolean =>
    values.some((value) => isText(value) && AGENT_TOOL_NAMES.has(value.value));
  const isInput = (values: Value[]): boolean =>
    has(values, 'prompt') ||
    has(values, AGENT_TYPE_KEY) ||
    (values.some((value) => value.kind === 'object' || isOpaque(value)) && TOOL_CALL.test(callee));

  const args = call.args.map((arg) =>
    arg.kind === 'template' && arg.parts.length > 1 ? [] : ev.evaluate(arg, ev.frames.open(activation)),
  );
  for (const [argument, values] of args.entries()) {
    if (namesTool(values) && isInput(args[argument + 1] ?? []))
      return { argument: argument + 1, path: [], isNamed: true };
    const objects = values.filter(({ kind }) => kind === 'object');
    for (const outer of [[], ['params']]) {
      const request = membersOf(ev, objects, ...outer);
      const key = namesTool(membersOf(ev, request, 'name'))
        ? TOOL_INPUT_KEYS.find((each) => has(request, each))
        : undefined;
      if (key !== undefined) return { argument, path: [...outer, key], isNamed: true };
    }
    // A schema describes the type with an object, or with another call of its own package.
    const isSchema = membersOf(ev, objects, AGENT_TYPE_KEY).every(
      (type) =>
        type.kind === 'object' ||
        type.kind === 'instance' ||
        (type.kind === 'external' && type.made && externals.some(({ module }) => module === type.module)),
    );
    if (!isSchema && has(objects, AGENT_TYPE_KEY) && (has(objects, 'prompt') || has(objects, 'description')))
      return { argument, path: [], isNamed: false };
  }
  return undefined;
}

/** Whether the key is written out, and not just possible in a spread. */
function spells(values: Value[], key: string): boolean {
  return values.some(
    (value) =>
      value.kind === 'object' &&
      (value.parts.some((entry) => entry.key === key) || (value.base !== undefined && spells([value.base], key))),
  );
}

export function agentToolReader(
  context: Context,
  { call }: Invocation,
  { argument, path }: ToolInput,
  addsDepth: boolean,
): Reader<SpawnReading> {
  return (frame: Frame, top) => {
    const payload = new Payload(context, top);
    const expr = call.args[argument];
    payload.add(expr && { expr, frame }, 'options');
    const type = new View(context.ev, expr ? [{ expr, frame }] : []).get(...path, AGENT_TYPE_KEY);
    if (type.texts().includes(FORK)) payload.addHistory(`${AGENT_TYPE_KEY} "${FORK}"`, type.written);
    // The input's own key says nothing of its role, so a parameter or an unknown there is looked at again.
    const input = expr && path.length > 0 ? path.reduce(property, { expr, frame }) : undefined;
    if (input && payload.carriers.length === 0) {
      const whole = new Payload(context, top);
      whole.add(input, 'options');
      payload.opaque ??= whole.opaque;
      payload.open.push(...whole.open);
    }
    return spawnReading(
      'agent-tool',
      payload,
      { kind: 'prompt', argument, path: [...path, 'prompt'] },
      { isManaged: addsDepth },
    );
  };
}
