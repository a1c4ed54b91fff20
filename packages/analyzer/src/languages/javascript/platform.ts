// The names that JavaScript and Node come with.
import { isBuiltin as isBuiltinModule } from 'node:module';
import type { AccessPath, Language } from '../../ir/language.js';

/** Globals that are also modules. */
const GLOBAL_MODULES = new Map([
  ['process', 'process'],
  ['Bun', 'bun'],
]);
const GLOBAL_OBJECT = /^(?:globalThis|global|window|self)$/;
const OTHER_GLOBALS = /^(?:import|require|module|document|navigator|Worker|JSX|Deno)$/;

const INERT_GLOBAL =
  /^(?:console|JSON|Object|Reflect|Weak\w+|String|Number|Boolean|Buffer|Math|Date|RegExp|URL\w*|Text..coder|AbortController|\w*Error|\w+URI\w*|parse\w+|clear\w+)\b|^Array\.isArray|^Promise\./;
const INERT_MODULE = /^(?:path|crypto|url|os)$/;
const INERT_METHOD = /^(?:push|unshift|add|set|has|includes|indexOf|delete|concat|bind|off|remove(?:Event)?Listener)$/;
/** They return a function that calls their argument later. */
const WRAPPING = /(?:memoize|debounce|throttle|useCallback|withDoctrine)$|^once$/i;

const methodsOf = (...prototypes: object[]): Set<string> =>
  new Set(prototypes.flatMap((prototype) => Object.getOwnPropertyNames(prototype)));
const COLLECTION_METHODS = methodsOf(Array.prototype, Map.prototype, Set.prototype, Promise.prototype);
const SCALAR_METHODS = methodsOf(String.prototype, Number.prototype, Date.prototype, RegExp.prototype);
const LISTENING = 'on once off addListener removeListener addEventListener removeEventListener'.split(' ');
const READING = /^(?:at|concat|entries|flat|keys|slice|toReversed|values)$/;
const CALLING = /^(?:every|filter|find\w*|flatMap|forEach|map|reduce\w*|replace\w*|some|toSorted)$/;
const ASKING = /^(?:has|includes|indexOf|join|lastIndexOf|toString)$/;
/** These are also what packages and the platform call their functions. */
const COMMON_NAME = /^(?:exec|link|search|compile)$/;

const GIVING_SCALARS = new Set(
  [...SCALAR_METHODS, ...COLLECTION_METHODS].filter(
    (name) => ASKING.test(name) || !(COLLECTION_METHODS.has(name) || COMMON_NAME.test(name)),
  ),
);
const METHOD_KINDS = new Map(
  [...SCALAR_METHODS, ...COLLECTION_METHODS, ...LISTENING].map((name) => {
    const isReading = GIVING_SCALARS.has(name) || READING.test(name);
    return [name, CALLING.test(name) ? 'calling' : isReading ? 'reading' : 'standard'] as const;
  }),
);

export function memberOf(owner: AccessPath, name: string): AccessPath {
  const { module } = owner;
  if (owner.name === '' && module === '') {
    const named = GLOBAL_MODULES.get(name);
    return named ? { module: named, name: '' } : GLOBAL_OBJECT.test(name) ? owner : { module, name };
  }
  if (module === 'bun' && name === 'env') return { module: 'process', name };
  if (owner.name === '' && name !== 'prototype') return name === 'default' ? owner : { module, name };
  if (name === 'env' && module === '' && /^(?:Deno|import\.meta)$/.test(owner.name)) return { module: 'process', name };
  return { module, name: name === 'prototype' ? `${owner.name}()` : `${owner.name}.${name}` };
}

export function isBuiltin({ module, name }: AccessPath): boolean {
  if (module !== '') return isBuiltinModule(module);
  const global = /^\w*/.exec(name)?.[0] ?? '';
  return global in globalThis || OTHER_GLOBALS.test(global);
}

export const runsNothing: Language['runsNothing'] = (callee) => {
  if (typeof callee === 'string') return INERT_METHOD.test(callee) || WRAPPING.test(callee);
  const { module, name } = callee;
  return (
    WRAPPING.test(name) ||
    (module === ''
      ? INERT_GLOBAL.test(name)
      : INERT_MODULE.test(module) || (name.endsWith('Sync') && isBuiltinModule(module)))
  );
};

export const methodKind: Language['methodKind'] = (name) => METHOD_KINDS.get(name);

export const givesScalar = (method: string): boolean => GIVING_SCALARS.has(method);
