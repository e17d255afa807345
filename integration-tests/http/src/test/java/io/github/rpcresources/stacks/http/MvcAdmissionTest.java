package io.github.rpcresources.stacks.http;

import static io.github.rpcresources.stacks.http.WebApp.readUntil;
import static io.github.rpcresources.stacks.http.WebApp.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.request;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import io.github.rpcresources.test.Costs;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.WebApplicationContext;

/**
 * Covers {@code ServletAdmissionFilter}, {@code AdmittedRequest}, {@code AsyncEnding}, {@code ClientWatch},
 * {@code ClientWatchFilter}, {@code ContainerThreads}, {@code MvcCors}, {@code WatchedRequest} and
 * {@code WatchedResponse}.
 */
class MvcAdmissionTest extends AdmissionContract {
    private static final int HALF_OF_THE_THREADS = 6;

    MvcAdmissionTest() {
        super(WebApplicationType.SERVLET);
    }

    private static List<CompletableFuture<HttpResponse<String>>> queue(WebApp app, int count, String path) {
        return IntStream.range(0, count)
                .mapToObj(i -> app.queue(app.request(path)))
                .toList();
    }

    @Test
    void waitersTakeHalfOfTheThreadsAtMostAndGiveWayToTheMoreImportant() {
        long rejectedBefore = app.pool().rejected();
        var unused = app.hold("first");
        var waiters = queue(app, HALF_OF_THE_THREADS, "/echo/waiter");
        assertThat(app.get("/echo/equal").join().body()).contains("queue-full");
        assertThat(app.status("/actuator/health")).isEqualTo(200);

        var critical = app.get("/urgent/echo/critical");

        assertThat(waiters.get(HALF_OF_THE_THREADS - 1).join().body()).contains("evicted");
        app.awaitPool(1, HALF_OF_THE_THREADS);
        assertThat(app.pool().rejected()).isEqualTo(rejectedBefore + 2);
        app.gates.open("first");
        assertThat(critical.join().statusCode()).isEqualTo(200);
        assertThat(app.gates.reached).startsWith("first", "critical");
    }

    @Test
    void oneRoutesWaitersLeaveAPlaceForTheirEquals() {
        var unused = app.hold("first");
        var waiters = queue(app, HALF_OF_THE_THREADS, "/narrow/echo/waiter");

        var other = app.get("/echo/other");

        assertThat(waiters.get(HALF_OF_THE_THREADS - 1).join().body()).contains("evicted");
        app.gates.open("first");
        assertThat(other.join().statusCode()).isEqualTo(200);
    }

    @Test
    @Tag("matrix")
    @EnabledForJreRange(min = JRE.JAVA_21)
    void onTomcatWithVirtualThreadsOnlyTheQueueBoundsWaiters() {
        assumeTrue(app.context.getBean(ServletContext.class).getServerInfo().contains("Tomcat"));
        try (var virtual = new WebApp(
                WebApplicationType.SERVLET, "spring.threads.virtual.enabled=true", "server.tomcat.threads.max=12")) {
            var unused = virtual.hold("first");
            var waiters = queue(virtual, 120, "/echo/waiter");

            virtual.gates.open("first");

            assertThat(waiters).allMatch(waiter -> waiter.join().statusCode() == 200);
        }
    }

    @ParameterizedTest
    @CsvSource({"/forward, 200", "/times-out, 503"})
    void laterDispatchesTakeNoSecondSlot(String path, int status) {
        long before = app.pool().arrivals();

        assertThat(app.status(path)).isEqualTo(status);

        app.awaitPool(0, 0);
        assertThat(app.pool().arrivals()).isEqualTo(before + 1);
    }

    @Test
    void requestThatCompletesJustBeforeItIsListenedToIsServedAndEnds() {
        Costs costs = Costs.measure(
                app.resources,
                () -> assertThat(app.status("/bare-async/worst-moment")).isEqualTo(200));

        assertThat(costs.of("GET /bare-async/{name}").calls()).isOne();
    }

