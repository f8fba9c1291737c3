package dev.penstock.internal.command.systemlog;

import com.google.common.collect.Streams;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.ClientInfo;
import dev.penstock.spi.RowsAndBytes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One row of {@code system.query_log}.
 *
 * @param failure present for the two types of exception
 */
record QueryLogEntry(
        EventType type,
        Request request,
        Instant time,
        Duration duration,
        Amounts amounts,
        List<TableName> tables,
        Optional<LoggedError> failure) {
    /** In ClickHouse's order, which {@code log_queries_min_type} goes by. */
    enum EventType {
        QUERY_START,
        QUERY_FINISH,
        EXCEPTION_BEFORE_START,
        EXCEPTION_WHILE_PROCESSING
    }

    /** What all rows of a statement have in common. */
    record Request(
            String user,
            String queryId,
            ClientInfo client,
            Instant started,
            String database,
            LoggedText text,
            String comment,
            Map<String, String> settings) {}

    record Amounts(RowsAndBytes read, RowsAndBytes written, RowsAndBytes result) {
        static final Amounts NONE = new Amounts(RowsAndBytes.NONE, RowsAndBytes.NONE, RowsAndBytes.NONE);
    }

    private static final int FIXED_BYTES = 1000;

    /** About what it keeps on the heap. */
    long sizeBytes() {
        ClientInfo.Program program = request.client.program();
        ClientInfo.Http http = request.client.http();
        Stream<String> texts = Streams.concat(
                Stream.of(request.queryId, request.database, request.comment),
                Stream.of(program.name(), program.hostName(), program.osUser()),
                Stream.of(http.userAgent(), http.referer(), http.forwardedFor()),
                request.settings.keySet().stream(),
                request.settings.values().stream(),
                tables.stream().map(TableName::table),
                failure.stream().map(LoggedError::message));
        return FIXED_BYTES
                + request.text.sizeBytes()
                + texts.mapToLong(String::length).sum();
    }
}
