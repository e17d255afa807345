package io.github.rpcresources.metrics.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.spi.WarnOnce;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Those of one exporter's meters that only some settings call for. */
final class ConditionalMeters {

    private final WarnOnce exporterFailed = new WarnOnce("io.github.rpcresources");

    @GuardedBy("this")
    private final List<Conditional> all = new ArrayList<>();

    /** Declares a meter whenever the settings call for it. {@code declare} returns what to do once they do not. */
    synchronized void whenever(BooleanSupplier applies, Supplier<Runnable> declare) {
        var meter = new Conditional(applies, declare);
        all.add(meter);
        meter.update();
    }

    /** Declares a meter when the settings first call for it. It then stays. */
    void once(BooleanSupplier applies, Runnable declare) {
        var declared = new AtomicBoolean();
        whenever(() -> declared.get() || applies.getAsBoolean(), () -> {
            declare.run();
            declared.set(true);
            return () -> {};
        });
    }

    synchronized void update() {
        for (Conditional meter : List.copyOf(all)) {
            try {
                meter.update();
            } catch (RuntimeException e) {
                exporterFailed.warn("A meter for a changed setting could not be registered", e);
            }
        }
    }

    private static final class Conditional {

        private final BooleanSupplier applies;
        private final Supplier<Runnable> declare;
        private @Nullable Runnable removal;

        Conditional(BooleanSupplier applies, Supplier<Runnable> declare) {
            this.applies = applies;
            this.declare = declare;
        }

        void update() {
            boolean wanted = applies.getAsBoolean();
            if (wanted && removal == null) {
                removal = declare.get();
            } else if (!wanted && removal != null) {
                removal.run();
                removal = null;
            }
        }
    }
}
