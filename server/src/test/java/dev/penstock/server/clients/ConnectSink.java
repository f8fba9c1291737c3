package dev.penstock.server.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.clickhouse.client.ClickHouseClient;
import com.clickhouse.client.ClickHouseException;
import com.clickhouse.client.ClickHouseNode;
import com.clickhouse.client.ClickHouseProtocol;
import com.clickhouse.client.ClickHouseRequest;
import com.clickhouse.client.ClickHouseResponse;
import com.clickhouse.data.ClickHouseFormat;
import com.clickhouse.data.ClickHouseRecord;
import com.google.common.io.LittleEndianDataOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Sends what ClickHouse's sink for Kafka Connect sends with {@code exactlyOnce=true}, for one partition, through the
 * older Java client that the sink uses by default. The record at each offset holds that offset.
 */
@SuppressWarnings("deprecation")
final class ConnectSink implements AutoCloseable {
    private static final String KEY = "events-0";

    private record State(long first, long last, boolean done) {}

    private final ClickHouseClient client = ClickHouseClient.newInstance(ClickHouseProtocol.HTTP);
    private final ClickHouseNode server;
    private final String database;

    ConnectSink(URI url, String database) {
        this.server = ClickHouseNode.of(url + "/" + database);
        this.database = database;
    }

    /** Returns the server's version. */
    String start() throws ClickHouseException {
        assertThat(client.ping(server, 60_000)).isTrue();
        String version =
                lines("SELECT VERSION()", ClickHouseFormat.TabSeparated).get(0);
        execute("""
                CREATE TABLE IF NOT EXISTS `connect_state` (`key` String, minOffset BIGINT, maxOffset BIGINT, state String) \
                ENGINE=KeeperMap('/kafka-connect-%s') PRIMARY KEY `key`;""".formatted(database));
        return version;
    }

    List<String> tables() throws ClickHouseException {
        return lines(
                "select database, table, count(*) as col_count from system.columns where database = '%s' group by database, table"
                        .formatted(database),
                ClickHouseFormat.TabSeparated);
    }

    List<String> describe(String table) throws ClickHouseException {
        return lines(client.read(server)
                .set("describe_include_subcolumns", true)
                .format(ClickHouseFormat.JSONEachRow)
                .query("DESCRIBE TABLE `%s`.`%s`".formatted(database, table)));
    }

    /** Takes a batch, which after a failure starts where the failed one did, and may be longer. */
    void put(long first, long last) throws ClickHouseException {
        long next = first;
        Optional<State> state = state().filter(known -> known.last() >= first);
        if (state.isPresent()) {
            if (!state.get().done()) {
                finish(state.get().first(), state.get().last());
            }
            next = state.get().last() + 1;
        }
        if (next <= last) {
            setState(next, last, "BEFORE_PROCESSING");
            finish(next, last);
        }
    }

    private void finish(long first, long last) throws ClickHouseException {
        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        try (LittleEndianDataOutputStream values = new LittleEndianDataOutputStream(rows)) {
            for (long offset = first; offset <= last; offset++) {
                values.write(0);
                values.writeLong(offset);
                values.write(new byte[] {0, 1, 1, 'k', 0, 7, 1});
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        client.read(server)
                .set("insert_deduplication_token", KEY + "-" + first + "-" + last)
                .set("input_format_skip_unknown_fields", 1)
                .set("wait_end_of_query", 1)
                .set("async_insert", 0)
                .set("send_progress_in_http_headers", 1)
                .write()
                .table("`events`", UUID.randomUUID().toString())
                .format(ClickHouseFormat.RowBinaryWithDefaults)
                .data(new ByteArrayInputStream(rows.toByteArray()))
                .executeAndWait()
                .close();
        setState(first, last, "AFTER_PROCESSING");
    }

    /** The sink goes by the summary, and not by the rows, to tell whether there is a state. */
    private Optional<State> state() throws ClickHouseException {
        try (ClickHouseResponse response = client.read(server)
                .format(ClickHouseFormat.RowBinaryWithNamesAndTypes)
                .query("SELECT * FROM `connect_state` WHERE `key`= '%s'".formatted(KEY))
                .executeAndWait()) {
            if (response.getSummary().getResultRows() == 0) {
                return Optional.empty();
            }
            ClickHouseRecord row = response.firstRecord();
            return Optional.of(new State(
                    row.getValue(1).asLong(),
                    row.getValue(2).asLong(),
                    row.getValue(3).asString().equals("AFTER_PROCESSING")));
        }
    }

    private void setState(long first, long last, String state) throws ClickHouseException {
        execute("INSERT INTO `connect_state` SETTINGS wait_for_async_insert=1 VALUES ('%s', %d, %d, '%s');"
                .formatted(KEY, first, last, state));
    }

    private void execute(String statement) throws ClickHouseException {
        client.read(server)
                .format(ClickHouseFormat.RowBinaryWithNamesAndTypes)
                .query(statement)
                .executeAndWait()
                .close();
    }

    private List<String> lines(String query, ClickHouseFormat format) throws ClickHouseException {
        return lines(client.read(server).format(format).query(query));
    }

    private static List<String> lines(ClickHouseRequest<?> request) throws ClickHouseException {
        try (ClickHouseResponse response = request.executeAndWait()) {
            return new String(response.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
