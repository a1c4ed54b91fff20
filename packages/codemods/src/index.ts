export type { FileChange, Remark, RetrofitOptions, RetrofitResult } from './result.js';
export { retrofit } from './retrofit.js';
