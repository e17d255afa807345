package io.github.rpcresources.autoconfigure.observation;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.grpc.GrpcServerObservationContext;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.observation.MeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import org.junit.jupiter.api.Test;

class HandlerKindTest {
    private final MeterRegistry meters = new SimpleMeterRegistry();

    @Test
    void aSubclassOfMicrometersHandlerCountsUnlessItTakesOverEvents() {
        var timesDifferently = new DefaultMeterObservationHandler(meters) {
            @Override
            public void onStop(Observation.Context context) {}
        };
        var countsDifferently = new DefaultMeterObservationHandler(meters) {
            @Override
            public void onEvent(Observation.Event event, Observation.Context context) {}
        };

        assertThat(HandlerKind.of(timesDifferently)).isEqualTo(HandlerKind.COUNTING);
        assertThat(HandlerKind.of(countsDifferently)).isEqualTo(HandlerKind.CUSTOM);
    }

    @Test
    void aHandlerOfOneTypeOfContextIsCustomOnlyIfItListensToMessages() {
        var seesStarts = new MeterObservationHandler<GrpcServerObservationContext>() {
            @Override
            public void onStart(GrpcServerObservationContext context) {}
        };
        var seesScopes = new MeterObservationHandler<GrpcServerObservationContext>() {
            @Override
            public void onScopeClosed(GrpcServerObservationContext context) {}
        };

        assertThat(HandlerKind.of(seesStarts)).isEqualTo(HandlerKind.INDIFFERENT);
        assertThat(HandlerKind.of(seesScopes)).isEqualTo(HandlerKind.CUSTOM);
    }
}
