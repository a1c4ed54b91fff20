// What the methods of arrays, maps, sets and promises do with the values that they hold.
const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

/** They call their first argument with each element. */
export const ITERATING = words('map flatMap forEach filter find findLast findIndex some every reduce');

/** Their result holds some or all of the receiver's elements, and no others. */
export const KEEPING = words('filter slice splice sort toSorted reverse toReversed flat catch finally');

/** Their result is one element. */
export const PICKING = words('find findLast at pop shift');

/** An element may come out of these. */
export const YIELDING = new Set([
  ...ITERATING,
  ...KEEPING,
  ...PICKING,
  ...words('get values entries concat then bind'),
]);

/** They take a function or an object and call nothing in it. */
export const INERT_METHODS = words('push unshift add set has includes indexOf delete concat bind off removeListener');
export const INERT_GLOBALS =
  /^(?:console|JSON|Object|Reflect|Map|Set|WeakMap|String|Number|Boolean|Buffer|Math|Date|\w*Error|\w+URI\w*|parseInt|structuredClone)\b|^Array\.isArray|^Promise\./;

/** They return a function that calls their argument later. */
export const WRAPPING = /(?:memoize|debounce|throttle|promisify|useCallback|withDoctrine)$|^once$/i;

/** They may call their argument any number of times. */
export const REPEATING = /^(?:setInterval|on|addListener|addEventListener|subscribe|schedule|watch)$/;

/** Properties that hold a function for a library to call. */
export const HANDLER_KEY = /^(?:execute|handler?|run|invoke|call|callback|func|fn|action|task|on[A-Z]\w*)$/;

export const INERT_MODULE = /^(?:path|crypto|url|os)$/;

export const isBuiltinMethod = (name: string): boolean =>
  name in Array.prototype || name in Map.prototype || name in String.prototype;
