package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Admission;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.MappingMatch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.util.ServletRequestPathUtils;
import org.springframework.web.util.UriUtils;

/**
 * Admits servlet requests. Only a request's first dispatch asks for a slot.
 *
 * <p>A waiter blocks its thread. Going async instead would bring it back as another kind of dispatch, which many of the
 * app's filters skip or treat differently.
 */
final class ServletAdmissionFilter implements Filter {
    private final HttpAdmission admission;
    private final ContainerThreads threads;
    private final @Nullable MvcCors cors;
    private final ServletKinds servlets = new ServletKinds();

    private ServletAdmissionFilter(HttpAdmission admission, ContainerThreads threads, @Nullable MvcCors cors) {
        this.cors = cors;
        this.admission = admission;
        this.threads = threads;
    }

    /** Returns the filter, as the last of all. */
    static FilterRegistrationBean<ServletAdmissionFilter> registration(
            HttpAdmission admission, ContainerThreads threads, ApplicationContext context) {
        var registration = new FilterRegistrationBean<>(
                new ServletAdmissionFilter(admission, threads, ServletKinds.MVC_PRESENT ? new MvcCors(context) : null));
        registration.setOrder(Ordered.LOWEST_PRECEDENCE);
        // Boot registers the app's plain Filter beans, such as a CorsFilter, after this one of the same order.
        registration.setMatchAfter(true);
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        registration.setEnabled(admission.isNeeded());
        return registration;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request.getDispatcherType() == DispatcherType.REQUEST
                && request instanceof HttpServletRequest httpRequest
                && response instanceof HttpServletResponse httpResponse) {
            admit(httpRequest, httpResponse, chain);
        } else if (request.getAttribute(AdmittedRequest.ATTRIBUTE) instanceof AdmittedRequest admitted) {
            admitted.dispatch(request, response, chain);
        } else {
            chain.doFilter(request, response);
        }
    }

    private void admit(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String method = request.getMethod();
        ServletKinds.Kind servlet = servlets.of(request);
        boolean toSpring = servlet == ServletKinds.Kind.SPRING_MVC;
        PathContainer path = toSpring ? pathForSpring(request) : pathForServlet(request);
        Function<String, @Nullable String> headers = name -> headerOf(request, name);
        MvcCors corsOfHandler = toSpring && headers.apply(HttpHeaders.ORIGIN) != null ? cors : null;
        boolean exempt = (servlet.servesActuator(ServletKinds.MVC_PRESENT) && admission.isActuators(path))
                || (corsOfHandler != null && isPreflight(request, headers) && corsOfHandler.answersPreflight(request));
        HttpAdmission.Applicant applicant =
                exempt ? null : admission.start(request.getAttribute(HttpAccounting.REQUEST), method, path, headers);
        if (applicant == null) {
            chain.doFilter(request, response);
            return;
        }
        HeldSlot slot = applicant.slot();
        try {
            HttpRefusal refusal = decide(applicant, request);
            if (refusal != null) {
                finish(slot);
                if (corsOfHandler != null) {
                    corsOfHandler.addHeaders(request, response);
                }
                refuse(response, refusal);
                return;
            }
            if (slot == null) {
                chain.doFilter(request, response);
            } else {
                slot.begin();
                serve(new AdmittedRequest(slot), request, response, chain);
            }
        } catch (Throwable e) {
            finish(slot);
            throw e;
        }
        admission.noteHandler(method, ServletPatterns.of(request));
    }

    /** Returns null once the request is in, with its slot if it takes one. */
    private @Nullable HttpRefusal decide(HttpAdmission.Applicant applicant, HttpServletRequest request) {
        if (admission.needsResolving(applicant)) {
            admission.resolve(applicant, new ServletServerHttpRequest(request), request.getUserPrincipal());
        }
        HttpRefusal overCap = admission.meetCaps(applicant);
        HeldSlot slot = applicant.slot();
        if (overCap != null || slot == null) {
            return overCap;
        }
        Admission claim = slot.admission();
        threads.watchQueue(request, admission.calls());
        claim.askToBlock();
        return claim.await(claim.refusal().isDone() ? 0 : threads.serving(request) / 2)
                .map(admission::noSlot)
                .orElse(null);
    }

    private static void finish(@Nullable HeldSlot slot) {
        if (slot != null) {
            slot.finish();
        }
    }

    private static void serve(
            AdmittedRequest admitted, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        request.setAttribute(AdmittedRequest.ATTRIBUTE, admitted);
        WebAsyncUtils.getAsyncManager(request).registerCallableInterceptor(AdmittedRequest.ATTRIBUTE, admitted);
        if (request.getAttribute(ClientWatch.ATTRIBUTE) instanceof ClientWatch watch) {
            watch.passOnTo(admitted);
        }
        admitted.dispatch(request, response, chain);
    }

    /** Spring Security's firewall throws when a value that it dislikes is read, as most UTF-8 is. The app may never read it. */
    private static @Nullable String headerOf(HttpServletRequest request, String name) {
        try {
            return request.getHeader(name);
        } catch (RuntimeException rejected) {
            return request instanceof HttpServletRequestWrapper wrapper
                    ? headerOf((HttpServletRequest) wrapper.getRequest(), name)
                    : null;
        }
    }

    /** A browser sends no body with one, and Spring would parse a multipart body before it looked for a handler. */
    private static boolean isPreflight(HttpServletRequest request, Function<String, @Nullable String> headers) {
        return HttpAdmission.announcedMethod(request.getMethod(), headers) != null && request.getContentType() == null;
    }

    /** Returns the path as the container has resolved it, since that is the one that such a servlet answers. */
    private static PathContainer pathForServlet(HttpServletRequest request) {
        String path = request.getHttpServletMapping().getMappingMatch() == MappingMatch.PATH
                ? Objects.requireNonNullElse(request.getPathInfo(), "")
                : request.getServletPath();
        return PathContainer.parsePath(
                UriUtils.encodePath(path, StandardCharsets.UTF_8).replace(";", "%3B"));
    }

    private static PathContainer pathForSpring(HttpServletRequest request) {
        RequestPath cached = (RequestPath) request.getAttribute(ServletRequestPathUtils.PATH_ATTRIBUTE);
        try {
            return ServletRequestPathUtils.parseAndCache(request).pathWithinApplication();
        } catch (IllegalArgumentException malformed) {
            return PathContainer.parsePath(""); // Whether that is an error is for the app to say.
        } finally {
            ServletRequestPathUtils.setParsedRequestPath(cached, request);
        }
    }

    /** Not by {@code sendError}: the error page costs a dispatch, and Spring Security may answer that with a 401. */
    private static void refuse(HttpServletResponse response, HttpRefusal refusal) throws IOException {
        if (response.isCommitted()) {
            return;
        }
        if (response.containsHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN)) {
            response.addHeader(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, HttpHeaders.RETRY_AFTER);
        }
        response.setStatus(refusal.status().value());
        response.setHeader(HttpHeaders.RETRY_AFTER, Long.toString(refusal.retryAfterSeconds()));
        response.setContentType(HttpRefusal.TYPE);
        response.getOutputStream().write(refusal.body());
    }
}
