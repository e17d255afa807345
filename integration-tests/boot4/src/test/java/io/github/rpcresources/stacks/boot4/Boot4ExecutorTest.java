package io.github.rpcresources.stacks.boot4;

import io.github.rpcresources.stacks.SpringGrpcExecutorContract;

class Boot4ExecutorTest extends SpringGrpcExecutorContract {
    Boot4ExecutorTest() {
        super(BaseApp.class);
    }
}
