import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** Put in a prompt, it makes that agent play the part of this name. */
export const part = (name) => `<part:${name}>`;

const blocks = (content = []) => (Array.isArray(content) ? content : [{ type: 'text', text: content }]);
const words = (content) =>
  blocks(content)
    .map((block) => block.text ?? '')
    .join('\n');

/**
 * Serves the Messages API on loopback. `parts` gives each agent its turns, and a turn is the tool calls that it makes
 * together. An agent that has run out of turns answers "Finished."
 */
export async function serveScriptedApi(parts) {
  const requests = [];

  const server = createServer(async (incoming, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(incoming.url)) return response.writeHead(404).end();
    const { system, messages, tools, model } = await json(incoming);
    const replies = messages.filter(({ role }) => role === 'assistant');
    const opening = replies.length > 0 ? messages.slice(0, messages.indexOf(replies[0])) : messages;
    const prompt = [system, ...opening.map(({ content }) => content)].map(words).join('\n');
    const agent = tools?.length ? /<part:(\w+)>/.exec(prompt)?.[1] : undefined;
    const results = messages.flatMap(({ content }) => blocks(content)).filter(({ type }) => type === 'tool_result');
    const errors = results.filter((result) => result.is_error).map((result) => words(result.content));
    requests.push({ agent, turn: replies.length, prompt, errors, conversation: JSON.stringify(messages) });

    const calls = parts[agent]?.[replies.length] ?? [];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
    const sendBlock = (index, block, delta) => {
      send('content_block_start', { index, content_block: block });
      send('content_block_delta', { index, delta });
      send('content_block_stop', { index });
    };
    const id = requests.length;
    const usage = { input_tokens: 1, output_tokens: 1 };
    send('message_start', {
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
    });
    calls.forEach(([name, input], index) => {
      const block = { type: 'tool_use', id: `toolu_${id}_${index}`, name, input: {} };
      sendBlock(index, block, { type: 'input_json_delta', partial_json: JSON.stringify(input) });
    });
    if (calls.length === 0) sendBlock(0, { type: 'text', text: '' }, { type: 'text_delta', text: 'Finished.' });
    send('message_delta', { delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }, usage });
    send('message_stop');
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The opening prompt of each agent that played this part. */
    promptsOf: (name) => requests.filter(({ agent, turn }) => agent === name && turn === 0).map(({ prompt }) => prompt),
    /** The tool errors that the last agent in this part saw. */
    errorsOf: (name) => requests.findLast(({ agent }) => agent === name).errors,
    /** All that the last agent in this part was told. */
    conversationOf: (name) => requests.findLast(({ agent }) => agent === name).conversation,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
