package io.github.rpcresources.autoconfigure.observation;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.ScheduledTaskObservationContext;
import org.springframework.util.ClassUtils;

/** Names a job by what its observation says, and so with no class of any broker. */
final class JobNames {
    private static final String KAFKA = "kafka";

    /** Kafka's containers number their consumers. */
    private static final Pattern CONSUMER_NUMBER = Pattern.compile("-\\d+$");

    private static final List<String> SOURCES =
            List.of("messaging.source.name", "messaging.destination.name", "spring.integration.name");

    private JobNames() {}

    /** Returns {@code Class.method} for a scheduled method. A listener gets its system, and its id or else its topic or queue. */
    static String of(Observation.Context context) {
        if (context instanceof ScheduledTaskObservationContext task) {
            return ClassUtils.getShortName(task.getTargetClass()) + "."
                    + task.getMethod().getName();
        }
        String system = systemIn(requireNonNullElse(context.getName(), "listener"));
        String id = valueOf("spring." + system + ".listener.id", context);
        // An id that Spring has made up is a class's name and a number.
        if (id != null && !id.contains("#")) {
            return system + " "
                    + (system.equals(KAFKA) ? CONSUMER_NUMBER.matcher(id).replaceFirst("") : id);
        }
        for (String key : SOURCES) {
            String source = valueOf(key, context);
            if (source != null) {
                return system + " " + source;
            }
        }
        return system;
    }

    /** Takes a name such as {@code spring.kafka.listener} or {@code jms.message.process}. */
    private static String systemIn(String observation) {
        String rest = observation.startsWith("spring.") ? observation.substring("spring.".length()) : observation;
        int dot = rest.indexOf('.');
        return dot < 0 ? rest : rest.substring(0, dot);
    }

    private static @Nullable String valueOf(String key, Observation.Context context) {
        KeyValue low = context.getLowCardinalityKeyValue(key);
        KeyValue found = low != null ? low : context.getHighCardinalityKeyValue(key);
        return found == null || found.getValue().isBlank() ? null : found.getValue();
    }
}
