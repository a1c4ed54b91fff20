import threads, { type WorkerOptions } from 'node:worker_threads';
import { HANDOFF_VARIABLE, parseHandoff } from '../core/handoff.js';
import { planStart } from './starts.js';

export function guardWorkers(): void {
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, given]: [string | URL, WorkerOptions | undefined], newTarget) {
      const create = (options?: WorkerOptions) =>
        Reflect.construct(Worker, [file, options], newTarget) as threads.Worker;
      const start = planStart({ words: [], env: typeof given?.env === 'object' ? given.env : process.env });
      if (!start) return create(given);

      const inherited = threads.getEnvironmentData(HANDOFF_VARIABLE);
      threads.setEnvironmentData(HANDOFF_VARIABLE, start.env[HANDOFF_VARIABLE]);
      try {
        const register = parseHandoff(start.env[HANDOFF_VARIABLE])?.register ?? '';
        // A worker loads what NODE_OPTIONS names only from an environment of its own.
        const guard =
          given?.env === threads.SHARE_ENV
            ? { execArgv: ['--require', register, ...(given.execArgv ?? [])] }
            : { env: start.env };
        const worker = create({ ...given, ...guard });
        const ended = start.started(worker);
        return worker.prependOnceListener('exit', (code) => ended(code === 0));
      } catch (error) {
        start.started()(false);
        throw error;
      } finally {
        threads.setEnvironmentData(HANDOFF_VARIABLE, inherited);
      }
    },
  });
}
