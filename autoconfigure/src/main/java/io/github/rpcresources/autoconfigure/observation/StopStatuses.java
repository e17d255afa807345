package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.grpc.Status;
import io.micrometer.core.instrument.binder.grpc.GrpcObservationDocumentation.LowCardinalityKeyNames;
import io.micrometer.core.instrument.binder.grpc.GrpcServerObservationContext;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationFilter;

/**
 * Gives the observation of an RPC that a budget or an operator has stopped the status that its client got. The stop closes the call
 * outside the app's interceptors, so Micrometer's sees only a cancel.
 */
final class StopStatuses implements ObservationFilter {
    private final Calls calls;

    StopStatuses(Calls calls) {
        this.calls = calls;
    }

    /** Runs as the observation stops, in the call's last callback. */
    @Override
    public Observation.Context map(Observation.Context context) {
        if (context instanceof GrpcServerObservationContext rpc) {
            Call call = calls.current();
            String status = call == null ? null : call.stopStatus();
            if (status != null) {
                rpc.setStatusCode(Status.Code.valueOf(status));
                // A convention of the app's that lacks Micrometer's own keys must get no tag that its other meters
                // lack.
                if (rpc.getLowCardinalityKeyValue(LowCardinalityKeyNames.METHOD_TYPE.asString()) != null) {
                    rpc.addLowCardinalityKeyValue(LowCardinalityKeyNames.STATUS_CODE.withValue(status));
                }
            }
        }
        return context;
    }
}
