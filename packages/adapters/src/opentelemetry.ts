// Turns events into spans, by OpenTelemetry's conventions for agents.
import { context, isSpanContextValid, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Attributes, Span, Tracer } from '@opentelemetry/api';
import { onEvent, type DoctrineEvent } from '@subagent-doctrine/runtime-asserts';
import { traceParents } from '@subagent-doctrine/runtime-asserts/internal';

/** A span is remembered after its end, for a leaf that a queue starts later. Past this many, the oldest go. */
const MAX_SPANS = 10_000;

/** The fields of an event that its span has already. */
const COMMON_FIELDS = new Set(['version', 'type', 'time', 'id', 'parentId', 'name', 'run']);

/** Starts one span for each subagent. The returned function stops that, and ends the spans that are still open. */
export function traceSubagents(tracer: Tracer = trace.getTracer('subagent-doctrine')): () => void {
  const spans = new Map<string | null, Span>();

  function start(id: string, event: DoctrineEvent): void {
    // A listener is called in the context of the code that spawns, unless that is in another process.
    const parent = spans.get(event.parentId);
    const span = tracer.startSpan(
      event.name === undefined ? 'invoke_agent' : `invoke_agent ${event.name}`,
      { startTime: new Date(event.time), attributes: agentAttributes(id, event) },
      parent ? trace.setSpan(context.active(), parent) : context.active(),
    );
    spans.set(id, span);
    const { traceId, spanId, traceFlags } = span.spanContext();
    if (isSpanContextValid(span.spanContext())) traceParents.set(id, `00-${traceId}-${spanId}-0${traceFlags & 1}`);
    if (spans.size > MAX_SPANS) forget(oldest());
  }

  /** A span that has ended goes before one that is open. */
  function oldest(): string | null {
    for (const [id, span] of spans) if (!span.isRecording()) return id;
    return spans.keys().next().value ?? null;
  }

  function forget(id: string | null): void {
    if (spans.get(id)?.isRecording()) spans.get(id)?.end();
    spans.delete(id);
    traceParents.delete(id);
  }

  const stop = onEvent((event) => {
    const span = event.id === null ? trace.getActiveSpan() : spans.get(event.id);
    if (event.type === 'subagent.spawned' && event.id !== null) start(event.id, event);
    else if (span?.isRecording()) record(span, event);
  });
  return () => {
    stop();
    [...spans.keys()].forEach(forget);
  };
}

function record(span: Span, event: DoctrineEvent): void {
  const time = new Date(event.time);
  if (event.type !== 'subagent.finished') return void span.addEvent(event.type, factsOf(event), time);
  if (event.status !== 'ok') {
    span.setAttribute('error.type', event.code ?? event.status).setStatus({ code: SpanStatusCode.ERROR });
  }
  span.end(time);
}

function agentAttributes(id: string, event: DoctrineEvent): Attributes {
  return {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.id': id,
    'gen_ai.agent.name': event.name,
    'subagent_doctrine.run': event.run,
    ...factsOf(event),
  };
}

function factsOf(event: DoctrineEvent): Attributes {
  const facts = Object.entries(event).filter(([key]) => !COMMON_FIELDS.has(key));
  return Object.fromEntries(facts.map(([key, value]) => [`subagent_doctrine.${key}`, value ?? undefined]));
}
