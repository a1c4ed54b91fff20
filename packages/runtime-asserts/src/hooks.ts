// What the Claude hooks use. The plugin bundles this file, so it must not load the runtime itself.
export { HANDOFF_VARIABLE, parseHandoff } from './core/handoff.js';
export { appendToLog, logFiles } from './core/log.js';
export { hasFreeSlot, takeSlot } from './core/slots.js';
export { changesBetween, snapshotMemory, type Signatures } from './memory/survey.js';
