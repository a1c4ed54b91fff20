// What the guard and the entry points use.
export { descriptorClosed, judge } from './calls.js';
export { assertCanWrite } from './checks.js';
export { memoryMeantBy } from './descriptors.js';
export { keeper } from './keeper.js';
export { ignoreVirtualWrite, isGuardedPath } from './virtual.js';
