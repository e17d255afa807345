package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.grpc.BindableService;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;

/**
 * Says so, in the log and under advice, if the app has gRPC services and no server is wired. It waits until the app is
 * ready, since a runner may start a server. The advice goes if one is wired later still.
 */
final class UnwiredServicesCheck implements ApplicationListener<ApplicationReadyEvent> {
    private final Advisor advisor;
    private final ApplicationContext context;

    UnwiredServicesCheck(Advisor advisor, ApplicationContext context) {
        this.advisor = advisor;
        this.context = context;
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        if (!event.getApplicationContext().equals(context)) {
            return;
        }
        String[] services = context.getBeanNamesForType(BindableService.class, true, false);
        if (services.length == 0) {
            return;
        }
        var advice = new Advice(
                "gRPC server",
                "The app has gRPC services, such as the bean '" + services[0]
                        + "', but no server is wired, so their calls are neither measured nor limited.",
                "Serve them with Boot's gRPC starter, Spring gRPC 0.12 or later, net.devh's or LogNet's, or pass your"
                        + " own ServerBuilder to GrpcResources.install. Nothing is wrong if the server is switched off.",
                Map.of());
        advisor.add(Topic.SETUP, facts -> facts.transports().servesGrpc() ? List.of() : List.of(advice));
        advisor.checkSetup();
    }
}
