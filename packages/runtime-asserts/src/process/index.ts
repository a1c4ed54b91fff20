// What the guard and the entry points use.
export { claimEnvironment, runCommand } from './dispatch.js';
export { planStart } from './start.js';
