package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.spi.Call;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;

/** Bills a handler's {@code Callable} or {@code StreamingResponseBody} to its request, on whichever executor it runs. */
final class CallableAccounting implements CallableProcessingInterceptor {
    private final Call call;
    private @Nullable CpuScope running;

    CallableAccounting(Call call) {
        this.call = call;
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
        running = call.workContext().begin();
    }

    @Override
    public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
        if (running != null) {
            running.close();
        }
    }
}
