export { MAX_FILE_BYTES } from './limits.js';
export { parseSource } from './languages/javascript/parse.js';
export { Lines } from './lines.js';
export { FRAMEWORKS } from './models/frameworks/index.js';
export { formatMessage } from './message.js';
export { Project } from './project.js';
export type * from './report.js';
export { DepthKey } from './effects/depth-key.js';
export * from './workspace/index.js';
