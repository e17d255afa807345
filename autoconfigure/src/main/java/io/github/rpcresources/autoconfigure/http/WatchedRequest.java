package io.github.rpcresources.autoconfigure.http;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells when a thread waits for the request's body, and when all of that has come. */
final class WatchedRequest extends HttpServletRequestWrapper {
    private final ClientWatch watch;
    private @Nullable WatchedStream stream;
    private @Nullable WatchedReader reader;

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
            watch.onBodyRead(true);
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
        if (reader == null || !reader.target.equals(target)) {
            reader = new WatchedReader(target);
        }
        return reader;
    }

    private final class WatchedStream extends ServletInputStream implements ClientWatch.Body {
        final ServletInputStream target;
        private volatile boolean blocking = true;
        private long bytesRead;

        WatchedStream(ServletInputStream target) {
            this.target = target;
        }

        @Override
        public int read() throws IOException {
            int value;
            watch.beforeReading(this);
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
            watch.beforeReading(this);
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
            if (blocking && watch.hasLostItsSlot()) {
                long length = getContentLengthLong();
                boolean ended = count < 0 || bytesRead == length || target.isFinished();
                if (ended || length < 0) {
                    watch.onBodyRead(ended);
                }
            }
        }

        @Override
        public boolean hasMoreAtHand() throws IOException {
            return target.available() > 0;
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

    private interface Read<T extends @Nullable Object> {
        T run() throws IOException;
    }

    /** Reads nothing ahead, since the app may read on through the container's own request, as from an async context. */
    private final class WatchedReader extends BufferedReader {
        final BufferedReader target;

        WatchedReader(BufferedReader target) {
            super(target, 1);
            this.target = target;
        }

        private <T extends @Nullable Object> T watched(Read<T> read, Predicate<T> isEnd) throws IOException {
            T result;
            watch.beforeReading(target::ready);
            watch.setWaiting(true);
            try {
                result = read.run();
            } finally {
                watch.setWaiting(false);
            }
            watch.onBodyRead(isEnd.test(result));
            return result;
        }

        @Override
        public int read() throws IOException {
            return watched(target::read, character -> character < 0);
        }

        @Override
        public int read(char[] characters, int offset, int length) throws IOException {
            return watched(() -> target.read(characters, offset, length), count -> count < 0);
        }

        @Override
        public @Nullable String readLine() throws IOException {
            return this.<@Nullable String>watched(target::readLine, Objects::isNull);
        }

        @Override
        public long skip(long count) throws IOException {
            return watched(() -> target.skip(count), skipped -> false);
        }

        @Override
        public boolean ready() throws IOException {
            return target.ready();
        }

        @Override
        public boolean markSupported() {
            return target.markSupported();
        }

        @Override
        public void mark(int readAheadLimit) throws IOException {
            target.mark(readAheadLimit);
        }

        @Override
        public void reset() throws IOException {
            target.reset();
        }

        @Override
        public void close() throws IOException {
            target.close();
        }
    }
}
