package io.github.rpcresources.autoconfigure.http;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.ServletRegistration;
import java.lang.reflect.Proxy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockServletContext;

class ServletKindsTest {
    @ParameterizedTest
    @CsvSource({
        "org.springframework.web.servlet.DispatcherServlet, true, true",
        "org.glassfish.jersey.servlet.ServletContainer, true, false",
        "org.glassfish.jersey.servlet.ServletContainer, false, true",
        "jakarta.servlet.http.HttpServlet, true, false",
        "jakarta.servlet.http.HttpServlet, false, false"
    })
    void onlyTheServletThatActuatorUsesServesIt(String servletClass, boolean mvcPresent, boolean serves) {
        var context = new MockServletContext() {
            @Override
            public ServletRegistration getServletRegistration(String name) {
                return (ServletRegistration) Proxy.newProxyInstance(
                        getClassLoader(),
                        new Class<?>[] {ServletRegistration.class},
                        (proxy, method, arguments) -> servletClass);
            }
        };

        ServletKinds.Kind kind = new ServletKinds().of(new MockHttpServletRequest(context));

        assertThat(kind.servesActuator(mvcPresent)).isEqualTo(serves);
    }
}
