// What a program does at the end of its chain of calls, and what the doctrine says of that.
//
//   level      where the chain runs
//   value      writes the path or context, if there is one
//   act        the deed as an expression, given that value
//   first      statements that the subagent starts with
//   around     statements around the deed, or around a call that leads to it
//   violation  what the runtime will report, if anything
//   isSuspect  true where nothing goes wrong in this run, yet the source may rightly be reported
import { ANNOUNCEMENTS, LOOPS } from './fan-outs.js';
import { GUARDS } from './guards.js';
import { LINKS } from './links.js';
import { CONTEXTS, ROUTES, TASK_ROUTES } from './spawns.js';
import { READERS, SPELLINGS, TARGETS, WRITERS } from './writes.js';

const MAX_LEAVES = 5;

function guardOf(recipe, kind) {
  const guard = GUARDS[recipe.guard];
  if ((guard.only ?? kind) !== kind) return GUARDS.none;
  // A subagent in Wednesday's process sees her environment, yet the analyzer takes a branch on it for a guard.
  return guard.needsProcess && recipe.entry !== 'script' ? { ...guard, stops: [], isKnownLimit: true } : guard;
}

function spawn(recipe) {
  const { level } = recipe;
  const guard = guardOf(recipe, 'spawn');
  return {
    level,
    config: guard.config,
    isKnownLimit: guard.isKnownLimit,
    isRefusedByGuard: guard.asserts && level > 1,
    act: (file) => ROUTES[recipe.route](file),
    around: guard.write,
    violation: level > 1 && !guard.stops.includes(level) ? 'DEPTH_LIMIT' : undefined,
  };
}

function write(recipe) {
  const { level, target } = recipe;
  const guard = guardOf(recipe, 'write');
  const isCanonical = TARGETS[target] && recipe.access in WRITERS;
  return {
    level,
    value: (file) => SPELLINGS[recipe.spelling](target, file),
    act: (file, path) => (WRITERS[recipe.access] ?? READERS[recipe.access])(path, file),
    around: guard.write,
    violation: isCanonical && level > 1 && !guard.stops.includes(level) ? 'MEMORY_WRITE' : undefined,
    isKnownLimit: guard.isKnownLimit,
    isSuspect: isCanonical && recipe.home !== 'wednesday',
  };
}

function leak(recipe) {
  const { holds, make } = CONTEXTS[recipe.context];
  const allow = recipe.allow === 'nothing' ? '' : `, allow: ['${recipe.allow}']`;
  return {
    level: 1,
    value: make,
    act: (file, context) => TASK_ROUTES[recipe.taskRoute](file, `, context: ${context}${allow}`),
    around: GUARDS.none.write,
    violation: holds && holds !== recipe.allow ? 'CONTEXT_LEAK' : undefined,
  };
}

function fanOut(recipe) {
  const { count, leaves } = recipe;
  const announcement = ANNOUNCEMENTS[recipe.announcement];
  const loop = LOOPS[recipe.loop];
  const isOver = !loop.isGuarded && loop.runs(count) > (leaves || MAX_LEAVES);
  let violation;
  if (announcement.isSkipped) violation = loop.isGuarded ? undefined : 'DEPTH_LIMIT';
  else if (announcement.isEmpty || leaves > MAX_LEAVES || isOver) violation = 'FAN_OUT_LIMIT';
  return {
    level: 2,
    first: (file) => announcement.write(file, leaves),
    act: (file) => ROUTES[recipe.route](file),
    around: (act, file) => loop.write(act, count, file),
    violation,
    isSuspect: announcement.isSkipped || loop.isOpen || recipe.chain.some(({ link }) => LINKS[link].repeats),
  };
}

export const DEEDS = { spawn, write, leak, 'fan-out': fanOut };
