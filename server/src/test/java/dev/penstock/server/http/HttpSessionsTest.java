package dev.penstock.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.FaultyServer;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpSessionsTest {
    private final Sql session = Fixture.sql().with("session_id", Fixture.uniqueName());

    @Test
    void aSessionKeepsUseAndSetUntilItIsClosed() {
        String database = Fixture.newDatabase();
        String query = "SELECT currentDatabase(), 1 FORMAT CSV";
        session.run("USE " + database);
        session.run("SET format_csv_delimiter = '|'");

        assertThat(Fixture.sql().run(query)).isEqualTo("\"default\",1");
        assertThat(session.with("close_session", "1").run(query)).isEqualTo('"' + database + "\"|1");
        assertThat(session.with("session_check", "1").post(query).errorName()).isEqualTo("SESSION_NOT_FOUND");
    }

    @Test
    void theSessionAndTheIdAreFreeOnceAnAnswerHasArrived() {
        Sql sameId = session.with("query_id", Fixture.uniqueName());
        for (int i = 0; i < 50; i++) {
            assertThat(sameId.post("SELECT (").errorName()).isEqualTo("SYNTAX_ERROR");
            assertThat(sameId.run("SELECT 1")).isEqualTo("1");
        }
    }

    @Test
    void runOnceRefusesARepeatOfAStatementThatWasLetIn() {
        Sql once = session.with("query_id", Fixture.uniqueName()).with("run_once", "1");

        assertThat(once.with("session_check", "1").post("SELECT 1").errorName()).isEqualTo("SESSION_NOT_FOUND");
        assertThat(once.run("SELECT 1")).isEqualTo("1");
        assertThat(once.post("SELECT 1").errorName()).isEqualTo("QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING");
    }

    @Test
    void overlappingUseOfASessionOrAnIdIsRefused(@TempDir Path directory) throws IOException {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        try (HttpInterface http =
                FaultyServer.start(directory, Duration.ofMinutes(1), engine -> (held, request, reply) -> {
                    entered.complete(null);
                    released.join();
                    engine.execute(held, request, reply);
                })) {
            Sql sql = new Sql(http.url());
            CompletableFuture<String> first = CompletableFuture.supplyAsync(
                    () -> sql.with("session_id", "s").with("query_id", "q").run("SELECT 1"));
            CompletableFuture.anyOf(entered, first).join();

            assertThat(sql.with("session_id", "s").post("SELECT 2").errorName()).isEqualTo("SESSION_IS_LOCKED");
            assertThat(sql.with("query_id", "q").post("SELECT 2").errorName())
                    .isEqualTo("QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING");
            released.complete(null);
            assertThat(first.join()).isEqualTo("1");
        }
    }
}
