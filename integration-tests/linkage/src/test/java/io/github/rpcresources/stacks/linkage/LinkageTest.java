package io.github.rpcresources.stacks.linkage;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassWriter;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.ClassUtils;

/** Whatever the product refers to must be there, in the versions that the module has chosen. */
class LinkageTest {
    private static final String ROOT = "io/github/rpcresources/";

    private static final List<Guard> GUARDS = List.of(
            // The admin endpoint's auto-configuration needs Boot 3.4, and is all that leads to these.
            new Guard(
                    "org.springframework.boot.actuate.endpoint.Access",
                    "autoconfigure/endpoint/(Admin\\S+|OpenWritesCheck|ProfileRequests|SettingsJson) -> .*"),
            // TaskGroupRegistrar looks for the first of these methods, which both came in Spring 6.2.
            new Guard(
                    "org.springframework.context.annotation.Fallback",
                    "\\S+/TaskGroupRegistrar -> \\S+\\.set(DefaultCandidate|Fallback): .*"),
            // HistogramExport looks for this registry, which came in Micrometer 1.13.
            new Guard(
                    "io.micrometer.prometheusmetrics.PrometheusMeterRegistry",
                    "\\S+/(PrometheusHistograms\\S* -> |HistogramExport -> \\S+/PrometheusHistograms\\.).*"),
            // This bean is made only where Jetty has the class.
            new Guard(
                    "org.eclipse.jetty.util.thread.VirtualThreadPool",
                    "\\S+/JettySelectors -> \\S+/VirtualThreadPool: .*"),
            // HandlerCoroutines asks Reactor only where it has found this class of Spring 7.
            new Guard(
                    "org.springframework.core.PropagationContextElement",
                    "\\S+/HandlerCoroutines -> \\S+\\.isAutomaticContextPropagationEnabled: .*"));

    /** References that the product follows only in versions that have a certain class. */
    private record Guard(String neededClass, String references) {
        boolean excuses(String reference) {
            return reference.matches(references) && !ClassUtils.isPresent(neededClass, null);
        }
    }

    @Test
    void everyReferenceResolves() throws IOException {
        List<String> checked = new ArrayList<>();
        List<String> broken = new ArrayList<>();
        for (Resource file : new PathMatchingResourcePatternResolver().getResources("classpath*:" + ROOT + "**/*.class")) {
            var classFile = new ClassReader(file.getContentAsByteArray());
            String name = classFile.getClassName().substring(ROOT.length());
            if (!name.startsWith("stacks/")) {
                checked.add(name);
                References.brokenIn(classFile).forEach(reference -> broken.add(name + " -> " + reference));
            }
        }
        broken.removeIf(reference -> GUARDS.stream().anyMatch(guard -> guard.excuses(reference)));

        assertThat(checked).contains("RpcResources", "autoconfigure/RpcResourcesAutoConfiguration");
        assertThat(broken).isEmpty();
    }
}
