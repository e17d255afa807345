package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;

import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ClientStreamTracer;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** One playing of a script, between a real client and a real server. */
final class Conversation {
    final Set<String> sidesThatPacked = new HashSet<>();
    volatile boolean sawAHeldSender;

    private final Script script;
    private final Consumer<Loopback> setup;

    Conversation(Script script, Consumer<Loopback> setup) {
        this.script = script;
        this.setup = setup;
    }

    /** Returns what each side's listener and tracer saw. */
    List<List<String>> play() {
        ExecutorService late = Executors.newSingleThreadExecutor();
        boolean cancels = script.ending() == Script.Ending.CANCEL;
        Party client = new Party(script.client(), late, cancels ? script.stopAfter() : Integer.MAX_VALUE);
        Party server = new Party(script.server(), late, Integer.MAX_VALUE);
        var method = Rpc.ofType(script.type());
        try (Loopback rpc = new Loopback()) {
            rpc.transport = script.transport();
            rpc.settings.batching(
                    settings -> settings.maxBytes(script.maxBytes()).readAheadBytes(script.readAheadBytes()));
            rpc.settings.slots(script.slotLimit() ? slots -> slots.limit(1) : SlotOptions::unlimited);
            rpc.channelSetup = script.directClient() ? ManagedChannelBuilder::directExecutor : builder -> {};
            rpc.serverSetup = builder -> (script.directServer() ? builder.directExecutor() : builder)
                    .addStreamTracerFactory(server.serverTracer());
            setup.accept(rpc);
            rpc.serve(method, (call, headers) -> serve(rpc, server, client, call))
                    .start();

            ClientCall<byte[], byte[]> call =
                    rpc.channel.newCall(method, CallOptions.DEFAULT.withStreamTracerFactory(client.clientTracer()));
            call.start(
                    new ClientCall.Listener<>() {
                        @Override
                        public void onMessage(byte[] message) {
                            client.received(message);
                        }

                        @Override
                        public void onClose(Status status, Metadata trailers) {
                            client.ended(status.getCode() + " " + status.getDescription());
                        }
                    },
                    new Metadata());
            startReading(rpc, client, server, call::request);
            client.sendAll(call::sendMessage, Conversation::onANewThread).join();
            call.halfClose();
            if (cancels) {
                eventually(
                        () -> server.seen.contains("half-close") && client.receivedCount.get() == script.stopAfter());
                call.cancel("enough", null);
            }
            eventually(() -> client.done && server.done);
            rpc.resources.snapshot().batching().methods().stream()
                    .filter(row -> row.messages() > row.batches())
                    .forEach(row -> sidesThatPacked.add(row.side()));
            // How far the transport had got before a cancel is a matter of timing, with or without batching.
            return cancels
                    ? List.of(client.seen, server.seen)
                    : List.of(client.seen, server.seen, client.traced(), server.traced());
        } finally {
            late.shutdownNow();
        }
    }

    private static void onANewThread(Runnable task) {
        new Thread(task).start();
    }

    private void startReading(Loopback rpc, Party reader, Party peer, IntConsumer request) {
        if (!reader.side.readsOnlyOnceItMust()) {
            reader.readWith(request);
            return;
        }
        onANewThread(() -> {
            eventually(() -> {
                sawAHeldSender = sawAHeldSender || rpc.streams().held() > 0;
                return sawAHeldSender || peer.hasSentAll;
            });
            reader.readWith(request);
        });
    }

    private ServerCall.Listener<byte[]> serve(
            Loopback rpc, Party server, Party client, ServerCall<byte[], byte[]> call) {
        startReading(rpc, server, client, call::request);
        call.sendHeaders(new Metadata());
        Executor threads = switch (script.serverSender()) {
            case OWN_THREADS -> Conversation::onANewThread;
            case BOUND_THREADS ->
                rpc.resources
                        .currentCall()
                        .map(handle -> handle.executor(Conversation::onANewThread))
                        .orElse(Conversation::onANewThread);
            case LAST_CALLBACK -> null;
        };
        CompletableFuture<Void> begun = threads == null ? null : server.sendAll(call::sendMessage, threads);
        return new ServerCall.Listener<byte[]>() {
            @Override
            public void onMessage(byte[] message) {
                server.received(message);
            }

            @Override
            public void onHalfClose() {
                server.seen.add("half-close");
                CompletableFuture<Void> sent = begun != null ? begun : server.sendAll(call::sendMessage, Runnable::run);
                if (script.ending() != Script.Ending.CANCEL) {
                    Status status = script.ending() == Script.Ending.OK
                            ? Status.OK
                            : Status.ABORTED.withDescription("scripted");
                    var unused = sent.thenRun(() -> call.close(status, new Metadata()));
                }
            }

            @Override
            public void onCancel() {
                server.ended("cancel");
            }

            @Override
            public void onComplete() {
                server.ended("complete");
            }
        };
    }

