package dev.penstock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.Engine;
import dev.penstock.internal.EngineOptions;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ClientConnection;
import dev.penstock.spi.StatementRequest;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * A Penstock node inside this process. It takes the SQL that the server takes, and its Kafka tables and merges run in
 * the background for as long as it is open.
 *
 * <pre>{@code
 * try (Penstock penstock = Penstock.open(Path.of("data"))) {
 *     penstock.execute("CREATE TABLE IF NOT EXISTS t (id UInt64, at DateTime) ENGINE = MergeTree ORDER BY id");
 *     penstock.execute("INSERT INTO t SELECT {id:UInt64}, now()", Map.of("id", 7));
 *     for (Row row : penstock.query("SELECT * FROM t")) {
 *         System.out.println(row.getLong("id") + " " + row.get("at", ZonedDateTime.class));
 *     }
 * }
 * }</pre>
 *
 * <p>The JVM needs {@code --add-opens=java.base/java.nio=ALL-UNNAMED}. Many threads may use one instance at once.
 * {@code SET} and {@code USE} hold for the later statements of all of them. A statement that fails throws {@link
 * PenstockException}.
 *
 * <p>A parameter is written {@code {name:Type}}, and its value is never read as SQL. It may be of any class that a
 * {@link Row} has, another {@link Number}, a {@code byte[]}, an {@code Instant}, an {@code OffsetDateTime}, or a {@code
 * LocalDateTime} in the type's zone. A {@code Collection} is an array, and an {@code Object[]} is a tuple.
 */
public final class Penstock implements AutoCloseable {
    /**
     * How a node uses the machine.
     *
     * @param queryMemoryBytes what statements share outside the heap before they spill to disk; at least 64 MiB
     * @param backupDirectory where BACKUP and RESTORE work; without one they are refused
     */
    public record Options(long queryMemoryBytes, Optional<Path> backupDirectory) {
        /** 1 GiB for statements, and no backups. */
        public static final Options DEFAULT = new Options(1L << 30, Optional.empty());

        public Options {
            if (queryMemoryBytes < 64L << 20) {
                throw new IllegalArgumentException(
                        "queryMemoryBytes must be at least 64 MiB, and is " + queryMemoryBytes);
            }
        }
    }

    private final Engine engine;
    private final Session session = new Session();
    private volatile boolean closed;

    private Penstock(Engine engine) {
        this.engine = engine;
    }

    /** As {@link #open(Path, Options)}, with the default options. */
    public static Penstock open(Path directory) {
        return open(directory, Options.DEFAULT);
    }

    /**
     * Opens a lone node's data directory, which it creates if need be, and starts its streams.
     *
     * @throws PenstockException if a server or another instance has the directory open
     */
    public static Penstock open(Path directory, Options options) {
        EngineOptions lone = EngineOptions.lone(directory, options.queryMemoryBytes())
                .withBackupDirectory(options.backupDirectory());
        return new Penstock(Engine.open(lone));
    }

    /** Runs one statement, and drops any result. What it changes is on disk when this returns. */
    public void execute(String sql) {
        execute(sql, Map.of());
    }

    /** As {@link #execute(String)}, with parameters. */
    public void execute(String sql, Map<String, ? extends @Nullable Object> parameters) {
        forEach(sql, parameters, row -> {});
    }

    /**
     * Runs an {@code INSERT ... FORMAT name} on data of any length, as one commit. The stream is left open.
     *
     * @throws UncheckedIOException if the stream fails
     */
    public void insert(String sql, InputStream data) {
        InputStream unclosed = new FilterInputStream(data) {
            @Override
            public void close() {}
        };
        run(
                new SequenceInputStream(text(sql.stripTrailing() + "\n"), unclosed),
                Map.of(),
                EmbeddedReply.ofRows(row -> {}),
                ClientConnection.LOCAL);
    }

    /** All the rows of a result, in memory. */
    public List<Row> query(String sql) {
        return query(sql, Map.of());
    }

    /** As {@link #query(String)}, with parameters. */
    public List<Row> query(String sql, Map<String, ? extends @Nullable Object> parameters) {
        List<Row> rows = new ArrayList<>();
        forEach(sql, parameters, rows::add);
        return rows;
    }

    /** Hands over the rows of a result of any length, on this thread. An exception from the action ends the query. */
    public void forEach(String sql, Map<String, ? extends @Nullable Object> parameters, Consumer<Row> action) {
        run(text(sql), settings(parameters), EmbeddedReply.ofRows(action), ClientConnection.LOCAL);
    }

    /**
     * A result of any length as record batches, with the types of the format ArrowStream. The caller closes the reader,
     * which ends the query. A failure after the first rows is thrown by {@code loadNextBatch}.
     */
    public ArrowReader queryArrow(
            String sql, Map<String, ? extends @Nullable Object> parameters, BufferAllocator allocator) {
        Map<String, String> settings = settings(parameters);
        return ArrowResult.of((reply, client) -> run(text(sql), settings, reply, client), allocator);
    }

    /** Commits what the streams have read, leaves their groups, cancels what still runs, and unlocks the directory. */
    @Override
    public void close() {
        closed = true;
        engine.close();
    }

    private void run(InputStream text, Map<String, String> settings, EmbeddedReply reply, ClientConnection client) {
        if (closed) {
            throw new IllegalStateException("This Penstock is closed");
        }
        try {
            engine.execute(
                    session,
                    new StatementRequest(text, null, settings, reply.format(), false, Caller.local(client)),
                    reply);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static InputStream text(String sql) {
        return new ByteArrayInputStream(sql.getBytes(UTF_8));
    }

    private static Map<String, String> settings(Map<String, ? extends @Nullable Object> parameters) {
        Map<String, String> settings = new HashMap<>();
        parameters.forEach((name, value) -> settings.put("param_" + name, JavaValues.parameter(value)));
        return settings;
    }
}
