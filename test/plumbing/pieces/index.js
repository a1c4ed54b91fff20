// A piece of plumbing takes a function and later calls it, once. It has up to four parts, which may lie in four files.
//
//   library  classes and helpers, whose names end in #
//   store    what holds the function, under a name that ends in @
//   fill     hands over the function, NEXT. Names that belong to that one function end in $
//   use      one line of an async function, which calls it with INPUT
//
// Where `fill` has a KEY, one store can hold several functions. Three flags say where a piece fits:
//
//   repeats     the number of calls has no visible bound
//   isDetached  `use` does not wait for the function, or see its error
//   isTyped     it is TypeScript
import { CLASSES } from './classes.js';
import { CONTAINERS } from './containers.js';
import { EMITTERS } from './emitters.js';
import { FACTORIES } from './factories.js';
import { GENERATORS } from './generators.js';
import { GLOBALS } from './globals.js';
import { INJECTION } from './injection.js';
import { MIDDLEWARE } from './middleware.js';
import { PROMISES } from './promises.js';
import { QUEUES } from './queues.js';
import { REGISTRIES } from './registries.js';

export const PIECES = {
  ...REGISTRIES,
  ...INJECTION,
  ...CONTAINERS,
  ...CLASSES,
  ...FACTORIES,
  ...EMITTERS,
  ...GLOBALS,
  ...PROMISES,
  ...GENERATORS,
  ...MIDDLEWARE,
  ...QUEUES,
};
