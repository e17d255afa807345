package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationFilter;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.handler.TracingObservationHandler.TracingContext;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.support.ScheduledTaskObservationContext;

/**
 * Joins each call to its span: the call gets the trace's id, and the span gets what the call has used. Those values have high
 * cardinality, so no meter gets them as tags. As a handler it must come after tracing's and after {@link JobObservations}.
 */
final class CallSpans implements ObservationHandler<Observation.Context>, ObservationFilter {
    private static final String PREFIX = "rpc.resources.";

    private final Calls calls;
    private final boolean addsUsage;

    CallSpans(Calls calls, boolean addsUsage) {
        this.calls = calls;
        this.addsUsage = addsUsage;
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return context instanceof ReceiverContext || context instanceof ScheduledTaskObservationContext;
    }

    @Override
    public void onStart(Observation.Context context) {
        boolean isServed = context instanceof ReceiverContext<?> receiver && receiver.getKind() == Kind.SERVER;
        Call call = isServed ? calls.current() : JobObservations.jobOf(context);
        if (call != null) {
            join(call, context);
        }
    }

    void join(Call call, Observation.Context context) {
        TracingContext tracing = context.get(TracingContext.class);
        Span span = tracing == null ? null : tracing.getSpan();
        if (span == null || span.context().traceId().isEmpty()) {
            return;
        }
        call.setTraceId(span.context().traceId());
        if (addsUsage && Boolean.TRUE.equals(span.context().sampled())) {
            context.put(Call.class, call);
        }
    }

    /** Runs as the observation stops. */
    @Override
    public Observation.Context map(Observation.Context context) {
        Call call = context.get(Call.class);
        if (call != null) {
            Call.Usage usage = call.usage();
            if (usage.cpuNanos() >= 0) {
                add(context, "cpu.micros", TimeUnit.NANOSECONDS.toMicros(usage.cpuNanos()));
            }
            if (usage.allocatedBytes() >= 0) {
                add(context, "allocated.bytes", usage.allocatedBytes());
            }
            if (JobObservations.jobOf(context) == null) {
                add(context, "priority", lowerCase(call.priority()));
            }
            usage.waitNanos()
                    .forEach((kind, nanos) ->
                            add(context, "wait." + lowerCase(kind) + ".micros", TimeUnit.NANOSECONDS.toMicros(nanos)));
        }
        return context;
    }

    private static void add(Observation.Context context, String key, Object value) {
        context.addHighCardinalityKeyValue(KeyValue.of(PREFIX + key, value.toString()));
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
