package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/** Tells when a write or a flush has committed the response, which the servlet API has no listener for. */
final class CommitWatchingResponse extends HttpServletResponseWrapper {
    private final Runnable onCommit;
    private volatile boolean told;
    private @Nullable WatchedStream stream;
    private @Nullable WatchedWriter writer;

    CommitWatchingResponse(HttpServletResponse response, Runnable onCommit) {
        super(response);
        this.onCommit = onCommit;
    }

    private void check() {
        if (!told && isCommitted()) {
            told = true;
            onCommit.run();
        }
    }

    @Override
    public void flushBuffer() throws IOException {
        super.flushBuffer();
        check();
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
            target.write(value);
            check();
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            target.write(bytes, offset, length);
            check();
        }

        /** Containers differ in how they encode this. */
        @Override
        public void print(String text) throws IOException {
            target.print(text);
            check();
        }

        @Override
        public void flush() throws IOException {
            target.flush();
            check();
        }

        @Override
        public void close() throws IOException {
            target.close();
            check();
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
            target.write(character);
            check();
        }

        @Override
        public void write(char[] characters, int offset, int length) {
            target.write(characters, offset, length);
            check();
        }

        @Override
        public void write(String text, int offset, int length) {
            target.write(text, offset, length);
            check();
        }

        @Override
        public void flush() {
            target.flush();
            check();
        }

        @Override
        public void close() {
            target.close();
            check();
        }
    }
}
