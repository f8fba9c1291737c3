package dev.penstock.server.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.ParsedStatement;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.NativeClient;
import dev.penstock.server.testing.NativePackets;
import dev.penstock.spi.TimeZones;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.util.Map;
import java.util.Objects;

/**
 * Runs a case over the native protocol. As clickhouse-client does, it reads a query's format and settings from the text, and
 * formats the blocks that arrive. The data of an INSERT travels in the statement.
 */
final class NativeCaseSession implements CaseSession {
    private static final HttpHeaders NO_HEADERS = HttpHeaders.of(Map.of(), (name, value) -> true);

    private final NativeClient client;
    private Settings settings = QuerySettings.defaults();

    NativeCaseSession(String database) throws IOException {
        client = NativeClient.of(database);
    }

    @Override
    public Answer post(String statement) throws IOException {
        return send(statement.getBytes(UTF_8));
    }

    @Override
    public Answer insert(String statement, byte[] data) throws IOException {
        // Without a byte of data, the server would ask for blocks. It is then sent none.
        if (new String(data, UTF_8).matches("[\\s;]*")) {
            return answer(() -> client.beginInsert(statement)
                    .send(new NativePackets().endOfBlocks())
                    .readText());
        }
        return send(new NativePackets()
                .raw((statement + "\n").getBytes(UTF_8))
                .raw(data)
                .toBytes());
    }

    private Answer send(byte[] text) throws IOException {
        return answer(() -> {
            client.send(new NativePackets()
                    .query("", text, Map.of(), Map.of(), false)
                    .endOfBlocks());
            NativeClient.Result result = client.readResult();
            ParsedStatement parsed = Parser.statement(new Bytes(text), false, QuerySettings.parameters(settings));
            if (parsed.statement() instanceof Statement.SetSettings set) {
                settings = set.applyTo(settings);
            }
            return result.fields().isEmpty() ? "" : format(result, parsed);
        });
    }

    private String format(NativeClient.Result result, ParsedStatement parsed) throws IOException {
        Settings own = settings.with(
                querySettings(parsed.statement()).then(parsed.settings()).texts());
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (TimeZones.Scope unused = TimeZones.enter(QuerySettings.timeZone(own));
                Encoder encoder = Formats.output(Objects.requireNonNullElse(parsed.format(), DEFAULT_FORMAT))
                        .encoder(result.fields(), own, text, new SchemaSources(Fixture.schemaDirectory()))) {
            result.writeTo(encoder);
        }
        return text.toString(UTF_8);
    }

    private static SettingsClause querySettings(Statement statement) {
        Query query = statement instanceof Statement.SelectStatement select ? select.query() : null;
        while (query instanceof Query.SetOperation operation) {
            query = operation.branches().get(operation.branches().size() - 1);
        }
        return query instanceof Query.Select select ? select.settings() : SettingsClause.NONE;
    }

    private interface Exchange {
        String run() throws IOException;
    }

    private static Answer answer(Exchange exchange) throws IOException {
        try {
            return new Answer(200, NO_HEADERS, exchange.run());
        } catch (PenstockException e) {
            return new Answer(500, NO_HEADERS, "%s. (%s)".formatted(e.getMessage(), e.codeName()));
        }
    }

    @Override
    public void close() throws IOException {
        client.close();
    }
}
