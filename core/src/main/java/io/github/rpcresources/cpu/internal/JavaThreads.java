package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.spi.Names;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the platform threads that Java code can see, and says which pool one belongs to. */
public final class JavaThreads {
    /** A UUID, a hash, a number that does not end a word such as s3, or any number at the very end. */
    private static final Pattern NUMBER = Pattern.compile(
            "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|\\b(?=[a-f]*\\d)[0-9a-f]{6,}\\b|(?<!\\p{Alnum})\\d+|\\d+$");

    private JavaThreads() {}

    /** Returns a thread's name with an N for each number, as in {@code pool-N-thread-N}. */
    public static String poolOf(String threadName) {
        return threadName.isBlank()
                ? "unnamed"
                : NUMBER.matcher(Names.clean(threadName)).replaceAll("N");
    }

    public static List<Thread> all() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        for (int room = root.activeCount() + 16; ; room *= 2) {
            Thread[] threads = new Thread[room];
            int count = root.enumerate(threads);
            if (count < room) {
                return Arrays.asList(threads).subList(0, count);
            }
        }
    }

    /** The JVM starts its own in the root group. */
    static ThreadKind kindOf(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return (group != null && group.getParent() == null) || thread.getName().startsWith("JFR ")
                ? ThreadKind.JVM
                : ThreadKind.APP;
    }
}
