package io.github.rpcresources.autoconfigure.http;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the paths of their own at which health groups are served, such as {@code /livez}.
 *
 * <p>It uses reflection because Boot 4 has moved the groups' types, and {@code PathMappedEndpoints} knows these paths
 * only from Boot 3.4 on.
 */
final class HealthGroupPaths {
    private static final List<String> PACKAGES =
            List.of("org.springframework.boot.actuate.health.", "org.springframework.boot.health.actuate.endpoint.");

    private HealthGroupPaths() {}

    static List<String> onMainPort(ApplicationContext context) {
        return PACKAGES.stream()
                .filter(prefix -> ClassUtils.isPresent(prefix + "HealthEndpointGroups", context.getClassLoader()))
                .flatMap(prefix -> onMainPort(context, prefix).stream())
                .toList();
    }

    private static List<String> onMainPort(ApplicationContext context, String prefix) {
        Class<?> groupsType = ClassUtils.resolveClassName(prefix + "HealthEndpointGroups", context.getClassLoader());
        Class<?> groupType = ClassUtils.resolveClassName(prefix + "HealthEndpointGroup", context.getClassLoader());
        Object groups = context.getBeanProvider(groupsType).getIfUnique();
        if (groups == null) {
            return List.of();
        }
        Method withPaths = ClassUtils.getMethod(groupsType, "getAllWithAdditionalPath", WebServerNamespace.class);
        Method pathOf = ClassUtils.getMethod(groupType, "getAdditionalPath");
        Method textOf = ClassUtils.getMethod(pathOf.getReturnType(), "getValue");
        List<String> paths = new ArrayList<>();
        for (Object group : (Collection<?>) call(withPaths, groups, WebServerNamespace.SERVER)) {
            String path = (String) call(textOf, call(pathOf, group));
            paths.add(path.startsWith("/") ? path : "/" + path);
        }
        return paths;
    }

    private static Object call(Method method, Object target, Object... arguments) {
        return requireNonNull(ReflectionUtils.invokeMethod(method, target, arguments));
    }
}
