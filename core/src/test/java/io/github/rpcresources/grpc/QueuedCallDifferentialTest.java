package io.github.rpcresources.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Nobody can tell a call that waited for a slot, or one that got it at once, from the same call on a stock server. */
@Tag("matrix")
class QueuedCallDifferentialTest {
    private static final int SHAPES = 300;
    private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

    private final Thread.UncaughtExceptionHandler usualHandler = Thread.getDefaultUncaughtExceptionHandler();
    private final Level usualLevel = GRPC_LOG.getLevel();

    @BeforeEach
    void catchWhatHandlersThrow() {
        GRPC_LOG.setLevel(Level.OFF);
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            if (thrown instanceof ShapedHandler.PlantedError planted) {
                planted.noteUncaught();
            } else {
                Logger.getLogger(getClass().getName()).log(Level.WARNING, "Uncaught in " + thread.getName(), thrown);
            }
        });
    }

    @AfterEach
    void restore() {
        Thread.setDefaultUncaughtExceptionHandler(usualHandler);
        GRPC_LOG.setLevel(usualLevel);
    }

    static Stream<CallShape> shapes() {
        return LongStream.range(0, SHAPES).mapToObj(CallShape::random);
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void everyPartySeesWhatItWouldOnAStockServer(CallShape shape) {
        List<String> stock = ShapedCall.play(shape, ShapedCall.Setup.STOCK);
        assertThat(stock).as("stock, %s", shape).noneMatch(event -> event.startsWith("timeout"));

        assertThat(ShapedCall.play(shape, ShapedCall.Setup.FREE_SLOT))
                .as("with a free slot, %s", shape)
                .containsExactlyElementsOf(stock);
        Predicate<String> comparable = event -> !shape.readsBeforeAdmission() || isTheOutcome(event);
        assertThat(ShapedCall.play(shape, ShapedCall.Setup.WAITS))
                .as("after a wait, %s", shape)
                .filteredOn(comparable)
                .containsExactlyElementsOf(stock.stream().filter(comparable).toList());
    }

    private static boolean isTheOutcome(String event) {
        return event.startsWith("client") || event.startsWith("timeout");
    }
}
