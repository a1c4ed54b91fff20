// A process that runs one program after another under the real runtime, and answers with what the runtime reported.
import { pathToFileURL } from 'node:url';
import { onEvent } from '@subagent-doctrine/runtime-asserts';

let violations;

onEvent((event) => {
  if (event.type === 'memory.write_ignored') violations.push('MEMORY_WRITE');
  if (event.type === 'spawn.refused') violations.push(event.code);
});

/** The runtime and the generated guards throw on purpose. Anything else is a broken program. */
const isMeant = ({ code, message }) =>
  /^(DEPTH_LIMIT|FAN_OUT_LIMIT|MEMORY_WRITE|CONTEXT_LEAK)$/.test(code) || message.includes('too deep');

process.on('message', async (file) => {
  violations = [];
  const error = await import(pathToFileURL(file))
    .then(({ main }) => main())
    .then(
      (result) => result?.error,
      (thrown) => thrown,
    );
  // A refused announcement is thrown, and has no event.
  if (error?.code === 'FAN_OUT_LIMIT') violations.push(error.code);
  process.send({ violations, crash: error && !isMeant(error) ? error.message : undefined });
});
