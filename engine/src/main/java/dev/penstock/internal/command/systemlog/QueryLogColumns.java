package dev.penstock.internal.command.systemlog;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.ClickHouseSetting;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.ClientInfo;
import dev.penstock.spi.RowsAndBytes;
import dev.penstock.spi.ServerIdentity;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The columns of {@code system.query_log}, in ClickHouse's order. */
final class QueryLogColumns {
    private static final String NAME = "LowCardinality(String)";
    private static final String TYPE =
            "Enum8('QueryStart' = 1, 'QueryFinish' = 2, 'ExceptionBeforeStart' = 3, 'ExceptionWhileProcessing' = 4)";

    /** By ClickHouse's numbers, in which 0 is none. */
    private static final List<String> HTTP_METHODS = List.of("", "GET", "POST");

    private QueryLogColumns() {}

    static SystemTable.Builder<QueryLogEntry> all() {
        SystemTable.Builder<QueryLogEntry> columns = new SystemTable.Builder<QueryLogEntry>()
                .column("hostname", NAME, row -> ServerIdentity.HOST_NAME)
                .column("type", TYPE, row -> 1 + Arrays.binarySearch(QueryLogEntry.EventType.values(), row.type()));
        SystemLog.withTimes(columns, QueryLogEntry::time)
                .column("query_start_time", "DateTime", row -> row.request().started())
                .column(
                        "query_start_time_microseconds",
                        "DateTime64(6)",
                        row -> row.request().started())
                .column("query_duration_ms", "UInt64", row -> row.duration().toMillis());
        addAmount(columns, "read", QueryLogEntry.Amounts::read);
        addAmount(columns, "written", QueryLogEntry.Amounts::written);
        addAmount(columns, "result", QueryLogEntry.Amounts::result);
        columns.column("memory_usage", "UInt64", row -> 0)
                .column("current_database", NAME, row -> row.request().database())
                .text("query", row -> row.request().text().shown())
                .column(
                        "normalized_query_hash",
                        "UInt64",
                        row -> row.request().text().normalizedHash())
                .column("query_kind", NAME, row -> row.request().text().kind())
                .column("databases", "Array(" + NAME + ")", row -> names(row, TableName::requireDatabase))
                .column("tables", "Array(" + NAME + ")", row -> names(row, TableName::toString))
                .column(
                        "exception_code",
                        "Int32",
                        row -> row.failure()
                                .map(failure -> failure.code().number())
                                .orElse(0))
                .text("exception", QueryLogColumns::exception)
                .column("is_initial_query", "UInt8", row -> true);
        addSender(columns, "");
        addSender(columns, "initial_");
        addClient(columns);
        return columns.text("log_comment", row -> row.request().comment())
                .column("Settings", "Map(" + NAME + ", " + NAME + ")", QueryLogColumns::settings);
    }

    private static void addAmount(
            SystemTable.Builder<QueryLogEntry> columns,
            String name,
            Function<QueryLogEntry.Amounts, RowsAndBytes> amount) {
        columns.column(
                        name + "_rows",
                        "UInt64",
                        row -> amount.apply(row.amounts()).rows())
                .column(
                        name + "_bytes",
                        "UInt64",
                        row -> amount.apply(row.amounts()).bytes());
    }

    private static void addSender(SystemTable.Builder<QueryLogEntry> columns, String prefix) {
        columns.column(prefix + "user", NAME, row -> row.request().user())
                .text(prefix + "query_id", row -> row.request().queryId())
                .column(
                        prefix + "address",
                        "IPv6",
                        row -> ipv6(client(row).address().getAddress()))
                .column(prefix + "port", "UInt16", row -> client(row).address().getPort());
    }

    private static void addClient(SystemTable.Builder<QueryLogEntry> columns) {
        columns.column("interface", "UInt8", row -> client(row).via().number())
                .column("is_secure", "UInt8", row -> client(row).secure())
                .column("os_user", NAME, row -> client(row).program().osUser())
                .column("client_hostname", NAME, row -> client(row).program().hostName())
                .column("client_name", NAME, row -> client(row).program().name())
                .column(
                        "client_revision",
                        "UInt32",
                        row -> uint32(client(row).program().revision()))
                .column(
                        "client_version_major",
                        "UInt32",
                        row -> uint32(client(row).program().major()))
                .column(
                        "client_version_minor",
                        "UInt32",
                        row -> uint32(client(row).program().minor()))
                .column(
                        "client_version_patch",
                        "UInt32",
                        row -> uint32(client(row).program().patch()))
                .column(
                        "http_method",
                        "UInt8",
                        row -> Math.max(
                                0, HTTP_METHODS.indexOf(client(row).http().method())))
                .column("http_user_agent", NAME, row -> client(row).http().userAgent())
                .text("http_referer", row -> withoutSecrets(client(row).http().referer()))
                .text("forwarded_for", row -> client(row).http().forwardedFor());
    }

    private static ClientInfo client(QueryLogEntry row) {
        return row.request().client();
    }

    /** A client can send any number. */
    private static long uint32(long value) {
        return Integer.toUnsignedLong((int) value);
    }

    /** A page's address may have a password among its parameters. */
    private static String withoutSecrets(String url) {
        return SecretMasking.withoutCredentials(url.split("[?#]", 2)[0]);
    }

    private static BigInteger ipv6(InetAddress address) {
        byte[] bytes = address.getAddress();
        return bytes.length == Integer.BYTES
                ? BigInteger.valueOf(0xFFFFL << Integer.SIZE).or(new BigInteger(1, bytes))
                : new BigInteger(bytes);
    }

    private static List<String> names(QueryLogEntry row, Function<TableName, String> name) {
        return row.tables().stream().map(name).distinct().sorted().toList();
    }

    private static String exception(QueryLogEntry row) {
        return row.failure()
                .map(failure -> "Code: %s. DB::Exception: %s. (%s)"
                        .formatted(
                                failure.code().number(),
                                row.request().text().shownMessage(failure.message(), failure.kind()),
                                failure.code()))
                .orElse("");
    }

    private static List<List<Bytes>> settings(QueryLogEntry row) {
        return new TreeMap<>(row.request().settings())
                .entrySet().stream()
                        .map(setting -> List.of(
                                Bytes.of(setting.getKey()),
                                Bytes.of(SecretMasking.hide(setting.getKey(), spelled(setting)))))
                        .toList();
    }

    private static String spelled(Map.Entry<String, String> setting) {
        ClickHouseSetting known = ClickHouseSetting.OF_QUERIES.get(setting.getKey());
        return known == null ? setting.getValue() : known.spell(setting.getValue());
    }
}
