package io.github.rpcresources.compat.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the list that ahead-of-time compilers read to what the probes find. */
class ReflectConfigTest {
    private static final String FILE =
            "META-INF/native-image/io.github.rpcresources/rpc-resources-core/reflect-config.json";

    private static List<String> listedTypes() throws IOException {
        try (InputStream json = ClassLoader.getSystemResourceAsStream(FILE)) {
            return Pattern.compile("\"name\": \"(.+?)\"")
                    .matcher(new String(json.readAllBytes(), UTF_8))
                    .results()
                    .map(match -> match.group(1))
                    .toList();
        }
    }

    private static Stream<Class<?>> typesIn(Object found) {
        if (found instanceof Class<?> type) {
            return Stream.of(type);
        }
        if (found instanceof Member member) {
            return Stream.of(member.getDeclaringClass());
        }
        if (found instanceof Collection<?> several) {
            return several.stream().flatMap(ReflectConfigTest::typesIn);
        }
        return found.getClass().getPackage() != Compatibility.class.getPackage()
                ? Stream.empty()
                : Reflection.fieldsOf(found.getClass()).stream()
                        .filter(field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible())
                        .flatMap(field -> typesIn(Reflection.get(field, found)));
    }

    @Test
    void everyTypeThatIsListedExists() throws IOException {
        assertThat(listedTypes()).isNotEmpty().allMatch(Compatibility::isPresent);
    }

    @Test
    void everyTypeThatAProbeFindsIsListed() throws IOException {
        List<String> found = Stream.of(
                        Compatibility.probeBatching(),
                        CallExecutor.PROBE,
                        HandlerLinks.PROBE,
                        CancellableContexts.PROBE,
                        EventLoopFrames.PROBE,
                        SendQueue.PROBE,
                        OutgoingStreams.PROBE,
                        EarlyTrailers.PROBE,
                        ReactorSources.PROBE)
                .flatMap(probe -> typesIn(probe.found()))
                .map(Class::getName)
                .toList();

        assertThat(found).contains("io.grpc.internal.MessageFramer").isSubsetOf(listedTypes());
    }
}
