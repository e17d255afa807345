package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.compat.DeclaredMembers;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.ClassUtils;

/** Tells what kind of servlet the container has chosen for a request. A request's own path and headers prove nothing. */
final class ServletKinds {
    private static final String DISPATCHER = "org.springframework.web.servlet.DispatcherServlet";
    private static final String JERSEY = "org.glassfish.jersey.servlet.ServletContainer";
    private static final String GRPC_PACKAGE = "io.grpc.servlet.";

    static final boolean MVC_PRESENT = ClassUtils.isPresent(DISPATCHER, ServletKinds.class.getClassLoader());

    enum Kind {
        SPRING_MVC,
        JERSEY,
        /** grpc-java's own, or one of the app's that holds grpc-java's adapter. */
        GRPC,
        OTHER;

        /** Actuator uses Jersey only where there is no Spring MVC. */
        boolean servesActuator(boolean mvcPresent) {
            return this == (mvcPresent ? SPRING_MVC : JERSEY);
        }
    }

    private final Map<String, Kind> byName = new ConcurrentHashMap<>();

    Kind of(HttpServletRequest request) {
        String name = String.valueOf(request.getHttpServletMapping().getServletName());
        Kind known = byName.get(name);
        return known != null ? known : byName.computeIfAbsent(name, key -> find(request.getServletContext(), key));
    }

    private static Kind find(ServletContext context, String name) {
        ServletRegistration servlet = context.getServletRegistration(name);
        if (servlet == null) {
            return MVC_PRESENT ? Kind.SPRING_MVC : Kind.OTHER; // MockMvc registers no servlet.
        }
        String className = servlet.getClassName();
        try {
            return className == null ? Kind.OTHER : kindOf(ClassUtils.forName(className, context.getClassLoader()));
        } catch (ClassNotFoundException | LinkageError unreadable) {
            return Kind.OTHER;
        }
    }

    private static Kind kindOf(Class<?> servlet) {
        for (Class<?> type = servlet; type != null; type = type.getSuperclass()) {
            if (type.getName().equals(DISPATCHER)) {
                return Kind.SPRING_MVC;
            }
            if (type.getName().equals(JERSEY)) {
                return Kind.JERSEY;
            }
            if (type.getName().startsWith(GRPC_PACKAGE)) {
                return Kind.GRPC;
            }
            if (DeclaredMembers.fieldTypes(type).anyMatch(held -> held.getName().startsWith(GRPC_PACKAGE))) {
                return Kind.GRPC;
            }
        }
        return Kind.OTHER;
    }
}
