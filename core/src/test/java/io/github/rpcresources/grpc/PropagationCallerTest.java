package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.spi.CallerHeader;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** A server whose front method calls its back method. Also covers {@link CallerHeader} and {@link Propagated}. */
class PropagationCallerTest {
    private static final String HEADER = "x-tenant";
    private static final MethodDescriptor<byte[], byte[]> BACK = Rpc.method("Back", MethodType.UNARY);

    private final Loopback front = new Loopback();
    private final Queue<String> heard = new ConcurrentLinkedQueue<>();

    /** Returns the values of the header that reach the back method. */
    private List<String> heardFrom(String caller, Metadata ownHeaders, String channelName) {
        try (front) {
            front.wiring = grpc -> grpc.withCallerResolver((call, headers) -> caller);
            front.wiresClient = false;
            front.resources = front.settings.build();
            front.channelSetup = channel -> GrpcResources.of(front.resources)
                    .withPriorityPropagation("x-priority")
                    .withCallerPropagation("X-Tenant", "Partner")
                    .install(channel, channelName);
            front.serve(
                    Rpc.UNARY,
                    Rpc.answering(() ->
                            front.call(BACK, CallOptions.DEFAULT, ownHeaders).code()));
            front.serve(BACK, (call, headers) -> {
                requireNonNullElse(headers.getAll(Rpc.key(HEADER)), List.<String>of())
                        .forEach(heard::add);
                return Rpc.answering(() -> {}).startCall(call, headers);
            });
            front.start();
            assertThat(front.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
            return List.copyOf(heard);
        }
    }

    @Test
    void aPlainNameGoesAsItIs() {
        assertThat(heardFrom("Acme & Co. 100%", new Metadata(), "stock")).containsExactly("Acme & Co. 100%");
    }

    @Test
    void anyOtherNameIsEncodedAndIsTheSameCallerAtTheNextService() {
        String sent = heardFrom("Рога + копыта", new Metadata(), "stock").get(0);

        try (var back = new Loopback()) {
            back.settings.cpu(cpu -> cpu.callerHeader(HEADER));
            back.serve(BACK, Rpc.answering(() -> {})).start();
            back.call(BACK, CallOptions.DEFAULT, Rpc.header(HEADER, sent)).code();
            eventually(() -> assertThat(back.resources.snapshot().cpu().callers())
                    .extracting(CpuSnapshot.Caller::name)
                    .containsExactly("Рога + копыта"));
        }
    }

    @Test
    void aCallWithNoCallerSendsNone() {
        assertThat(heardFrom(null, new Metadata(), "stock")).isEmpty();
    }

    @Test
    void theAppsOwnHeaderIsLeftAlone() {
        assertThat(heardFrom("acme", Rpc.header(HEADER, "own"), "stock")).containsExactly("own");
    }

    @Test
    void anExceptedChannelSendsNone() {
        assertThat(heardFrom("acme", new Metadata(), "partner")).isEmpty();
    }

    @Property(tries = 300, seed = "28")
    void everyNameFitsAHeaderAndComesBackWhole(@ForAll String text, @ForAll boolean looksEncoded) {
        String name = Names.cleanAndDistinct((looksEncoded ? "UTF-8''%41" : "") + text);

        assertThat(CallerHeader.encode(name)).matches("[ -~]*");
        assertThat(CallerHeader.decode(CallerHeader.encode(name))).isEqualTo(name);
    }

    @Test
    void aValueThatIsBadlyEncodedIsANameAsItStands() {
        assertThat(CallerHeader.decode("UTF-8''100%")).isEqualTo("UTF-8''100%");
    }

    @Test
    void thePriorityAndTheCallerCannotShareAHeader() {
        Settings.Builder settings = Settings.builder();
        settings.general().set(StarterKeys.PROPAGATE_PRIORITY, "x-both").set(StarterKeys.PROPAGATE_CALLER, "X-Both");

        assertThatThrownBy(settings::build).hasMessageContaining("That header carries the priority");
    }
}
