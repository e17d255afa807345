package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

/** How each type of value may be written. */
final class PropertyConverters {
    private static final Map<Class<?>, String> RIGHT_FORMS = Map.of(
            Boolean.class,
            "true or false",
            Integer.class,
            "a whole number, such as 8",
            Double.class,
            "a number, such as 4 or 0.5",
            Duration.class,
            "a number and a unit of time, such as 500ms or 2s",
            DataSize.class,
            "a number and a unit of size, such as 512B, 16KB, 256MB or 1.5Gi",
            Priority.class,
            "critical, high, normal, low or background",
            SlotMode.class,
            "auto, none or until-closed",
            OnCancel.class,
            "continue or checkpoint",
            CpuLimit.class,
            "cores above 0 (0.5 or 500m), a share of at most 100% (50%) or unlimited",
            Percentage.class,
            "a percentage, such as 90%");

    /** Boot's conversions with ours added. The app's own converters have no say in our properties. */
    static final ConversionService CONVERSIONS = conversions();

    private PropertyConverters() {}

    private static ConversionService conversions() {
        var conversions = new ApplicationConversionService();
        conversions.addConverter(String.class, CpuLimit.class, unlessEmpty(CpuLimit::parse)::apply);
        conversions.addConverter(String.class, Percentage.class, unlessEmpty(Percentage::parse)::apply);
        conversions.addConverter(String.class, DataSize.class, unlessEmpty(Quantities::size)::apply);
        conversions.addConverter(String.class, Duration.class, unlessEmpty(Quantities::time)::apply);
        return conversions;
    }

    private static <T> Function<String, @Nullable T> unlessEmpty(Function<String, T> parser) {
        return text -> text.isEmpty() ? null : parser.apply(text);
    }

    /** Returns whether the type holds further keys, and no value of its own. */
    static boolean isSection(Class<?> type) {
        return type.isRecord() || Map.class.isAssignableFrom(type);
    }

    /** Returns a sentence that says how to write a value of this type. */
    static String advice(Class<?> type) {
        return isSection(type)
                ? "This is a section: it takes no value, only further keys"
                : "Write " + RIGHT_FORMS.getOrDefault(ClassUtils.resolvePrimitiveIfNecessary(type), "plain text");
    }
}
