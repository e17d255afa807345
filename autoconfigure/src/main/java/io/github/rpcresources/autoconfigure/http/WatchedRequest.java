package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells when a thread waits for the request's body, and when all of that has come. */
final class WatchedRequest extends HttpServletRequestWrapper {
    private final ClientWatch watch;
    private @Nullable WatchedStream stream;
    private @Nullable BufferedReader reader;

    WatchedRequest(HttpServletRequest request, ClientWatch watch) {
        super(request);
        this.watch = watch;
    }

    /** The container may read a whole form or multipart body from here on. Pass the result to {@link #parsed}. */
    private boolean parsing() {
        boolean lostBefore = watch.hasLostItsSlot();
        watch.setWaiting(true);
        return lostBefore;
    }

    private void parsed(boolean lostBefore) {
        watch.setWaiting(false);
        if (!lostBefore) {
            watch.onBodyRead();
        }
    }

    private <T extends @Nullable Object> T parse(Supplier<T> parameters) {
        boolean lostBefore = parsing();
        try {
            return parameters.get();
        } finally {
            parsed(lostBefore);
        }
    }

    @Override
    public @Nullable String getParameter(String name) {
        return this.<@Nullable String>parse(() -> super.getParameter(name));
    }

    @Override
    public String @Nullable [] getParameterValues(String name) {
        return this.<String @Nullable []>parse(() -> super.getParameterValues(name));
    }

    @Override
    public Map<String, String[]> getParameterMap() {
        return parse(super::getParameterMap);
    }

    @Override
    public Enumeration<String> getParameterNames() {
        return parse(super::getParameterNames);
    }

    @Override
    public Collection<Part> getParts() throws IOException, ServletException {
        boolean lostBefore = parsing();
        try {
            return super.getParts();
        } finally {
            parsed(lostBefore);
        }
    }

    @Override
    public @Nullable Part getPart(String name) throws IOException, ServletException {
        boolean lostBefore = parsing();
        try {
            return super.getPart(name);
        } finally {
            parsed(lostBefore);
        }
    }

    @Override
    public ServletInputStream getInputStream() throws IOException {
        ServletInputStream target = super.getInputStream();
        if (stream == null || !stream.target.equals(target)) {
            stream = new WatchedStream(target);
        }
        return stream;
    }

    @Override
    public BufferedReader getReader() throws IOException {
        BufferedReader target = super.getReader();
        if (reader == null) {
            reader = new BufferedReader(new WatchedReader(target));
        }
        return reader;
    }

    private final class WatchedStream extends ServletInputStream {
        final ServletInputStream target;
        private volatile boolean blocking = true;
        private long bytesRead;

        WatchedStream(ServletInputStream target) {
            this.target = target;
        }

        @Override
        public int read() throws IOException {
            int value;
            watch.setWaiting(true);
            try {
                value = target.read();
            } finally {
                watch.setWaiting(false);
            }
            noteRead(value < 0 ? -1 : 1);
            return value;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count;
            watch.setWaiting(true);
            try {
                count = target.read(bytes, offset, length);
            } finally {
                watch.setWaiting(false);
            }
            noteRead(count);
            return count;
        }

        /** A parser may stop at the last byte, and containers differ in whether the stream is finished by then. */
        private void noteRead(int count) {
            bytesRead += Math.max(0, count);
            if (blocking
                    && watch.hasLostItsSlot()
                    && (count < 0 || bytesRead == getContentLengthLong() || target.isFinished())) {
                watch.onBodyRead();
            }
        }

        @Override
        public int available() throws IOException {
            return target.available();
        }

        @Override
        public void close() throws IOException {
            target.close();
        }

        @Override
        public boolean isFinished() {
            return target.isFinished();
        }

        @Override
        public boolean isReady() {
            return target.isReady();
        }

        @Override
        public void setReadListener(ReadListener listener) {
            blocking = false;
            target.setReadListener(listener);
        }
    }

    private final class WatchedReader extends FilterReader {
        WatchedReader(BufferedReader target) {
            super(target);
        }

        /** This is the only way in which a {@code BufferedReader} reads. */
        @Override
        public int read(char[] characters, int offset, int length) throws IOException {
            int count;
            watch.setWaiting(true);
            try {
                count = in.read(characters, offset, length);
            } finally {
                watch.setWaiting(false);
            }
            if (count < 0) {
                watch.onBodyRead();
            }
            return count;
        }
    }
}
