package io.grpc.servlet.jakarta;

import jakarta.servlet.http.HttpServletResponse;

/** Has the name of the class through which grpc-java's servlet, or an app's own, serves RPCs. */
public final class ServletAdapter {
    public void doPost(HttpServletResponse response) {
        response.setContentType("application/grpc");
    }
}
