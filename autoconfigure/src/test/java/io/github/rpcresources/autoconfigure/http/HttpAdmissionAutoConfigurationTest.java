package io.github.rpcresources.autoconfigure.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.JdkLogBridge;
import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.spi.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;

/** Covers {@link HttpSettingsCheck}. */
@ExtendWith({OutputCaptureExtension.class, JdkLogBridge.class})
class HttpAdmissionAutoConfigurationTest {
    private static final String FILTER = "rpcResourcesAdmissionFilter";
    private static final String ON = "rpc-resources.http.admission=true";
    private static final AutoConfigurations CONFIGURATIONS = AutoConfigurations.of(
            RpcResourcesAutoConfiguration.class,
            HttpAccountingAutoConfiguration.class,
            HttpAdmissionAutoConfiguration.class);

    private final ApplicationContextRunner noWeb = new ApplicationContextRunner().withConfiguration(CONFIGURATIONS);
    private final WebApplicationContextRunner servlet =
            new WebApplicationContextRunner().withConfiguration(CONFIGURATIONS);
    private final ReactiveWebApplicationContextRunner reactive =
            new ReactiveWebApplicationContextRunner().withConfiguration(CONFIGURATIONS);

    private static String[] routes(String... settings) {
        return Stream.of(settings).map(text -> "rpc-resources.routes." + text).toArray(String[]::new);
    }

    private static List<Advice> advice(ApplicationContext context) {
        return context.getBean(RpcResources.class).snapshot().advice();
    }

    private static void assertNamed(ApplicationContext context, CapturedOutput log, String finding) {
        assertThat(advice(context))
                .singleElement()
                .matches(advice -> advice.finding().contains(finding));
        assertThat(log).contains(finding);
    }

    @Test
    void byDefaultThereIsNoFilterAndNoAdvice() {
        servlet.run(context -> {
            assertThat(context).doesNotHaveBean(FILTER);
            assertThat(advice(context)).isEmpty();
        });
        reactive.run(context -> assertThat(context).doesNotHaveBean(FILTER));
    }

    @Test
    void eachStackGetsItsFilterEvenWithoutActuator() {
        var noActuator = new FilteredClassLoader("org.springframework.boot.actuate");
        servlet.withClassLoader(noActuator)
                .withPropertyValues(ON, "rpc-resources.slots.limit=adaptive")
                .run(context -> {
                    assertThat(context).hasBean(FILTER);
                    assertThat(advice(context)).isEmpty();
                });
        reactive.withClassLoader(noActuator)
                .withPropertyValues(ON)
                .withPropertyValues(routes("a.match=/a", "a.limit=2"))
                .run(context -> {
                    assertThat(context).hasBean(FILTER);
                    assertThat(advice(context)).isEmpty();
                });
    }

    @Test
    void routesWithAdmissionOffAreNamed(CapturedOutput log) {
        servlet.withPropertyValues(routes("reports.match=/reports/**"))
                .run(context -> assertNamed(context, log, "rpc-resources.routes has no effect"));
    }

    @Test
    void admissionWithNoLimitIsNamed(CapturedOutput log) {
        servlet.withPropertyValues(ON).run(context -> assertNamed(context, log, "nor any route has a limit"));
    }

    @Test
    void priorityHeaderForRpcsAloneIsNamed(CapturedOutput log) {
        var forRpcs = servlet.withPropertyValues(
                ON, "rpc-resources.slots.limit=4", "rpc-resources.slots.priority-header=x-priority");

        forRpcs.run(context -> assertNamed(context, log, "priority-header applies to RPCs only"));
        forRpcs.withPropertyValues("rpc-resources.http.priority-header=x-priority")
                .run(context -> assertThat(advice(context)).isEmpty());
    }

    @Test
    void admissionWithNoWebStackIsNamed(CapturedOutput log) {
        noWeb.withClassLoader(new FilteredClassLoader("org.springframework.web"))
                .withPropertyValues(ON)
                .run(context -> assertNamed(context, log, "neither a Spring MVC nor a WebFlux application"));
    }

    @Test
    void routeThatRepeatsTheContextPathIsNamed(CapturedOutput log) {
        servlet.withPropertyValues(ON, "server.servlet.context-path=/shop")
                .withPropertyValues(routes("a.match=GET /shop/reports/**", "a.limit=2"))
                .run(context -> assertNamed(context, log, "routes.a.match begins with /shop"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            value = {
                "a.match=/reports/**/pdf => a.match => such as GET /reports/**",
                "a.priority=low => a.match => Each entry needs a match",
                "a.match=/a;a.limit=0 => a.limit => at least 1",
                "a.match=/a;a.limit=2;a.slot=none => a.limit => nothing to limit",
                "a.match=/a;a.slot=forever => a.slot => until-closed",
                "a.match=GET /a/{id};b.match=get a/{key} => .match => has the same match"
            })
    void badRouteStopsStartup(String settings, String property, String reason) {
        servlet.withPropertyValues(routes(settings.split(";")))
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("rpc-resources.routes.", property, reason));
    }

    @Test
    void eachSettingComesFromTheMostSpecificRouteThatHasIt() {
        servlet.withPropertyValues(routes(
                        "all.match=/**",
                        "all.slot=until-closed",
                        "all.priority=background",
                        "reports.match=/reports/**",
                        "reports.priority=low",
                        "reports.limit=2",
                        "one.match=/reports/{id}",
                        "one.priority=high",
                        "posted.match=POST /reports/{id}",
                        "posted.priority=critical"))
                .run(context -> {
                    Map<String, Integer> limits = new HashMap<>();
                    RouteTable table =
                            new RouteTable(given -> given.forEach((name, limit) -> limits.put(name, limit.slots())));
                    table.configure(RouteMatch.rulesOf(context.getBean(Settings.class)));
                    String shared = table.treatmentOf("GET", PathContainer.parsePath("/reports"))
                            .limit();
                    assertThat(limits.get(shared)).isEqualTo(2);
                    assertThat(Stream.of("POST /reports/7", "GET /reports/7", "GET /reports/7/pdf", "GET /orders")
                                    .map(request -> request.split(" "))
                                    .map(words -> table.treatmentOf(words[0], PathContainer.parsePath(words[1]))))
                            .containsExactly(
                                    new RouteTable.Treatment(Priority.CRITICAL, shared, SlotMode.UNTIL_CLOSED),
                                    new RouteTable.Treatment(Priority.HIGH, shared, SlotMode.UNTIL_CLOSED),
                                    new RouteTable.Treatment(Priority.LOW, shared, SlotMode.UNTIL_CLOSED),
                                    new RouteTable.Treatment(Priority.BACKGROUND, null, SlotMode.UNTIL_CLOSED));
                });
    }
}
