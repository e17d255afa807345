package io.github.rpcresources.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.grpc.HandlerRegistry;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MethodRegistryTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    @Test
    void interceptorsAndHandlersSeeTheMethodDescriptorThatWasDeclared() {
        List<Object> seen = new CopyOnWriteArrayList<>();
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                seen.add(call.getMethodDescriptor());
                return next.startCall(call, headers);
            }
        });
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {
                    seen.add(call.getMethodDescriptor());
                    Rpc.answer(call);
                }))
                .start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        assertThat(seen).containsExactly(Rpc.UNARY, Rpc.UNARY);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void inventedMethodNamesStayUnderTheCap(boolean fallbackRegistry) {
        rpc.transport = Transport.IN_PROCESS;
        rpc.channelSetup = ManagedChannelBuilder::directExecutor;
        rpc.serverSetup = server -> server.directExecutor().fallbackHandlerRegistry(new HandlerRegistry() {
            @Override
            public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
                return fallbackRegistry
                        ? ServerMethodDefinition.create(
                                Rpc.UNARY.toBuilder().setFullMethodName(name).build(), Rpc.answering(() -> {}))
                        : null;
            }
        });
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        for (int i = 0; i < 10_000; i++) {
            assertThat(rpc.call(Rpc.method("Invented" + i, MethodType.UNARY)).code())
                    .isEqualTo(fallbackRegistry ? Status.Code.OK : Status.Code.UNIMPLEMENTED);
        }

        List<MethodSnapshot> methods = rpc.resources.snapshot().methods();
        assertThat(methods).hasSize(fallbackRegistry ? MethodRegistry.MAX_METHODS + 2 : 1);
        assertThat(methods.stream().filter(method -> method.name().equals("other")))
                .hasSize(fallbackRegistry ? 1 : 0);
        assertThat(methods.stream().mapToLong(MethodSnapshot::calls).sum()).isEqualTo(fallbackRegistry ? 10_000 : 0);
    }
}