    @Test
    @Tag("matrix")
    void requestThatAnotherThreadCompletesAsTheFiltersReturnIsServedAndEnds() {
        Costs costs = Costs.measure(
                app.resources,
                () -> assertThat(IntStream.range(0, 400).map(i -> app.status("/completes-elsewhere")))
                        .containsOnly(200));

        assertThat(costs.of("GET /completes-elsewhere").calls()).isEqualTo(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/async-twice/", "/bare-async/", "/large/"})
    void requestThatDoesNotStreamHoldsItsSlotToTheEnd(String path) {
        var first = app.get(path + "first");
        until(() -> assertThat(app.gates.reached).contains("first"));
        var second = app.queue(app.request("/echo/second"));
        assertThat(app.gates.reached).containsExactly("first");

        app.gates.open("first");

        assertThat(first.join().statusCode()).isEqualTo(200);
        assertThat(second.join().statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/emitter/", "/streaming-body/", "/blocking-events/"})
    void everyKindOfStreamGivesItsSlotBackOnceCommitted(String path) throws IOException {
        try (Socket stream = app.connect(path + "last")) {
            readUntil(stream, "first");
            app.awaitPool(0, 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/idle/sse-emitter", "/idle/emitter"})
    void emitterWithNoFirstEventHoldsNoSlot(String path) {
        assertIdleStreamHoldsNoSlot(app.request(path));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/blocks/first", "/blocks-in-callable/first", "/blocks-in-body/first", "/large/first"})
    void handlerThatBlocksKeepsItsSlot(String path) {
        assertKeepsItsSlot(app.request(path));
    }

    @Test
    void emitterKeepsItsSlotWhileAThreadWorksOnItsFirstEvent() {
        assertOutlastsAnIdleStream(app.request("/report/emitter"));
    }

    @Test
    void bodyCanBeReadOnThroughTheAsyncContext() {
        var request = app.request("/reads-on").POST(HttpRequest.BodyPublishers.ofString("one\ntwo\n"));

        assertThat(app.send(request).join().body()).isEqualTo("one then two");
    }

    @Test
    void slowUploadThatIsReadByLinesHoldsASlotOnlyWhileItHasSomethingToWorkOn() throws IOException {
        takeIdleSlotsSoon(1);
        long before = app.pool().arrivals();
        try (Socket upload = app.open("POST /upload/lines/2", "Content-Type: text/plain", "Content-Length: 8")) {
            upload.getOutputStream().write('o');
            until(() -> assertThat(app.pool().arrivals()).isEqualTo(before + 1));
            assertThat(app.status("/echo/early")).isEqualTo(200);
            neverTakeIdleSlots();

            upload.getOutputStream().write("ne\nt".getBytes(StandardCharsets.UTF_8));
            until(() -> assertThat(app.gates.reached).contains("one"));
            var unused = app.hold("other");
            upload.getOutputStream().write("wo\n".getBytes(StandardCharsets.UTF_8));

            app.awaitPool(1, 1);
            assertThat(app.gates.reached).containsExactly("early", "one", "other");
            app.gates.open("other");
            until(() -> assertThat(app.gates.reached).endsWith("two", "read"));
            app.awaitPool(1, 0);
        }
    }

    @Test
    void writerFormatsInTheLocaleThatTheContainersDoes() {
        assertThat(app.get("/formats").join().body()).matches("(1[.,]5) \\1 \\1");
    }

    @Test
    void handlerMeetsTheWrapperOfTheAppsOwnFilter() {
        var request = app.request("/own-wrapper").POST(HttpRequest.BodyPublishers.ofString("text"));

        assertThat(app.send(request).join().body()).isEqualTo("text true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/hold/never", "/kept/hold/never", "/idle/emitter", "/async-twice/never"})
    void mockRequestThatIsNeverDispatchedKeepsNoSlot(String path) throws Exception {
        app.changeSlots(slots -> slots.queueCapacity(0).abandonAfter(Duration.ofHours(1)));
        MockMvc mvc = mockMvc();

        mvc.perform(get(path)).andExpect(request().asyncStarted());

        mvc.perform(get("/echo/later")).andExpect(status().isOk());
    }

    @Test
    void mockRequestCanStillBeDispatchedAndRefused() throws Exception {
        MockMvc mvc = mockMvc();
        MvcResult started = mvc.perform(get("/hold/mock")).andReturn();
        app.gates.open("mock");
        mvc.perform(asyncDispatch(started)).andExpect(content().string("mock"));
        app.gates.clear();

        app.saturate("/hold/first");

        mvc.perform(get("/echo/later")).andExpect(status().isServiceUnavailable());
    }

    /** Has the starter's filters, as Boot's own MockMvc does. */
    private MockMvc mockMvc() {
        return MockMvcBuilders.webAppContextSetup((WebApplicationContext) app.context)
                .addFilters(Stream.of("Accounting", "ClientWatch", "Admission")
                        .map(name -> (FilterRegistrationBean<?>) app.context.getBean("rpcResources" + name + "Filter"))
                        .map(FilterRegistrationBean::getFilter)
                        .toArray(Filter[]::new))
                .build();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/rpc", "/rpc-in-task"})
    void inProcessRpcForARequestTakesNoSecondSlot(String path) {
        app.changeSlots(slots -> slots.queueCapacity(0));
        long before = app.pool().arrivals();

        assertThat(app.get(path).join().body()).isEqualTo("answered");
        assertThat(app.pool().arrivals()).isEqualTo(before + 1);
    }

    @ParameterizedTest
    @CsvSource({
        "POST, /shop.v1.Cart/Checkout, 200",
        "GET, /shop.v1.Cart/Checkout, 503",
        "POST, /echo/x, 503",
        "POST, /own/shop.v1.Cart/Checkout, 503",
        "GET, /own/x, 503"
    })
    void grpcOverServletsIsLeftOutButItsContentTypeAloneIsNoPass(String method, String path, int status) {
        app.saturate("/hold/first");

        var request = app.request(path)
                .header("Content-Type", "application/grpc")
                .method(method, HttpRequest.BodyPublishers.noBody());

        assertThat(app.send(request).join().statusCode()).isEqualTo(status);
    }

    @Test
    void preflightForAnotherServletWaitsWithThePriorityOfWhatItAnnounces() {
        var unused = app.hold("first");
        var normal = app.queue(app.request("/hold/normal"));
        var preflight = app.queue(preflight("/own/pay"));

        app.gates.open("first");

        assertThat(preflight.join().statusCode()).isEqualTo(200);
        until(() -> assertThat(app.gates.reached).contains("normal"));
        assertThat(normal).isNotDone();
    }

    /** A container may also refuse such a path, or find no servlet for it. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "/own/actuator/health",
                "/actuator/health/../../own-page",
                "/actuator/health/%2e%2e/%2e%2e/own-page",
                "/free/../own-page"
            })
    void anotherServletIsNotReachedByAnExemptPath(String path) {
        app.saturate("/hold/first");

        assertThat(app.status(path)).isIn(400, 404, 503);
    }
}
