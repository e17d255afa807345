package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.autoconfigure.compat.MicrometerInternals;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcClientInterceptor;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;

/**
 * Wraps Micrometer's gRPC interceptors, whichever stack declared them. A bean keeps its definition, and so its order
 * and its mark as global.
 *
 * <p>It has priority and needs no other bean, since net.devh makes its clients while post-processors are being set up.
 */
final class FastObservationsPostProcessor implements BeanPostProcessor, PriorityOrdered {
    private static final Log log = LogFactory.getLog(FastObservationsAutoConfiguration.class);

    private final HandledStreams served = new HandledStreams("server");
    private final HandledStreams called = new HandledStreams("client");

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof ObservationGrpcServerInterceptor || bean instanceof ObservationGrpcClientInterceptor)
                || bean instanceof FastServerInterceptor
                || bean instanceof FastClientInterceptor
                || MicrometerInternals.PROBE.found() == null) {
            return bean;
        }
        if (bean.getClass() == ObservationGrpcServerInterceptor.class) {
            return new FastServerInterceptor((ObservationGrpcServerInterceptor) bean, served);
        }
        if (bean.getClass() == ObservationGrpcClientInterceptor.class) {
            return new FastClientInterceptor((ObservationGrpcClientInterceptor) bean, called);
        }
        log.info("rpc-resources.metrics.fast-observations does not apply to the bean " + name
                + ", since it is a subclass of Micrometer's interceptor");
        return bean;
    }

    void adviseThrough(Advisor advisor) {
        advisor.add(Topic.RUNNING, MicrometerInternals.PROBE);
        served.adviseThrough(advisor);
        called.adviseThrough(advisor);
    }
}
