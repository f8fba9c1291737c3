package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.server.http.encoding.BodyCompression;
import dev.penstock.server.http.encoding.DecompressedBody;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.request.RequestErrors;
import dev.penstock.server.request.StatementRunner;
import dev.penstock.spi.Caller;
import dev.penstock.spi.StatementRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import java.util.UUID;
import org.eclipse.jetty.http.HttpFields;

/** Runs the statement of a request. */
final class StatementEndpoint {
    private final StatementRunner runner;
    private final Path spillDirectory;
    private final SessionRegistry sessions = new SessionRegistry(InstantSource.system());
    private final UsedQueryIds usedQueryIds = new UsedQueryIds();
    private final ActiveRequests running;

    StatementEndpoint(ActiveRequests running, StatementRunner runner, Path spillDirectory) {
        this.running = running;
        this.runner = runner;
        this.spillDirectory = spillDirectory;
    }

    /**
     * Releases the session and the query_id before the last byte is sent, so that the client's next request can use
     * both.
     */
    void answer(HttpExchange exchange, AccessFilter.Admission admission, boolean readOnly) {
        try (HttpReply reply = new HttpReply(exchange, spillDirectory)) {
            try {
                reply.compress(BodyEncodings.takeForResponse(
                        admission.parameters(), exchange.request().getHeaders()));
                running.enter();
                try {
                    run(exchange, admission, readOnly, reply);
                    reply.succeed();
                } finally {
                    running.leave();
                }
            } catch (PenstockException e) {
                reply.fail(e);
            } catch (IOException | RuntimeException | Error e) {
                reply.fail(RequestErrors.unexpected(exchange.headers().get(ClickHouseHeaders.QUERY_ID), e));
            }
        }
    }

    private void run(HttpExchange exchange, AccessFilter.Admission admission, boolean readOnly, HttpReply reply)
            throws IOException {
        RequestParameters parameters = admission.parameters();
        HttpFields headers = exchange.request().getHeaders();

        String queryId = parameters
                .take("query_id")
                .or(() -> parameters.header(ClickHouseHeaders.QUERY_ID))
                .map(id -> RequestErrors.checkIdentifier("query_id", id))
                .orElseGet(() -> UUID.randomUUID().toString());
        exchange.headers().put(ClickHouseHeaders.QUERY_ID, new String(queryId.getBytes(UTF_8), ISO_8859_1));

        takeIgnoredParameters(parameters);
        long bufferBytes = parameters.takeNumber("buffer_size", 0, Long.MAX_VALUE, BAD_ARGUMENTS);
        reply.bufferAtLeast(parameters.takeFlag("wait_end_of_query") ? Long.MAX_VALUE : bufferBytes);
        SessionRegistry.SessionOptions sessionOptions =
                SessionRegistry.SessionOptions.takeFrom(parameters, admission.user());
        BodyCompression compression = BodyEncodings.takeForRequest(parameters, headers);

        boolean runsOnce = parameters.takeFlag("run_once");
        running.add(queryId);
        try (InputStream body = DecompressedBody.of(exchange.body(), compression)) {
            BodyEncodings.unpackForm(body, parameters);
            StatementRequest request =
                    request(parameters, body, readOnly, new Caller(admission.user(), queryId, exchange));
            Session session = sessions.acquire(sessionOptions);
            try {
                if (runsOnce) {
                    usedQueryIds.add(queryId);
                }
                runner.execute(session, request, reply);
            } finally {
                sessions.release(sessionOptions, session);
            }
        } finally {
            running.remove(queryId);
        }
    }

    /** Ignores quota_key and stacktrace: there are no quotas, and stack traces stay in the log. */
    private static void takeIgnoredParameters(RequestParameters parameters) {
        parameters.take("quota_key");
        parameters.takeFlag("stacktrace");
    }

    /** Comes last, because every parameter that is left by now is a setting. */
    private static StatementRequest request(
            RequestParameters parameters, InputStream body, boolean readOnly, Caller caller) {
        InputStream text = new SequenceInputStream(new ByteArrayInputStream(parameters.takeQuery()), body);
        Optional<String> database = parameters.take("database");
        Optional<String> format = parameters.take("default_format");
        return new StatementRequest(
                text,
                parameters.header(ClickHouseHeaders.DATABASE).or(() -> database).orElse(null),
                parameters.rest(),
                parameters.header(ClickHouseHeaders.FORMAT).or(() -> format).orElse("TabSeparated"),
                readOnly,
                caller,
                parameters.roles());
    }
}
