package io.github.rpcresources.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1alpha.ServerReflectionGrpc;
import io.grpc.reflection.v1alpha.ServerReflectionRequest;
import io.grpc.reflection.v1alpha.ServerReflectionResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * What all four parts must do on a real server, whatever set it up. Nothing here needs Spring.
 *
 * <p>The app serves a {@link WorkService}, health and reflection on loopback, behind an {@link Authentication} and its
 * priority rule, with the settings in {@code contract.properties}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class StackContract {
    private static final double COST_SECONDS = WorkService.COST.toNanos() / 1e9;

    protected abstract RpcResources resources();

    protected abstract WorkService service();

    protected abstract Authentication authentication();

    /** Returns a channel to the server, made by the stack's own client if it has one. */
    protected abstract Channel channel();

    protected boolean billsParsing() {
        return true;
    }

    /** Stacks on an older grpc-java serve only {@code v1alpha}, whose messages are the same. */
    protected String reflectionVersion() {
        return "v1";
    }

    @Test
    void spinningCostsCpuAndSleepingDoesNot() {
        client().call(WorkService.SLEEP, "warm-up").join();
        double afterWarmUp = cpuSeconds(WorkService.SLEEP);
        for (int i = 0; i < 4; i++) {
            client().call(WorkService.SPIN, "").join();
            client().call(WorkService.SLEEP, "").join();
        }

        eventually(() -> assertThat(cpuSeconds(WorkService.SPIN) / 4).isBetween(0.95 * COST_SECONDS, 2 * COST_SECONDS));
        assertThat((cpuSeconds(WorkService.SLEEP) - afterWarmUp) / 4).isLessThan(COST_SECONDS / 2);
        assertThat(figures(WorkService.SPIN).calls()).isEqualTo(4);
    }

    @Test
    void parsingIsBilledWhereTheStackHasAHookForIt() {
        client().call(WorkService.PARSE, "").join();

        eventually(() -> assertThat(figures(WorkService.PARSE).inFlight()).isZero());
        eventually(() ->
                assertThat(cpuSeconds(WorkService.PARSE) >= 0.95 * COST_SECONDS).isEqualTo(billsParsing()));
    }

    @Test
    void methodsAreListedBeforeTheirFirstCall() {
        assertThat(figures(WorkService.UNUSED).calls()).isZero();
    }

    @Test
    void fullServerRefusesCleanlyStaysHealthyAndServesWaitersByPriority() {
        var release = new CompletableFuture<String>();
        Queue<String> served = new ConcurrentLinkedQueue<>();
        service().onRun(name -> {
            served.add(name);
            return release.join();
        });
        List<CompletableFuture<?>> accepted = new ArrayList<>();
        try {
            accepted.add(client().call(WorkService.RUN, "holder"));
            eventually(() -> assertThat(served).hasSize(1));
            accepted.add(client().as("admin").call(WorkService.RUN, "admin"));
            eventually(() -> assertThat(pool().waiting()).isEqualTo(1));
            accepted.add(client().call(WorkService.URGENT, "urgent"));
            eventually(() -> assertThat(pool().waiting()).isEqualTo(2));

            assertThatThrownBy(client().call(WorkService.RUN, "late")::join).hasMessageContaining("RESOURCE_EXHAUSTED");
            assertThat(authentication().endings()).contains(Status.Code.RESOURCE_EXHAUSTED);
            assertThat(health()).isEqualTo(HealthCheckResponse.ServingStatus.SERVING);
        } finally {
            release.complete("");
        }

        accepted.forEach(CompletableFuture::join);
        assertThat(served).containsExactly("holder", "urgent", "admin");
        eventually(() -> assertThat(pool().inUse()).isZero());
    }

    @Test
    void priorityCanDependOnThePrincipal() {
        assertThat(queueBehindAHolder(UnaryOperator.identity(), "guest", "admin")
                        .served())
                .containsExactly("holder", "admin", "guest");
    }

    @Test
    void outgoingCallsCarryThePriorityOfTheCallOrTaskThatMakesThem() {
        Client client = client();
        service().onRun(text -> priorityHeard(client));

        assertThat(client.call(WorkService.URGENT, "").join()).containsExactly("[critical]");
        assertThat(client.as("admin").call(WorkService.RUN, "").join()).containsExactly("[high]");
        assertThat(CompletableFuture.supplyAsync(
                                () -> priorityHeard(client),
                                resources().executor().group("chores"))
                        .join())
                .isEqualTo("[low]");
        assertThat(priorityHeard(client)).isEqualTo("[]");
    }

    @Test
    void sendingAPriorityNeitherAcceptsOneNorReplacesTheAppsOwn() {
        Client client = client();

        service().onRun(text -> priorityHeard(client));
        assertThat(client.with(Authentication.PRIORITY, "critical")
                        .call(WorkService.RUN, "")
                        .join())
                .containsExactly("[]");
        service().onRun(text -> priorityHeard(client.with(Authentication.PRIORITY, "background")));
        assertThat(client.call(WorkService.URGENT, "").join()).containsExactly("[background]");
    }

    /** Returns the priority header's values in a call on this channel that a critical handler makes. */
    protected final String priorityHeardFromACriticalCallOn(Channel outgoing) {
        service().onRun(text -> priorityHeard(new Client(outgoing)));
        return client().call(WorkService.URGENT, "").join().get(0);
    }

    /** A health check takes no slot, so a handler that holds the only one can make it. */
    private String priorityHeard(Client client) {
        client.exchange(HealthGrpc.getCheckMethod(), List.of(HealthCheckRequest.getDefaultInstance()))
                .join();
        return authentication().latestPriorities().toString();
    }

    /** What became of calls that had to wait. */
    protected record Waiters(List<String> served, List<String> replies) {}

    /** Queues one call for each user behind one that holds the only slot, and then lets them all through. */
    protected final Waiters queueBehindAHolder(UnaryOperator<String> handler, String... users) {
        var release = new CompletableFuture<String>();
        Queue<String> served = new ConcurrentLinkedQueue<>();
        service().onRun(name -> {
            served.add(name);
            release.join();
            return handler.apply(name);
        });
        List<CompletableFuture<List<String>>> calls = new ArrayList<>();
        try {
            calls.add(client().call(WorkService.RUN, "holder"));
            eventually(() -> assertThat(served).hasSize(1));
            for (String user : users) {
                calls.add(client().as(user).call(WorkService.RUN, user));
                eventually(() -> assertThat(pool().waiting()).isEqualTo(calls.size() - 1));
            }
        } finally {
            release.complete("");
        }
        List<String> replies =
                calls.stream().flatMap(call -> call.join().stream()).toList();
        return new Waiters(List.copyOf(served), replies);
    }

    @Test
    void taskGroupIsHeldToItsCpuLimit() {
        TaskGroup chores = resources().executor().group("chores");
        long start = System.nanoTime();

        IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> WorkService.spin(""), chores))
                .toList()
                .forEach(CompletableFuture::join);

        // At a quarter of a core this takes four times its CPU, less the burst that an idle group has saved.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(WorkService.COST.multipliedBy(4 * 2));
        eventually(() -> assertThat(resources().snapshot().executor().groups())
                .singleElement()
                .satisfies(group -> {
                    assertThat(group.cpuLimit()).isEqualTo(0.25);
                    assertThat(group.completed()).isGreaterThanOrEqualTo(4);
                    assertThat(group.cpuSeconds()).isGreaterThan(0.95 * 4 * COST_SECONDS);
                }));
    }

    @Test
    void serverStreamArrivesWholeAndInBatches() {
        assertThat(client().call(WorkService.DOWNLOAD, "20000").join()).isEqualTo(numbers(20_000));

        assertThat(resources().snapshot().batching().state()).isEqualTo("active");
        BatchingSnapshot.Method sent = batching(WorkService.DOWNLOAD, "server");
        assertThat(sent.messages()).isGreaterThan(19_000).isGreaterThan(sent.batches());
        assertThat(batching(WorkService.DOWNLOAD, "client").readAheadMessages()).isPositive();
    }

    @Test
    void clientStreamArrivesWholeAndInBatches() {
        List<String> numbers = numbers(20_000);

        assertThat(client().call(WorkService.ECHO, numbers.toArray(String[]::new))
                        .join())
                .isEqualTo(numbers);

        BatchingSnapshot.Method sent = batching(WorkService.ECHO, "client");
        assertThat(sent.messages()).isGreaterThan(sent.batches());
    }

    @Test
    void reflectionStillDescribesServices() {
        var info = ServerReflectionGrpc.getServerReflectionInfoMethod().toBuilder()
                .setFullMethodName("grpc.reflection." + reflectionVersion() + ".ServerReflection/ServerReflectionInfo")
                .build();
        var request = ServerReflectionRequest.newBuilder()
                .setFileContainingSymbol(HealthGrpc.SERVICE_NAME)
                .build();

        ServerReflectionResponse response =
                client().exchange(info, List.of(request)).join().get(0);

        assertThat(response.getFileDescriptorResponse().getFileDescriptorProtoCount())
                .isPositive();
    }

    @Test
    void matchThatFitsNoMethodShowsUnderAdvice() {
        assertThat(resources().snapshot().advice().toString())
                .contains("test.Work/Spinn")
                .containsPattern("test.Work/Spin\\b");
    }

    final Client client() {
        return new Client(channel());
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(10))
                .untilAsserted(assertion);
    }

    final double cpuSeconds(MethodDescriptor<?, ?> method) {
        return Objects.requireNonNullElse(figures(method).cpuSeconds(), 0.0);
    }

    final MethodSnapshot figures(MethodDescriptor<?, ?> method) {
        return resources().snapshot().methods().stream()
                .filter(row -> row.name().equals(method.getFullMethodName()))
                .findFirst()
                .orElseThrow();
    }

    private BatchingSnapshot.Method batching(MethodDescriptor<?, ?> method, String side) {
        return resources().snapshot().batching().methods().stream()
                .filter(row -> row.name().equals(method.getFullMethodName())
                        && row.side().equals(side))
                .findFirst()
                .orElseThrow();
    }

    final SlotPoolSnapshot pool() {
        return resources().snapshot().slots().get(0);
    }

    private HealthCheckResponse.ServingStatus health() {
        return client().exchange(HealthGrpc.getCheckMethod(), List.of(HealthCheckRequest.getDefaultInstance()))
                .join()
                .get(0)
                .getStatus();
    }

    private static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }
}
