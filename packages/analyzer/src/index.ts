export { MAX_FILE_BYTES } from './extract/limits.js';
export { parseSource } from './extract/parse.js';
export { FRAMEWORKS } from './known/frameworks.js';
export { formatMessage } from './message.js';
export { Project } from './project.js';
export type * from './report.js';
export { DepthKey } from './sites/depth-key.js';
export * from './workspace/index.js';
