package io.github.rpcresources.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.StringValue;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/**
 * Whose executor a stack's servers and channels end up with. Each test starts a small app of its own.
 *
 * <p>It also covers {@code ExecutorHooks} and {@code BuilderExecutors}.
 */
@ExtendWith(OutputCaptureExtension.class)
public abstract class ExecutorContract {
    private static final String OURS = "grpc-batching-executor-";
    private static final String OWN = "own-";
    private static final String ON = "--rpc-resources.batching.calls=true";

    /** The auto-configurations that these apps need. With no others, each starts in a moment. */
    private static final String NEEDED =
            ".*(SslAuto|RpcResourcesAuto|StartupLineAuto|rpcresources.*\\.grpc\\.|G[rR]pc(Server|Client|CommonCodec)?(Factory|Services)?Auto|ChannelFactoryAuto).*";

    private final Class<?> beans;
    private final Choices choices = new Choices();
    private final Executor own = new SimpleAsyncTaskExecutor(OWN);

    /** A bean that says what the app's customizers do. The first have the highest precedence, and the last has no order. */
    public static final class Choices {
        public Consumer<ServerBuilder<?>> first = server -> {};
        public Consumer<ServerBuilder<?>> last = server -> {};
        public Consumer<ManagedChannelBuilder<?>> channel = channel -> {};
    }

    /** @param beans the app, which serves a {@link WorkService} and has customizers that follow the {@link Choices} */
    protected ExecutorContract(Class<?> beans) {
        this.beans = beans;
    }

    /** Returns a channel to the app's server, made by the stack's own client if it has one. */
    protected abstract Channel channel(ConfigurableApplicationContext app);

    protected boolean hasClient() {
        return true;
    }

    /** The threads on which one call was served and answered, and what the endpoint then says. */
    private record Outcome(String server, String client, BatchingSnapshot.Calls figures) {}

    private Outcome call(String setting) {
        String excluded = StreamSupport.stream(
                        ImportCandidates.load(AutoConfiguration.class, null).spliterator(), false)
                .filter(name -> !name.matches(NEEDED))
                .collect(Collectors.joining(","));
        try (var app = new SpringApplicationBuilder(beans)
                .web(WebApplicationType.NONE)
                .initializers(context -> context.getBeanFactory().registerSingleton("choices", choices))
                .run(setting, "--spring.autoconfigure.exclude=" + excluded)) {
            app.getBean(WorkService.class).onRun(text -> Thread.currentThread().getName());
            var answer = new Answer();
            ClientCall<StringValue, StringValue> call = channel(app).newCall(WorkService.RUN, CallOptions.DEFAULT);
            call.start(answer, new Metadata());
            call.request(1);
            call.sendMessage(StringValue.of(""));
            call.halfClose();
            String client = answer.closedOn.orTimeout(1, TimeUnit.MINUTES).join();
            return new Outcome(
                    answer.servedOn,
                    client,
                    app.getBean(RpcResources.class).snapshot().batching().calls());
        }
    }

    private static final class Answer extends ClientCall.Listener<StringValue> {
        final CompletableFuture<String> closedOn = new CompletableFuture<>();
        String servedOn = "";

        @Override
        public void onMessage(StringValue thread) {
            servedOn = thread.getValue();
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            closedOn.complete(Thread.currentThread().getName());
        }
    }

    @Test
    void serversAndChannelsAreBatched(CapturedOutput log) {
        Outcome outcome = call(ON);

        assertThat(outcome.server()).startsWith(OURS);
        assertThat(outcome.client().startsWith(OURS)).isEqualTo(hasClient());
        assertThat(outcome.figures().count()).isEqualTo(hasClient() ? 2 : 1);
        assertThat(log).contains("Switched on: call batching. Its endpoint");
    }

    @Test
    void nothingChangesByDefault() {
        Outcome outcome = call("--rpc-resources.enabled=true");

        assertThat(outcome.server()).startsWith("grpc-default-executor-");
        assertThat(outcome.client()).startsWith("grpc-default-executor-");
        assertThat(outcome.figures().state()).isEqualTo("off");
    }

    @Test
    void executorsFromTheAppsFirstCustomizersStay(CapturedOutput log) {
        choices.first = server -> server.executor(own);
        choices.channel = channel -> channel.executor(own);

        Outcome outcome = call(ON);

        assertThat(outcome.server()).startsWith(OWN);
        assertThat(outcome.client().startsWith(OWN)).isEqualTo(hasClient());
        assertThat(outcome.figures().state()).isEqualTo("unused");
        assertThat(log).contains("But served calls are not batched, since the server has an executor of its own.");
    }

    @Test
    void aCallExecutorFromAnUnorderedCustomizerStays(CapturedOutput log) {
        choices.last = server -> server.callExecutor(new ServerCallExecutorSupplier() {
            @Override
            public <Q, R> Executor getExecutor(ServerCall<Q, R> call, Metadata headers) {
                return own;
            }
        });

        assertThat(call(ON).server()).startsWith(OWN);
        assertThat(log).contains("But served calls are not batched where the server's callExecutor picks an executor.");
    }
}
