package io.github.rpcresources.stacks.springgrpc0;

import io.github.rpcresources.stacks.SpringGrpcExecutorContract;
import org.springframework.context.annotation.Import;
import org.springframework.grpc.autoconfigure.server.LoopbackServer;

class SpringGrpc0ExecutorTest extends SpringGrpcExecutorContract {
    SpringGrpc0ExecutorTest() {
        super(App.class);
    }

    @Import(LoopbackServer.class)
    static class App extends BaseApp {}
}
