package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tells when a thread may be waiting for the client to read, and when the response has been committed. */
final class WatchedResponse extends HttpServletResponseWrapper {
    private final ClientWatch watch;
    private volatile boolean told;
    private @Nullable WatchedStream stream;
    private @Nullable WatchedWriter writer;

    WatchedResponse(HttpServletResponse response, ClientWatch watch) {
        super(response);
        this.watch = watch;
    }

    private interface Write<E extends Exception> {
        void run() throws E;
    }

    private <E extends Exception> void transfer(Write<E> write) throws E {
        watch.setWaiting(true);
        try {
            write.run();
        } finally {
            watch.setWaiting(false);
        }
        if (!told && isCommitted()) {
            told = true;
            watch.onCommit(getContentType());
        }
    }

    @Override
    public void flushBuffer() throws IOException {
        transfer(() -> super.flushBuffer());
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        ServletOutputStream target = super.getOutputStream();
        if (stream == null || !stream.target.equals(target)) {
            stream = new WatchedStream(target);
        }
        return stream;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        PrintWriter target = super.getWriter();
        if (writer == null || !writer.target.equals(target)) {
            writer = new WatchedWriter(target);
        }
        return writer;
    }

    private final class WatchedStream extends ServletOutputStream {
        final ServletOutputStream target;

        WatchedStream(ServletOutputStream target) {
            this.target = target;
        }

        @Override
        public void write(int value) throws IOException {
            transfer(() -> target.write(value));
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            transfer(() -> target.write(bytes, offset, length));
        }

        /** Containers differ in how they encode this. */
        @Override
        public void print(String text) throws IOException {
            transfer(() -> target.print(text));
        }

        @Override
        public void flush() throws IOException {
            transfer(() -> target.flush());
        }

        @Override
        public void close() throws IOException {
            transfer(() -> target.close());
        }

        @Override
        public boolean isReady() {
            return target.isReady();
        }

        @Override
        public void setWriteListener(WriteListener listener) {
            target.setWriteListener(listener);
        }
    }

    private final class WatchedWriter extends PrintWriter {
        final PrintWriter target;

        WatchedWriter(PrintWriter target) {
            super(target);
            this.target = target;
        }

        @Override
        public void write(int character) {
            transfer(() -> target.write(character));
        }

        @Override
        public void write(char[] characters, int offset, int length) {
            transfer(() -> target.write(characters, offset, length));
        }

        @Override
        public void write(String text, int offset, int length) {
            transfer(() -> target.write(text, offset, length));
        }

        /** Containers differ in which locale this uses. */
        @Override
        public PrintWriter format(String format, @Nullable Object... arguments) {
            transfer(() -> target.format(format, arguments));
            return this;
        }

        @Override
        public PrintWriter format(@Nullable Locale locale, String format, @Nullable Object... arguments) {
            transfer(() -> target.format(locale, format, arguments));
            return this;
        }

        @Override
        public void flush() {
            transfer(() -> target.flush());
        }

        @Override
        public void close() {
            transfer(() -> target.close());
        }
    }
}
