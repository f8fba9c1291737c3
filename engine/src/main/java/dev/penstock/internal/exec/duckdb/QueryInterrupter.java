package dev.penstock.internal.exec.duckdb;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.locks.Lock;
import org.duckdb.DuckDBConnection;
import org.slf4j.LoggerFactory;

/** Interrupts a running query. The driver's own cancel has no effect once a query has returned its first rows. */
final class QueryInterrupter {
    private static final Field LOCK;
    private static final Method INTERRUPT;

    static {
        try {
            LOCK = DuckDBConnection.class.getDeclaredField("connRefLock");
            INTERRUPT = DuckDBConnection.class.getDeclaredMethod("interrupt");
            LOCK.setAccessible(true);
            INTERRUPT.setAccessible(true);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Penstock was built for another version of DuckDB's driver", e);
        }
    }

    private QueryInterrupter() {}

    /** Never waits. A connection that is busy opening or closing something is left alone, so call it again. */
    static void send(DuckDBConnection connection) {
        try {
            Lock lock = (Lock) LOCK.get(connection);
            if (lock.tryLock()) {
                try {
                    INTERRUPT.invoke(connection);
                } finally {
                    lock.unlock();
                }
            }
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(QueryInterrupter.class).debug("A statement ended while it was being cancelled", e);
        }
    }
}
