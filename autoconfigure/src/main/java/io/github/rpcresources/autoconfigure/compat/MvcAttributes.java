package io.github.rpcresources.autoconfigure.compat;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.spi.Probe;
import jakarta.servlet.ServletRequest;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.web.filter.ShallowEtagHeaderFilter;

/** Reads the attributes of a request whose names Spring keeps to itself. If the probe fails, no request has them. */
public final class MvcAttributes {
    private static final String MOCK_MVC = "org.springframework.test.web.servlet.MockMvc";

    public static final Probe<Keys> PROBE = Probe.of(
            "Spring MVC",
            "A streamed response with no streaming media type, or an async request of MockMvc, will keep its slot until it ends",
            Keys::find);

    private MvcAttributes() {}

    /** Returns whether the handler gave an emitter or a streaming body, neither of which need have a media type. */
    public static boolean isStreaming(ServletRequest request) {
        Keys keys = PROBE.found();
        return keys != null && request.getAttribute(keys.streaming) != null;
    }

    public static boolean isFromMockMvc(ServletRequest request) {
        Keys keys = PROBE.found();
        return keys != null && keys.mockResult != null && request.getAttribute(keys.mockResult) != null;
    }

    /** @param mockResult null outside tests */
    record Keys(String streaming, @Nullable String mockResult) {
        static Keys find() throws ReflectiveOperationException {
            ClassLoader loader = ShallowEtagHeaderFilter.class.getClassLoader();
            return new Keys(
                    constant(ShallowEtagHeaderFilter.class, "STREAMING_ATTRIBUTE"),
                    ClassUtils.isPresent(MOCK_MVC, loader)
                            ? constant(ClassUtils.forName(MOCK_MVC, loader), "MVC_RESULT_ATTRIBUTE")
                            : null);
        }

        private static String constant(Class<?> owner, String name) throws ReflectiveOperationException {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return (String) requireNonNull(field.get(null));
        }
    }
}
