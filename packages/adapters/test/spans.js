// Sets up the real OpenTelemetry SDK in the process that imports it.
import { context, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { traceSubagents } from '@subagent-doctrine/adapters/opentelemetry';

const exporter = new InMemorySpanExporter();
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
const stop = traceSubagents();

export async function spansOf(work) {
  const value = await trace.getTracer('test').startActiveSpan('request', (span) => work().finally(() => span.end()));
  stop();
  const spans = exporter.getFinishedSpans();
  const named = (id) => spans.find((span) => span.spanContext().spanId === id)?.name;
  const describe = ({ name, parentSpanContext: parent, attributes, events, status }) => ({
    name,
    parent: named(parent?.spanId),
    attributes,
    events,
    status,
  });
  return { spans: spans.map(describe), value, named };
}