    /** Plays one side of a script, and records what it sees. */
    private static final class Party {
        final List<String> seen = Collections.synchronizedList(new ArrayList<>());
        final AtomicInteger receivedCount = new AtomicInteger();
        volatile boolean done;
        volatile boolean hasSentAll;

        private final Script.Side side;
        private final Executor requester;
        private final int wanted;
        private final AtomicInteger requestedCount = new AtomicInteger();
        private final Queue<String> tracedOut = new ConcurrentLinkedQueue<>();
        private final Queue<String> tracedIn = new ConcurrentLinkedQueue<>();
        private final AtomicLong tracedBytes = new AtomicLong();
        private volatile IntConsumer request;

        Party(Script.Side side, Executor late, int wanted) {
            this.side = side;
            this.requester = side.requestsLate() ? late : Runnable::run;
            this.wanted = wanted;
        }

        void readWith(IntConsumer callsRequest) {
            request = callsRequest;
            requestMore();
        }

        private void requestMore() {
            requester.execute(() -> {
                int count = Math.min(side.requestSize(), wanted - requestedCount.get());
                if (count > 0) {
                    requestedCount.addAndGet(count);
                    request.accept(count);
                }
            });
        }

        void received(byte[] message) {
            seen.add(message.length + ":" + Arrays.hashCode(message));
            int requested = requestedCount.get();
            int count = receivedCount.incrementAndGet();
            if (count > requested) {
                seen.add("more than was requested");
            } else if (count == requested) {
                requestMore();
            }
        }

        void ended(String how) {
            seen.add(how);
            done = true;
        }

        CompletableFuture<Void> sendAll(Consumer<byte[]> send, Executor threads) {
            Random contents = new Random(1);
            CompletableFuture<Void> all = CompletableFuture.completedFuture(null);
            for (Script.Send burst : side.sends()) {
                all = all.thenRunAsync(
                        () -> {
                            Work.sleep(Duration.ofMillis(burst.pauseMillis()));
                            try (WriteBatch batch = burst.explicitBatch() ? WriteBatch.open() : null) {
                                for (int size : burst.sizes()) {
                                    byte[] message = new byte[size];
                                    contents.nextBytes(message);
                                    send.accept(message);
                                }
                            }
                        },
                        threads);
            }
            return all.thenRun(() -> hasSentAll = true);
        }

        List<String> traced() {
            return Stream.of(tracedOut.stream(), tracedIn.stream(), Stream.of("bytes " + tracedBytes))
                    .flatMap(events -> events)
                    .toList();
        }

        ServerStreamTracer.Factory serverTracer() {
            return new ServerStreamTracer.Factory() {
                @Override
                public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                    return new ServerStreamTracer() {
                        @Override
                        public void outboundMessageSent(int sequence, long wire, long plain) {
                            tracedOut.add(sequence + " " + wire + " " + plain);
                        }

                        @Override
                        public void inboundMessageRead(int sequence, long wire, long plain) {
                            tracedIn.add(sequence + " " + wire + " " + plain);
                        }

                        @Override
                        public void inboundWireSize(long bytes) {
                            tracedBytes.addAndGet(bytes);
                        }

                        @Override
                        public void outboundUncompressedSize(long bytes) {
                            tracedBytes.addAndGet(bytes << 32);
                        }
                    };
                }
            };
        }

        ClientStreamTracer.Factory clientTracer() {
            return new ClientStreamTracer.Factory() {
                @Override
                public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
                    return new ClientStreamTracer() {
                        @Override
                        public void outboundMessage(int sequence) {
                            tracedOut.add("" + sequence);
                        }

                        @Override
                        public void inboundMessage(int sequence) {
                            tracedIn.add("" + sequence);
                        }

                        @Override
                        public void outboundWireSize(long bytes) {
                            tracedBytes.addAndGet(bytes);
                        }

                        @Override
                        public void inboundUncompressedSize(long bytes) {
                            tracedBytes.addAndGet(bytes << 32);
                        }
                    };
                }
            };
        }
    }
}
